"""ranks_per_core. On the ring of these tests a hop takes 1,000 ns, and a byte 1 ns."""

import pytest

from support.programs import MACHINES, random_program
from tracewind.store.errors import TracewindError

pytestmark = pytest.mark.usefixtures("kept_engine")

WORK_NS = 1_000_000
SWITCH_NS = 1_200
ENVELOPE = 16


def computing(*work_ns):
    def program(mpi):
        with mpi.region("work"):
            mpi.compute(work_ns[mpi.rank])

    return program


def stepping(steps):
    def program(mpi):
        for _ in range(steps):
            mpi.compute(WORK_NS)
            mpi.collective("barrier")

    return program


def waits_of(lab, run):
    return lab.rows(
        run, "SELECT rank, pattern, start_ns, wait_ns, cause_rank FROM waits WHERE {run} ORDER BY ALL"
    )


@pytest.mark.parametrize("switch_ns", [0, SWITCH_NS])
def test_ranks_on_one_core_take_turns(lab, switch_ns):
    run = lab.replay(
        lab.record(3, computing(100, 200, 400)), ranks_per_core=3, context_switch=f"{switch_ns}ns"
    )

    assert run.manifest.elapsed_ns == 700 + 2 * switch_ns
    assert waits_of(lab, run) == [
        (1, "wait_for_core", 0, 100, 0),
        (2, "wait_for_core", 0, 300 + switch_ns, 1),
    ]
    assert lab.times(run, 2).get("overhead", 0) == switch_ns
    assert lab.rows(run, "SELECT DISTINCT end_ns FROM spans WHERE {run} AND name = 'MPI_Init'") == [(0,)]


def test_the_critical_path_follows_the_core(lab):
    run = lab.replay(lab.record(3, computing(100, 200, 400)), ranks_per_core=3)

    sql = "SELECT rank, phase, start_ns, end_ns FROM critical_path WHERE {run} ORDER BY start_ns"
    assert lab.rows(run, sql) == [(0, "work", 0, 100), (1, "work", 100, 300), (2, "work", 300, 700)]


def test_any_core_of_the_node_takes_the_next_rank(lab):
    run = lab.replay(lab.record(4, computing(300, 100, 100, 100)), lab.platform(core=2), ranks_per_core=2)

    assert run.manifest.elapsed_ns == 300


@pytest.mark.parametrize(("ranks", "switch_ns"), [(2, 0), (4, 0), (2, SWITCH_NS)])
def test_steps_between_barriers_take_all_the_work_and_their_switches(lab, ranks, switch_ns):
    steps = 5

    run = lab.replay(
        lab.record(ranks, stepping(steps)),
        "ideal",
        ranks_per_core=ranks,
        ranks_per_node=ranks,
        context_switch=f"{switch_ns}ns",
    )

    # The last to reach a barrier passes it at once, so each step has one switch, and one more ends the run.
    assert run.manifest.elapsed_ns == steps * ranks * WORK_NS + (steps + 1) * switch_ns


@pytest.mark.parametrize("solver", ["fast", "simgrid"])
@pytest.mark.parametrize("switch_ns", [0, SWITCH_NS])
def test_one_ranks_work_hides_the_others_exchange(lab, switch_ns, solver):
    steps, size = 4, 500_000

    def program(mpi):
        for _ in range(steps):
            mpi.compute(WORK_NS)
            mpi.wait(mpi.irecv(mpi.rank ^ 2), mpi.isend(mpi.rank ^ 2, size))

    run = lab.replay(lab.record(4, program), ranks_per_core=2, context_switch=f"{switch_ns}ns", solver=solver)

    # Only the last exchange shows. Each turn but the first is a switch, and one more follows that exchange.
    exchange_ns = 1_000 + size + ENVELOPE
    assert run.manifest.elapsed_ns == 2 * steps * WORK_NS + 2 * steps * switch_ns + exchange_ns


def test_a_rank_is_first_blocked_and_then_ready(lab):
    def program(mpi):
        if mpi.rank == 0:
            mpi.recv(2)
        mpi.compute((100, WORK_NS, 5_000)[mpi.rank])
        if mpi.rank == 2:
            mpi.send(0, 84)

    run = lab.replay(lab.record(3, program), ranks_per_core=2)

    assert waits_of(lab, run) == [
        (0, "late_sender", 0, 5_000, 2),
        (0, "wait_for_core", 6_100, WORK_NS - 6_100, 1),
    ]
    assert lab.times(run, 0) == {"wait": WORK_NS - 1_100, "transfer": 1_100, "compute": 100}


@pytest.mark.parametrize("solver", ["fast", "simgrid"])
def test_a_rank_keeps_its_core_if_its_message_is_already_there(lab, solver):
    def program(mpi):
        if mpi.rank == 2:
            mpi.send(0, 8)
            return
        mpi.compute(WORK_NS)
        if mpi.rank == 0:
            mpi.recv(2)
            mpi.compute(WORK_NS)

    run = lab.replay(lab.record(3, program), ranks_per_core=2, context_switch=f"{SWITCH_NS}ns", solver=solver)

    assert run.manifest.elapsed_ns == 3 * WORK_NS + SWITCH_NS


@pytest.mark.parametrize(
    ("settings", "nodes"),
    [
        ({}, [0, 0, 0, 0, 1, 1]),
        ({"placement": "cyclic"}, [0, 1, 0, 1, 0, 1]),
        ({"ranks_per_node": 2}, [0, 0, 1, 1, 2, 2]),
    ],
)
def test_placement_packs_ranks_by_the_cores_that_they_need(lab, settings, nodes):
    run = lab.replay(lab.record(6, computing(*6 * [100])), lab.platform(core=2), ranks_per_core=2, **settings)

    assert lab.rows(run, "SELECT node FROM locations WHERE {run} ORDER BY rank") == [
        (f"node-{n}",) for n in nodes
    ]
    assert run.manifest.elapsed_ns == 200
    assert "assumed_cores" not in {problem.code for problem in run.problems()}
    assert lab.value(run, "SELECT ranks_per_core FROM settings WHERE {run}") == 2


@pytest.mark.parametrize("seed", range(3))
def test_with_a_core_each_nothing_changes_and_with_fewer_all_time_is_accounted_for(lab, seed):
    recording = lab.record(8, random_program(seed, 8))
    platform = lab.platform(*MACHINES[seed], config={"smpi/or": "0:1e-6:0"}, core=2)
    common = {"progress": ["async", "in_mpi"][seed % 2], **({"step_phase": "phase 1"} if seed == 2 else {})}
    plain = lab.replay(recording, platform, **common)

    alone, shared = (
        lab.replay(recording, platform, ranks_per_core=each, context_switch="2us", **common)
        for each in (1, 2)
    )

    assert alone.table("spans").equals(plain.table("spans"))
    parts = "compute_ns + wait_ns + transfer_ns + congestion_ns + overhead_ns + idle_ns"
    totals = lab.rows(shared, f"SELECT sum({parts}) FROM breakdown WHERE {{run}} GROUP BY rank")
    assert totals == 8 * [(shared.manifest.elapsed_ns,)]
    work = "SELECT sum(compute_ns) FROM breakdown WHERE {run}"
    assert lab.value(shared, work) == pytest.approx(lab.value(plain, work), abs=100)
    assert shared.manifest.elapsed_ns >= lab.value(plain, work) / 4


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"ranks_per_core": 0}, "whole number from 1"),
        ({"context_switch": "1us"}, "each rank has a core to itself. Set ranks_per_core"),
        ({"workers": 2}, "workers does not apply .* has no tasks"),
        ({"ranks_per_core": 2, "task_spawn": "1us"}, "task_spawn does not apply"),
    ],
)
def test_keys_that_would_change_nothing_are_refused(lab, settings, words):
    with pytest.raises(TracewindError, match=words):
        lab.replay(lab.record(2, computing(1, 1)), **settings)
