"""Cases that replay a trace. Their one message has a closed form."""

import json
import shutil

import pytest

from support.suites import ENVELOPE, alone_ns, moves, one_message, verdicts
from tracewind import api

SIZE = 100_000


def what_changed(case):
    return [change.what for change in case.changes]


def test_the_baseline_is_sorted_json_with_the_figures_and_their_provenance(frozen):
    text = frozen.baseline.read_text()

    def in_order(pairs):
        assert [key for key, _ in pairs] == sorted(key for key, _ in pairs)
        return dict(pairs)

    case = json.loads(text, object_pairs_hook=in_order)["cases"]["case0"]
    assert case["totals"]["elapsed_ns"] == [alone_ns(SIZE)]
    assert case["traffic"] == {"halo": {"message": {"count": 1, "bytes": SIZE}}}
    assert case["provenance"]["tracewind"] == api.version()
    assert str(frozen.lab.directory) not in text


def test_nothing_changed_passes_with_no_tolerance_and_from_another_folder(frozen):
    frozen.set_cases({"trace": "trace", "tolerance": "0%"})
    moved = shutil.move(frozen.directory, frozen.lab.directory / "else where")

    regression = api.regress(moved / "suite.toml", store=frozen.lab.store)

    assert (regression.exit_status, regression.cases[0].changes) == (0, [])
    assert not frozen.lab.store.directory.exists()


def test_an_update_that_finds_nothing_new_leaves_the_file_as_it_was(frozen):
    old = frozen.baseline.read_text().replace('"created": "20', '"created": "19')
    frozen.baseline.write_text(old)

    frozen.update()

    assert frozen.baseline.read_text() == old


def test_a_slower_platform_is_named_with_the_phase_and_the_component(frozen):
    frozen.set_platform(bw="500MBps")

    case = frozen.result()

    assert verdicts(case) == {"replayed time": "failed"}
    assert moves(case) == {("halo", "transfer"): SIZE + ENVELOPE}
    assert (what_changed(case), case.traffic) == (["platform"], [])


def test_a_changed_scenario_is_told_from_a_changed_platform(frozen):
    frozen.set_cases({"trace": "trace", "set": {"extra_latency": "5us"}})

    case = frozen.result()

    assert case.status == "failed"
    assert case.changes == [api.InputChange("scenario", "extra_latency was not set, and is 5us")]


def test_an_edited_placement_file_is_a_changed_scenario(suite):
    suite.set_trace(one_message(0))
    suite.set_cases({"trace": "trace", "set": {"placement": "nodes.txt"}})
    (suite.directory / "nodes.txt").write_text("0\n1\n")
    suite.update()
    (suite.directory / "nodes.txt").write_text("0\n4\n")

    case = suite.result()

    assert (case.gauges[0].current - case.gauges[0].baseline, what_changed(case)) == (3_000, ["scenario"])


def test_a_replaced_trace_is_compared_like_any_other(frozen):
    frozen.set_trace(one_message(SIZE + 4_000, delay_ns=50_000))

    case = frozen.result()

    assert verdicts(case) == {"replayed time": "failed", "bytes in messages": "failed"}
    # Means over two ranks, of which one computes and the other waits.
    assert moves(case) == {
        ("prepare", "computation"): 25_000,
        ("halo", "waiting"): 25_000,
        ("halo", "transfer"): 4_000,
    }
    assert case.traffic == [api.TrafficChange("halo", "message", 1, 1, SIZE, SIZE + 4_000)]
    assert what_changed(case) == ["program"]


def test_congestion_is_told_from_transfer(suite):
    def two_senders(second_tag_is_late):
        def program(mpi):
            with mpi.region("halo"):
                if mpi.rank == 1:
                    mpi.wait(mpi.irecv(0), mpi.irecv(0, tag=1))
                elif second_tag_is_late:
                    mpi.send(1, SIZE)
                    mpi.send(1, SIZE, tag=1)
                else:
                    mpi.wait(mpi.isend(1, SIZE), mpi.isend(1, SIZE, tag=1))

        return program

    suite.set_trace(two_senders(True))
    suite.set_cases({"trace": "trace"})
    suite.update()
    suite.set_trace(two_senders(False))

    assert moves(suite.result())["halo", "congestion"] == SIZE + ENVELOPE


@pytest.mark.parametrize(
    ("delay_ns", "status"), [(9_900, "passed"), (10_000, "passed"), (10_001, "failed")], ids=str
)
def test_the_tolerance_is_a_share_of_the_baseline(suite, delay_ns, status):
    size = 100_000 - alone_ns(0)
    suite.set_trace(one_message(size))
    suite.set_cases({"trace": "trace", "tolerance": "10%"})
    suite.update()
    suite.set_trace(one_message(size, delay_ns))

    assert suite.result().status == status


def test_an_improvement_passes_and_is_reported(frozen):
    frozen.set_platform(bw="2GBps")

    regression = frozen.regress()

    assert (regression.status, regression.exit_status) == ("improved", 0)
    assert moves(regression.cases[0]) == {("halo", "transfer"): -(SIZE + ENVELOPE) / 2}


@pytest.mark.parametrize(
    ("version", "detail"), [("0.0.1", "the version was 0.0.1"), (None, "no input differs")]
)
def test_a_changed_tracewind_is_named_whether_or_not_its_version_tells(frozen, version, detail):
    content = json.loads(frozen.baseline.read_text())
    content["cases"]["case0"]["totals"]["elapsed_ns"] = [SIZE // 2]
    content["cases"]["case0"]["provenance"]["tracewind"] = version or api.version()
    frozen.baseline.write_text(json.dumps(content))

    case = frozen.result()

    assert (case.status, what_changed(case)) == ("failed", ["tracewind"])
    assert detail in case.changes[0].detail


def test_a_stored_run_is_known_by_its_content(suite, lab):
    def store_as_mine(program):
        suite.set_trace(program)
        if lab.store.names():
            api.remove_run("mine", store=lab.store)
        api.convert(suite.directory / "trace", name="mine", store=lab.store)

    store_as_mine(one_message())
    suite.set_cases({"run": "mine"})
    suite.update()

    store_as_mine(one_message())
    assert suite.result().changes == []
    store_as_mine(one_message(delay_ns=5_000))
    assert what_changed(suite.result()) == ["program"]


def test_keep_leaves_the_runs_in_the_store(frozen):
    [case] = frozen.regress(keep=True).cases

    assert case.runs == frozen.lab.store.names() == ["trace", "trace-ring"]
