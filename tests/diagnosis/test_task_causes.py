"""`analyze` on threads, tasks, chares and shared cores, where each cause is planted and has a closed form."""

import pytest

from support import task_graphs
from support.charm import record_charm, stepping
from support.openmp import write_openmp_trace
from tracewind import api

pytestmark = pytest.mark.usefixtures("kept_engine")

MS = 1_000_000


def record(lab, program, ranks=None):
    return lab.convert(write_openmp_trace(lab.directory / "openmp", program, ranks))


def analyze(lab, run, platform="ideal", **settings):
    diagnosis = api.analyze(run.name, platform, settings=settings, store=lab.store)
    assert not [note for note in diagnosis.notes if "tried" in note], "No refused key is asked for"
    return diagnosis


def stakes(diagnosis):
    return {cause.kind: cause.stake_ns for cause in diagnosis.causes}


def test_serial_code_and_an_uneven_loop_explain_the_idle_threads(lab):
    def program(omp):
        with omp.region("setup"):
            omp.compute(4 * MS)
        for thread in omp.parallel(4, "loop"):
            omp.compute(5 * MS if thread == 3 else MS)

    recording = record(lab, program)

    for diagnosis in (analyze(lab, recording, None), analyze(lab, recording)):
        assert stakes(diagnosis) == {"serial": 3 * MS, "parallelism": 3 * MS}
        assert (diagnosis.efficiency.parallel, diagnosis.efficiency.load_balance) == pytest.approx(
            (3 / 9, 3 / 5)
        )
        assert (diagnosis.core_use.barrier_ns, diagnosis.time.idle_ns) == (3 * MS, 3 * MS)
        assert not [each for each in diagnosis.resizings if each.cores > 4]
    printed = lab.cli("analyze", recording.name).stdout
    assert "Work        12 ms; span 9 ms; parallelism 1.3" in printed
    assert "x synchronisation and communication" in printed


def test_a_critical_section_is_named(lab):
    def program(omp):
        for _ in omp.parallel(4):
            with omp.critical():
                omp.compute(MS)

    first = analyze(lab, record(lab, program)).causes[0]

    assert (first.kind, first.stake_ns) == ("lock", 1.5 * MS)


def test_workers_are_suggested_as_far_as_the_chains_reach(lab):
    recording = record(lab, task_graphs.made_by_one_thread(task_graphs.chains(4, 3, MS), 1))

    alone, too_many = analyze(lab, recording), analyze(lab, recording, workers=8)

    assert (alone.causes, alone.efficiency.parallel, alone.parallelism.parallelism) == ([], 1, 4)
    assert [(each.settings, each.elapsed_ns) for each in alone.resizings] == [
        ({"workers": "2"}, 6 * MS),
        ({"workers": "4"}, 3 * MS),
    ]
    assert (stakes(too_many), too_many.efficiency.parallel) == ({"parallelism": 1.5 * MS}, 0.5)
    assert [(each.cores, each.elapsed_ns) for each in too_many.resizings] == [(4, 3 * MS)]


def test_ranks_with_threads_are_compared_by_all_their_cores(lab):
    def program(omp):
        for _ in omp.parallel(2):
            omp.compute(MS if omp.rank == 0 else 3 * MS)
        omp.collective("barrier")

    [cause] = analyze(lab, record(lab, program, 2)).causes

    assert (cause.kind, cause.ranks, cause.stake_ns) == ("imbalance", [1], MS)


def test_a_busy_rank_that_waits_for_anothers_chain_is_not_blamed(lab):
    def program(omp):
        with omp.single(2):
            for tag in range(2):
                with omp.task("exchange", out=["buffer"] * omp.rank):
                    if omp.rank:
                        omp.compute(0 if tag else 3 * MS)
                        omp.send(0, 8, tag)
                    else:
                        omp.recv(1, 8, tag)
            for _ in range(0 if omp.rank else 4):
                with omp.task("solve"):
                    omp.compute(MS)

    causes = {cause.kind: cause for cause in analyze(lab, record(lab, program, 2)).causes}

    assert "imbalance" not in causes
    assert causes["parallelism"].ranks == [1]
    assert causes["parallelism"].details == [
        "Its longest chain of tasks takes 3 ms of its 3 ms of work, which is enough for 1 of a rank's 2 cores.",
        "That counts 1 of its 2 instances on all ranks. The rest have enough to do.",
    ]


@pytest.mark.parametrize("loop_ms", [0, 8])
def test_a_loop_that_stays_whole_in_the_span_is_pointed_out(lab, loop_ms):
    def program(omp):
        omp.compute(MS)
        task_graphs.made_by_one_thread(task_graphs.chains(2, 1, MS), 1)(omp)
        for _ in omp.parallel(1, "loop"):
            omp.compute(loop_ms * MS)

    notes = [note for note in analyze(lab, record(lab, program)).notes if "outside tasks" in note]

    assert ["up to 8 ms" in note for note in notes] == [True] * bool(loop_ms)


def test_a_task_that_holds_its_core_in_mpi_is_told_to_yield(lab):
    def program(omp):
        with omp.single(1):
            with omp.task("exchange"):
                if omp.rank:
                    omp.recv(0)
                else:
                    omp.compute(4 * MS)
                    omp.send(1, 8)
            with omp.task("solve"):
                omp.compute(4 * MS * omp.rank)

    first = analyze(lab, record(lab, program, 2)).causes[0]

    assert (first.gains[0].settings, first.gains[0].elapsed_ns) == ({"blocked_tasks": "yield"}, 4 * MS)


def test_uneven_processors_get_a_balancer(lab):
    """It evens out all steps but the first, from 6 ms to 4."""
    recording = record_charm(
        lab, 2, stepping([0, 0, 1, 1], lambda element, _: (3 if element < 2 else 1) * MS, 5, 100)
    )

    [cause] = analyze(lab, recording).causes

    assert (cause.kind, cause.ranks, cause.stake_ns) == ("imbalance", [0], 8 * MS)
    assert list(cause.gains[0].settings) == ["balancer"]


def uneven_halves(mpi):
    for _ in range(5):
        with mpi.region("step"):
            mpi.compute((3 if mpi.rank < 2 else 1) * MS)
            mpi.collective("barrier")


def test_shared_cores_are_judged_by_the_core_and_follow_migrations(lab):
    recording, sharing = (
        lab.record(4, uneven_halves),
        {"ranks_per_core": 2, "ranks_per_node": 2, "step_phase": "step"},
    )

    uneven, balanced = (
        analyze(lab, recording, **sharing),
        analyze(lab, recording, **sharing, balancer="greedy"),
    )

    assert (uneven.efficiency.load_balance, uneven.efficiency.parallel) == pytest.approx((20 / 30, 20 / 30))
    assert (balanced.efficiency.load_balance, balanced.efficiency.parallel) == pytest.approx(
        (20 / 22, 20 / 22)
    )
    assert 22 * MS in [
        gain.elapsed_ns for cause in uneven.causes for gain in cause.gains if "balancer" in gain.settings
    ]
    assert {cause.kind for cause in (*uneven.causes, *balanced.causes)} == {"imbalance"}


def test_ranks_that_take_turns_are_told_to_share_a_core(lab):
    def turns(mpi):
        for turn in range(4):
            if turn % 2 == mpi.rank:
                mpi.compute(MS)
                mpi.send(1 - mpi.rank, 8)
            else:
                mpi.recv(1 - mpi.rank)

    recording = lab.record(2, turns)

    [resizing] = analyze(lab, recording).resizings
    sharing = analyze(lab, recording, **resizing.settings)

    assert (resizing.settings, resizing.cores, resizing.elapsed_ns) == ({"ranks_per_core": "2"}, 1, 4 * MS)
    assert (sharing.efficiency.parallel, sharing.causes) == (1, [])


def test_lost_work_is_not_blamed_on_the_network(lab):
    recording = lab.record(2, lambda mpi: mpi.compute(6 * MS))

    found = analyze(lab, recording, lab.platform(), fail="node-0@2ms").efficiency

    assert (found.serialisation, found.transfer) == pytest.approx((6 / 8, 1))
