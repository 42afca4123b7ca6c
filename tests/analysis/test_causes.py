"""The critical path and delay costs, worked out by hand on a network that takes no time."""

import json

import pytest

from support.files import shared

MS = 1_000_000
PATH = "SELECT rank, phase, start_ns, end_ns FROM critical_path WHERE {run} ORDER BY start_ns"
COSTS = "SELECT rank, phase, short_term_ns, long_term_ns FROM delay_costs WHERE {run} ORDER BY rank, phase"


def work(mpi, phase, duration_ms):
    with mpi.region(phase):
        mpi.compute(duration_ms * MS)


def chain(own_ms):
    """Each rank works, takes a message from the one before, works for `own_ms`, and passes it on."""

    def program(mpi):
        work(mpi, "solve", 9 if mpi.rank == 0 else 1)
        if mpi.rank > 0:
            mpi.recv(mpi.rank - 1)
            work(mpi, "pack", own_ms)
        if mpi.rank < mpi.size - 1:
            mpi.send(mpi.rank + 1, 8)

    return program


def test_the_critical_path_follows_a_chain_of_messages(lab):
    run = lab.replay(lab.record(3, chain(2)), "ideal")

    assert lab.rows(run, PATH) == [
        (0, "solve", 0, 9 * MS),
        (1, "pack", 9 * MS, 11 * MS),
        (2, "pack", 11 * MS, 13 * MS),
    ]


def test_waiting_that_is_passed_on_is_charged_to_the_first_delay(lab):
    run = lab.replay(lab.record(3, chain(2)), "ideal")

    # Rank 1 waits 8 ms for the solve. Rank 2 waits for that wait, and 2 ms for the packing.
    assert lab.rows(run, COSTS) == [(0, "solve", 8 * MS, 8 * MS), (1, "pack", 2 * MS, 0)]


def test_a_wait_that_spans_hundreds_of_calls_is_shared_among_them_all(lab):
    def program(mpi):
        for _ in range(100):
            if mpi.rank == 0:
                work(mpi, "solve", 3)
                mpi.send(1, 8)
            elif mpi.rank == 1:
                work(mpi, "pack", 1)
                mpi.recv(0)
        if mpi.rank == 1:
            mpi.send(2, 8)
        elif mpi.rank == 2:
            mpi.recv(1)

    run = lab.replay(lab.record(3, program), "ideal")

    # Rank 1 waits 2 ms for each solve. Rank 2 waits once, for all of that and all the packing.
    assert lab.rows(run, COSTS) == [(0, "solve", 200 * MS, 200 * MS), (1, "pack", 100 * MS, 0)]


@pytest.mark.parametrize("ranks", [3, 6])
def test_a_chain_of_waits_that_end_in_one_instant_is_traced_to_its_start(lab, ranks):
    run = lab.replay(lab.record(ranks, chain(0)), "ideal")

    assert lab.rows(run, COSTS) == [(0, "solve", 8 * MS, (ranks - 2) * 8 * MS)]
    assert lab.rows(run, PATH) == [(0, "solve", 0, 9 * MS)]


def test_a_delay_is_offset_by_time_that_the_late_rank_saved_elsewhere(lab):
    def program(mpi):
        for phase, durations_ms in {"a": (1, 7), "b": (1, 4), "c": (7, 1)}.items():
            work(mpi, phase, durations_ms[mpi.rank])
        mpi.collective("barrier")

    run = lab.replay(lab.record(2, program), "ideal")

    # Delays of 6 and 3 ms share a wait of 3.
    assert lab.rows(run, COSTS) == [(1, "a", 2 * MS, 0), (1, "b", 1 * MS, 0)]


def test_imbalance_that_moves_from_rank_to_rank_shows_on_the_critical_path(lab):
    def program(mpi):
        for step in range(mpi.size):
            work(mpi, "solve", 5 if step == mpi.rank else 1)
            mpi.collective("barrier")

    run = lab.replay(lab.record(4, program), "ideal")

    profile = "SELECT phase, critical_ns, mean_ns, imbalance_ns FROM critical_profile WHERE {run}"
    assert lab.rows(run, profile) == [("solve", 20 * MS, 8 * MS, 12 * MS)]
    assert lab.rows(run, COSTS) == [(rank, "solve", 3 * 4 * MS, 0) for rank in range(4)]


def test_ranks_that_seem_to_wait_for_each_other_do_not_trap_the_walk(lab):
    def program(mpi):
        mpi.compute(MS)
        with mpi.call("MPI_Recv"):
            mpi.compute(MS)
            mpi.events.mpi_recv(mpi.now_ns, 1 - mpi.rank, mpi.archive.comm(None), 0, 8)
        mpi.send(1 - mpi.rank, 8)

    run = lab.record(2, program)

    assert lab.value(run, "SELECT sum(end_ns - start_ns) FROM critical_path WHERE {run}") == 2 * MS
    assert lab.value(run, "SELECT count(*) FROM waits WHERE {run}") == 2
    assert lab.rows(run, COSTS) == []


def test_a_recording_under_the_cpu_clock_has_no_causes_but_its_replay_has(lab):
    recording = lab.record(3, chain(2))
    replay = lab.replay(recording, "ideal")
    for run in (recording, replay):
        manifest = run.directory / "manifest.json"
        manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"clock": "cpu"}))

    for view in ("critical_path", "critical_profile", "delay_costs"):
        assert lab.rows(replay, f"SELECT DISTINCT run FROM {view}") == [(replay.name,)]


@pytest.mark.parametrize("trace", ["lammps_melt", "rma", "omp_thread_multiple", "collectives", "send_modes"])
def test_the_critical_path_of_a_real_recording_spans_it_and_holds_no_waiting(lab, trace):
    run = lab.convert(shared(f"scorep-traces/{trace}"))

    crossed = """SELECT count(*) FROM critical_path p JOIN waits w USING (run, location)
                 WHERE {run} AND w.start_ns < p.end_ns AND p.start_ns < w.start_ns + wait_ns"""
    length = "SELECT sum(end_ns - start_ns) FILTER (phase IS NOT NULL) FROM critical_path WHERE {run}"
    assert lab.value(run, length) == run.manifest.elapsed_ns
    assert lab.value(run, "SELECT count(*) FROM waits WHERE {run}") > 0
    assert lab.value(run, crossed) == 0
