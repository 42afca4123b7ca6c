"""Balancers that move MPI ranks. On the ring of these tests a hop takes 1,000 ns, and a byte 1 ns."""

import math

import numpy as np
import pytest

from support.programs import MACHINES, random_program
from tracewind.replay.balancing.strategies import Places, greedy, refine
from tracewind.store.errors import DeadlockError, TracewindError

pytestmark = pytest.mark.usefixtures("kept_engine")

MS = 1_000_000
HOP_NS = 1_000
ENVELOPE = 16
STEPS = 5
SHARED = {"ranks_per_core": 2, "step_phase": "step"}


def stepping(load_ns, steps=STEPS, ending=lambda mpi: None):
    def program(mpi):
        for step in range(steps):
            with mpi.region("step"):
                mpi.compute(load_ns(mpi.rank, step))
                ending(mpi)

    return program


def uneven(rank, _):
    """Two to a node, they take 6 and 2 ms. One of each kind takes 4 ms."""
    return (3 * MS, 3 * MS, MS, MS)[rank]


def moves_of(lab, run):
    sql = "SELECT step, sender, source_node, target_node, bytes FROM migrations WHERE {run} ORDER BY ALL"
    return lab.rows(run, sql)


def on_ideal(lab, recording, **settings):
    return lab.replay(recording, "ideal", ranks_per_node=2, **SHARED, **settings)


@pytest.mark.parametrize(("period", "uneven_steps"), [(1, 1), (2, 2), (STEPS, STEPS), ("auto", 1)])
def test_steps_are_even_from_the_first_balancing_on(lab, period, uneven_steps):
    recording = lab.record(4, stepping(uneven))

    run = on_ideal(lab, recording, balancer="greedy", balance_period=period)

    assert run.manifest.elapsed_ns == (6 * uneven_steps + 4 * (STEPS - uneven_steps)) * MS
    assert ("nothing_to_balance" in {problem.code for problem in run.problems()}) == (period == STEPS)
    assert lab.rows(run, "SELECT balancer, balance_period FROM settings WHERE {run}") == [
        ("greedy", str(period))
    ]


@pytest.mark.parametrize("solver", ["fast", "simgrid"])
def test_a_migration_is_a_flow_that_its_rank_waits_for(lab, solver):
    size = 10 * MS
    recording = lab.record(3, stepping(lambda rank, _: (MS, MS, 0)[rank], steps=2))

    run = lab.replay(recording, balancer="refine", state_bytes=size, solver=solver, **SHARED)

    assert moves_of(lab, run) == [(0, 0, "node-0", "node-1", size)]
    # Rank 1 reports last, to rank 0 on its own node, which then leaves.
    left_ns = 2 * MS + 100 + ENVELOPE / 10
    [(start_ns, end_ns)] = lab.rows(run, "SELECT start_ns, end_ns FROM migrations WHERE {run}")
    assert start_ns == round(left_ns)
    # It shares its link with the decision on its way to rank 2.
    assert end_ns == round(left_ns + HOP_NS + size + 2 * ENVELOPE)
    assert run.manifest.elapsed_ns == end_ns + MS
    sql = "SELECT sum(wait_ns + transfer_ns + congestion_ns) FROM breakdown WHERE {run} AND rank = 0"
    assert lab.value(run, sql + " AND phase = 'load balancing'") == end_ns - MS
    assert (2, 1) in lab.rows(
        run, "SELECT rank, cause_rank FROM waits WHERE {run} AND pattern = 'wait_for_balancer'"
    )


def test_messages_follow_a_rank_to_its_new_node(lab):
    def ending(mpi):
        if mpi.rank < 2:
            mpi.wait(mpi.irecv(1 - mpi.rank), mpi.isend(1 - mpi.rank, 8))

    recording = lab.record(3, stepping(lambda rank, _: (MS, MS, 0)[rank], 2, ending))

    run = lab.replay(recording, balancer="refine", **SHARED)

    sql = "SELECT hops FROM flows WHERE {run} AND message IS NOT NULL ORDER BY start_ns"
    assert lab.rows(run, sql) == [(0,), (0,), (1,), (1,)]
    assert "free_migration" in {problem.code for problem in run.problems()}


def test_a_balancer_knows_only_the_past(lab):
    """The heavy pair is always the one that the last balancing put together."""
    loads = [(3, 3, 1, 1), (3, 1, 3, 1)]
    recording = lab.record(4, stepping(lambda rank, step: loads[step][rank] * MS, steps=2))

    assert on_ideal(lab, recording, balancer="greedy").manifest.elapsed_ns == 12 * MS


@pytest.mark.parametrize("size", [2 * MS, 8 * MS])
def test_auto_waits_for_the_meta_balancers_period(lab, size):
    """Rank 1 grows heavier by `slope_ns` a step, and would have the other node's second core to itself."""
    slope_ns = 40_000

    def load_ns(rank, step):
        return (MS, slope_ns * step + slope_ns // 2, 0)[rank]

    run = lab.replay(lab.record(3, stepping(load_ns, 24)), balancer="auto", state_bytes=size, **SHARED)

    cost_ns = size + 3 * HOP_NS
    [(step, *_)] = moves_of(lab, run)
    assert step + 1 == math.ceil(math.sqrt(2 * cost_ns / slope_ns))


def test_auto_leaves_an_even_run_alone(lab):
    recording = lab.record(4, stepping(lambda *_: MS))

    run = lab.replay(recording, balancer="auto", state_bytes="1MB", **SHARED)

    assert run.manifest.elapsed_ns == 2 * STEPS * MS
    assert lab.rows(run, "FROM flows WHERE {run}") == []


def test_a_rank_computes_at_the_speed_of_its_new_node(lab):
    platform = lab.directory / "unlike.xml"
    platform.write_text(
        '<?xml version="1.0"?><platform version="4.1"><zone id="all" routing="Full">'
        '<host id="a" speed="1Gf"/><host id="b" speed="4Gf"/><link id="l" bandwidth="1000TBps" latency="0s"/>'
        '<route src="a" dst="b"><link_ctn id="l"/></route></zone></platform>'
    )
    recording = lab.record(2, stepping(lambda *_: 4 * MS, steps=3))

    run = lab.replay(
        recording,
        platform,
        ranks_per_core=2,
        ranks_per_node=1,
        step_phase="step",
        balancer="auto",
        recorded_speed="1Gf",
    )

    assert moves_of(lab, run) == [(0, 0, "a", "b", 0)]
    assert run.manifest.elapsed_ns == pytest.approx((4 + 2 + 2) * MS, abs=10)


@pytest.mark.parametrize(("seed", "balancer"), [(0, "greedy"), (1, "refine")])
def test_all_time_is_accounted_for_in_any_program(lab, seed, balancer):
    recording = lab.record(9, random_program(seed, 9))
    settings = {"ranks_per_core": 3, "step_phase": "phase 1", "context_switch": "1us", "rank_scale.0": 5}

    run = lab.replay(
        recording, lab.platform(*MACHINES[seed]), balancer=balancer, state_bytes="1MB", **settings
    )

    assert moves_of(lab, run)
    parts = "compute_ns + wait_ns + transfer_ns + congestion_ns + overhead_ns + idle_ns"
    totals = lab.rows(run, f"SELECT sum({parts}) FROM breakdown WHERE {{run}} GROUP BY rank")
    assert totals == 9 * [(run.manifest.elapsed_ns,)]
    assert (
        lab.value(run, "SELECT sum(end_ns - start_ns) FROM critical_path WHERE {run}")
        == run.manifest.elapsed_ns
    )


@pytest.mark.parametrize("seed", range(20))
def test_strategies_keep_their_bounds(seed):
    chance = np.random.default_rng(seed)
    count = int(chance.integers(2, 12))
    places = Places(np.arange(count), np.ones(count), np.ones(count))
    loads, place_of = chance.exponential(size=8 * count), chance.integers(0, count // 2, 8 * count)
    everything = np.ones(len(loads), bool)

    dealt, refined = (strategy(places, loads, place_of, everything) for strategy in (greedy, refine))

    # Graham's bound for list scheduling.
    assert places.longest_time(loads, dealt) <= loads.sum() / count + (1 - 1 / count) * loads.max()
    assert places.longest_time(loads, refined) < places.longest_time(loads, place_of)
    fixed = loads > np.median(loads)
    for strategy in (greedy, refine):
        assert (strategy(places, loads, place_of, ~fixed) == place_of)[fixed].all()


def test_refine_passes_over_an_idle_place_that_is_too_slow():
    places = Places(np.arange(3), np.ones(3), np.array([1, 100, 1]))

    refined = refine(places, np.ones(4), np.array([0, 0, 0, 2]), np.ones(4, bool))

    assert np.bincount(refined).tolist() == [2, 0, 2]


def test_refine_moves_only_what_it_must():
    places = Places(np.arange(3), np.ones(3), np.ones(3))
    place_of = np.repeat([0, 1, 2], [5, 4, 3])

    refined = refine(places, np.ones(12), place_of, np.ones(12, bool))

    assert (refined != place_of).sum() == 1
    assert np.bincount(refined).tolist() == [4, 4, 4]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"balancer": "greedy", "step_phase": "step"}, "Set ranks_per_core too"),
        ({"balancer": "greedy", "ranks_per_core": 2}, r"needs a step_phase.*'step' \(5 times\)"),
        ({"balance_period": 2, **SHARED}, "balance_period needs a balancer"),
        ({"balancer": "gredy"}, "Did you mean 'greedy'"),
        ({"balancer": "auto", "balance_period": 0}, "not a number of steps"),
    ],
)
def test_settings_that_cannot_balance_are_refused(lab, settings, words):
    with pytest.raises(TracewindError, match=words):
        lab.replay(lab.record(4, stepping(uneven)), **settings)


def test_a_pipeline_cannot_stop_to_balance_and_the_error_says_so(lab):
    def program(mpi):
        for step in range(2):
            with mpi.region("step"):
                if (mpi.rank, step) == (0, 1):
                    mpi.send(1, 8)
                if (mpi.rank, step) == (1, 0):
                    mpi.recv(0)

    with pytest.raises(
        DeadlockError, match=r"(?s)rank 0 in step: .* to balance.*rank 1 in MPI_Recv.*Set step_phase"
    ):
        lab.replay(lab.record(2, program), balancer="refine", **SHARED)


def test_a_sweep_refuses_them_before_it_replays_anything(lab):
    recording = lab.record(4, stepping(uneven))
    study = lab.directory / "study.toml"
    study.write_text(
        f'run = "{recording.name}"\n[axes]\nplatform = ["ideal"]\nranks_per_core = [2]\nbalancer = ["none", "auto"]\n'
    )

    done = lab.cli("sweep", study, status=2)

    assert "1 of 2 points cannot be replayed, so none was" in done.stderr
    assert "needs a step_phase" in done.stderr
