"""What `auto` chooses for a replay's size, and what is refused."""

import pytest

from support.task_replays import record
from tracewind import api
from tracewind.platforms import load_platform
from tracewind.replay import NotEnoughMemoryError, Prediction, Scenario

pytestmark = pytest.mark.usefixtures("kept_engine")


def ring(lab, ranks, steps=1):
    """Each step has one transfer for each rank, which takes 1,000 ns after as much computation."""
    s = api.Skeleton(ranks, jitter=0)
    with s.repeat(steps), s.phase("step"):
        s.compute(1e-6)
        s.exchange(((s.rank + 1) % ranks, 984))
    return api.store_skeleton(s, store=lab.store)


def all_to_all(lab, ranks):
    s = api.Skeleton(ranks)
    s.alltoall(100)
    return api.store_skeleton(s, store=lab.store)


def prediction(run, **settings):
    return Prediction(run, load_platform("ideal"), Scenario.from_settings(settings), {})


@pytest.mark.parametrize(
    ("ranks", "steps", "settings", "expected"),
    [
        (4_000, 125, {}, ("smpi", 0, "full")),
        (30_000, 2, {}, ("smpi", 0, "full")),
        (30_001, 1, {}, ("direct", 0, "full")),
        (100_000, 25, {}, ("direct", 0.01, "full")),
        (100_000, 26, {}, ("direct", 0.01, "summary")),
        (100_000, 1_001, {}, ("direct", 0.03, "summary")),
        (100_000, 26, {"precision": "exact", "detail": "full"}, ("direct", 0, "full")),
        (100_000, 26, {"fail": "0@1us"}, ("direct", 0.01, "full")),
        (20_000, 200, {"solver": "simgrid"}, ("smpi", 0, "summary")),
        (8, 1, {"engine": "direct", "precision": "2%", "detail": "summary"}, ("direct", 0.02, "summary")),
    ],
)
def test_the_size_chooses_whatever_the_scenario_does_not(module_lab, ranks, steps, settings, expected):
    method = prediction(ring(module_lab, ranks, steps), **settings).method

    assert (method.driver, method.precision, method.detail) == expected


def test_a_skeleton_of_many_calls_and_few_transfers_is_not_unrolled(lab):
    s = api.Skeleton(1_000)
    with s.repeat(100_000):
        s.compute(1e-6)

    assert not prediction(api.store_skeleton(s, store=lab.store)).method.keeps_rows


def test_messages_that_a_loop_never_waits_for_are_in_flight_together(lab, monkeypatch):
    s = api.Skeleton(1_000)
    with s.repeat(2):
        with s.repeat(20), s.repeat(50):
            s.exchange(((s.rank + 1) % 1_000, 8), blocking=False)
        s.wait()
    monkeypatch.setenv("TRACEWIND_MEMORY", "300MB")

    with pytest.raises(NotEnoughMemoryError, match="Up to 1,000,000 transfers are in flight"):
        lab.replay(api.store_skeleton(s, store=lab.store), "ideal", detail="summary")


def test_more_ranks_than_smpi_holds_take_the_time_of_one_message(lab):
    run = lab.replay(ring(lab, 31_000), lab.platform("TORUS", "31000", 31_000), detail="summary")

    assert run.manifest.provenance["driver"] == "direct"
    assert run.manifest.elapsed_ns == 1_000 + 1_000 + 1_000  # computation, latency and bytes
    assert lab.rows(run, "SELECT count(*), min(bytes), max(bytes) FROM links WHERE {run}") == [
        (31_000, 984, 984)
    ]
    assert lab.value(run, "SELECT node FROM locations WHERE {run} AND rank = 30999") == "node-30999"


def test_only_a_replay_in_batches_says_so(lab):
    source = ring(lab, 8)
    exact, batched = (lab.replay(source, precision=each) for each in ("auto", "0.5%"))

    assert (exact.manifest.precision, batched.manifest.precision) == (0, 0.005)
    assert exact.problems() == []
    assert [(each.code, "about 0.5%" in each.message) for each in batched.problems()] == [
        ("batched_rates", True)
    ]


@pytest.mark.parametrize(("routing", "is_said"), [("valiant", False), ("ugal", True)])
def test_batches_do_not_vouch_for_adaptive_routes(lab, routing, is_said):
    [problem] = lab.replay(ring(lab, 8), precision="1%", routing=routing).problems()

    assert ("Adaptive routes may differ" in problem.message) == is_said


@pytest.mark.parametrize(
    ("ranks", "settings", "words"),
    [
        (30_001, {"engine": "smpi"}, "SMPI holds 30,000. Use engine=direct"),
        (30_001, {"solver": "simgrid"}, "SMPI holds 30,000. Use engine=direct and solver=fast"),
        (30_001, {"alltoall": "smpi:ring"}, "Choose algorithms that are not SMPI's"),
        (8, {"engine": "direct", "alltoall": "smpi:ring"}, "engine=direct cannot run SMPI's algorithms"),
        (8, {"engine": "direct", "solver": "simgrid"}, "Use solver=fast, or engine=smpi"),
        (8, {"precision": "1%", "solver": "simgrid"}, "Use solver=fast, or precision=exact"),
        (8, {"detail": "summary", "mtbf": "1s"}, "cannot show checkpoints and failures. Use detail=full"),
        (100_001, {"placement": "traffic"}, "places up to 100,000 ranks"),
        (8, {"phase_scale.forces": 2}, "computes nothing in a phase 'forces'"),
        *(
            (8, {"precision": each}, "above 0 and at most 10%")
            for each in ("0", "0%", "11%", "2", "nan", "%")
        ),
    ],
)
def test_what_cannot_work_together_is_refused_with_the_remedy(module_lab, ranks, settings, words):
    with pytest.raises(api.TracewindError, match=words):
        module_lab.replay(all_to_all(module_lab, ranks), "ideal", **settings)


def test_a_summary_of_tasks_is_refused(lab):
    def program(omp):
        with omp.single(2), omp.task("work"):
            omp.compute(100)

    with pytest.raises(api.TracewindError, match="cannot show the tasks"):
        lab.replay(record(lab, program), detail="summary")


@pytest.mark.parametrize(
    ("source", "settings", "remedy"),
    [
        (lambda lab: all_to_all(lab, 200_000), {"alltoall": "burst"}, "in flight at once.*alltoall=ring-4"),
        (lambda lab: ring(lab, 100_000, 1_000), {"detail": "full"}, "Set detail=summary, which needs about"),
        (
            lambda lab: ring(lab, 100_000, 1_000),
            {"steps": "1:"},
            "Drop steps, for which the skeleton is unrolled",
        ),
    ],
)
def test_a_replay_that_cannot_fit_is_refused_before_it_starts(lab, monkeypatch, source, settings, remedy):
    monkeypatch.setenv("TRACEWIND_MEMORY", "8GB")
    run = source(lab)

    with pytest.raises(NotEnoughMemoryError, match=f"(?s)needs about .*B of memory, and 8 GB is.*{remedy}"):
        lab.replay(run, "fattree-m", **settings)

    assert lab.leftovers() == [run.name]


def test_a_recording_is_refused_before_it_is_planned(lab, monkeypatch):
    run = lab.record(2, lambda mpi: mpi.compute(5))
    monkeypatch.setenv("TRACEWIND_MEMORY", "1MB")

    assert "1 MB is available" in lab.cli("replay", run.name, "--platform", "torus", status=2).stderr
