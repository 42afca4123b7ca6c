"""Cases that are skeletons, and replays that used a precision."""

import pytest

from support.skeletons import random_skeleton
from support.studies import LONE_SKELETON
from support.suites import alone_ns, moves, verdicts
from tracewind import api
from tracewind.api.regression.tally import tally

LONE = {"workload": "lone.py", "ranks": 2}


@pytest.fixture
def suite(suite):
    (suite.directory / "lone.py").write_text(LONE_SKELETON)
    return suite


@pytest.mark.parametrize("detail", ["full", "summary"])
def test_a_changed_parameter_is_named_and_measured(suite, detail):
    suite.set_cases(LONE | {"set": {"size_bytes": 100_000, "detail": detail}})
    suite.update()
    assert suite.result().status == "passed"
    suite.set_cases(LONE | {"set": {"workload.size_bytes": "110kB", "detail": detail}})

    case = suite.result()

    assert verdicts(case) == {"replayed time": "failed", "bytes in messages": "failed"}
    assert (case.gauges[0].baseline, case.gauges[0].current) == (alone_ns(100_000), alone_ns(110_000))
    assert [each.detail for each in case.changes] == ["size_bytes=100000B became size_bytes=110000B"]
    assert moves(case) == {("MPI_Waitall", "transfer"): 10_000}


def test_an_edited_skeleton_is_the_programs_change(suite):
    suite.set_cases(LONE)
    suite.update()
    (suite.directory / "lone.py").write_text(f"{LONE_SKELETON}    s.barrier()\n")

    case = suite.result()

    assert verdicts(case) == {"replayed time": "failed", "collectives": "failed"}
    assert [(each.what, each.detail) for each in case.changes] == [("program", "lone.py is another skeleton")]


@pytest.mark.parametrize("seed", range(2))
def test_a_skeletons_traffic_is_that_of_its_replayed_rows(lab, seed):
    skeleton = api.store_skeleton(random_skeleton(seed, ranks=7, jitter=0), store=lab.store)
    rules = {"first two": "phase [01]"}

    assert tally([skeleton], rules) == tally([lab.replay(skeleton, detail="full")], rules)


@pytest.mark.parametrize(
    ("added_ns", "status"),
    [(0, "passed"), (500, "inconclusive"), (4_000, "inconclusive"), (6_000, "failed"), (-6_000, "improved")],
)
def test_a_change_within_the_precisions_error_decides_nothing(suite, kept_engine, added_ns, status):
    """The replay takes 100 us, so that with the tolerance of 1% and two errors of 2% the line is at about 5 us."""
    work_ns = 100_000 - alone_ns(1_000)
    suite.set_cases(LONE | {"set": {"work_s": f"{work_ns}ns", "precision": "2%"}})
    suite.update()
    suite.set_cases(LONE | {"set": {"work_s": f"{work_ns + added_ns}ns", "precision": "2%"}})

    case = suite.result()

    assert case.status == status
    assert any("open by 4% either way" in note for note in case.notes) == (status == "inconclusive")


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ({"workload": "halo"}, "has no ranks"),
        ({"workload": "halo", "ranks": 4, "trace": "t"}, "has both trace and workload"),
        (
            {"workload": "halo", "ranks": 4, "width": 3},
            "line 6: 'width' is a workload's parameter. Put it in set",
        ),
        ({"workload": "halo", "ranks": 4, "repeats": 3}, "'repeats' applies only to a case that captures"),
        ({"workload": "halo", "ranks": 4, "set": {"widht": 3}}, "Did you mean 'width'"),
        ({"workload": "halo", "ranks": 4, "set": {"steps": 3}}, "is written workload.steps"),
        ({"workload": "halo", "ranks": 4, "set": {"px": 3}}, "line 4: 4 ranks cannot be laid out"),
        ({"trace": "t", "set": {"workload.seed": 3}}, "there is no workload"),
    ],
)
def test_a_faulty_case_is_refused(suite, case, message):
    suite.set_cases(case)

    with pytest.raises(api.TracewindError, match=message):
        suite.regress()
