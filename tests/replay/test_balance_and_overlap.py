"""On the ring of these tests a hop takes 1,000 ns, and a byte 1 ns."""

import random

import pytest

from support.programs import MACHINES, random_program
from tracewind import api
from tracewind.api import TracewindError

LARGE = 1_000_000 - 16
ALONE_NS = 1_001_000
MS = 1_000_000
ON_THE_PATH = "SELECT phase, critical_ns, imbalance_ns FROM critical_profile WHERE {run} ORDER BY phase"


def balanced(lab, ranks, program, **settings):
    return lab.replay(lab.record(ranks, program), "ideal", **{"balance.work": "true"}, **settings)


def work(mpi, duration_ns):
    with mpi.region("work"):
        mpi.compute(duration_ns)


def computed(lab, run):
    sql = "SELECT compute_ns FROM breakdown WHERE {run} AND phase = 'work' ORDER BY rank"
    return [time_ns for (time_ns,) in lab.rows(run, sql)]


def shift(mpi, size=0):
    mpi.wait(mpi.irecv((mpi.rank - 1) % mpi.size), mpi.isend((mpi.rank + 1) % mpi.size, size))


def test_balance_gives_each_rank_the_scaled_mean_and_leaves_other_phases(lab):
    def program(mpi):
        with mpi.region("work"):
            mpi.compute(mpi.rank * MS)  # so rank 0 spends nothing in it
            with mpi.region("nested"):
                mpi.compute(7 * MS if mpi.rank == 1 else 0)

    run = balanced(lab, 4, program, **{"rank_scale.3": 3})

    assert computed(lab, run) == 4 * [3 * MS]
    assert run.manifest.elapsed_ns == 10 * MS


@pytest.mark.parametrize("meet", [shift, lambda mpi: mpi.collective("barrier")])
def test_balance_removes_an_imbalance_that_moves_from_step_to_step(lab, meet):
    def program(mpi):
        for step in range(4):
            work(mpi, 3 * MS if step % 2 == mpi.rank else MS)
            meet(mpi)

    assert balanced(lab, 2, program).manifest.elapsed_ns == 8 * MS


def test_balance_divides_one_long_visit_at_the_collectives_of_all_ranks(lab):
    def program(mpi):
        with mpi.region("work"):
            for step in range(4):
                mpi.compute(3 * MS if step % 2 == mpi.rank else MS)
                mpi.collective("allreduce", 8)

    assert balanced(lab, 2, program).manifest.elapsed_ns == 8 * MS


def test_balance_goes_by_totals_where_visits_do_not_correspond(lab):
    def program(mpi):
        for duration_ms in [[1, 2, 3], [2]][mpi.rank]:
            work(mpi, duration_ms * 3 * MS)

    run = balanced(lab, 2, program)

    visits = "SELECT end_ns - start_ns FROM spans WHERE {run} AND name = 'work' ORDER BY rank, start_ns"
    assert lab.rows(run, visits) == [(2 * MS,), (4 * MS,), (6 * MS,), (12 * MS,)]


def test_ranks_that_never_enter_the_phase_take_their_share_in_each_step(lab):
    def program(mpi):
        for step in range(1, 4):
            if mpi.rank == 2:
                work(mpi, 4 * step * MS)
            mpi.collective("barrier")

    run = balanced(lab, 4, program)

    assert computed(lab, run) == 4 * [6 * MS]
    assert run.manifest.elapsed_ns == 6 * MS
    assert lab.rows(run, ON_THE_PATH) == [("work", 6 * MS, 0)]


def steps_of(exchange, compute_ns):
    def program(mpi):
        for _ in range(3):
            with mpi.region("halo"):
                exchange(mpi)
            work(mpi, compute_ns)

    return program


EXCHANGES = {
    "waitall": lambda mpi: shift(mpi, LARGE),
    "send": lambda mpi: mpi.recv(0) if mpi.rank else mpi.send(1, LARGE),
    "collective": lambda mpi: mpi.collective("bcast", LARGE, root=0),
}


@pytest.mark.parametrize("exchange", EXCHANGES)
@pytest.mark.parametrize("compute_ns", [400_000, 3 * MS])
def test_an_overlapped_step_takes_the_longer_of_exchange_and_computation(lab, exchange, compute_ns):
    run = lab.replay(lab.record(2, steps_of(EXCHANGES[exchange], compute_ns)), **{"overlap.halo": True})

    assert run.manifest.elapsed_ns == 3 * max(ALONE_NS, compute_ns)
    exposed = (
        "SELECT coalesce(sum(transfer_ns), 0) FROM breakdown WHERE {run} AND rank = 1 AND phase = 'halo'"
    )
    assert lab.value(run, exposed) == 3 * max(ALONE_NS - compute_ns, 0)
    assert lab.times(run, 1)["hidden"] == 3 * min(ALONE_NS, compute_ns)
    assert "upper bound" in {problem.code: problem.message for problem in run.problems()}["overlap_bound"]


def test_what_stays_exposed_is_the_exchanges_time_in_each_view(lab):
    run = lab.replay(lab.record(2, steps_of(EXCHANGES["waitall"], 400_000)), **{"overlap.halo": True})

    exposed_ns, hidden_ns = 3 * (ALONE_NS - 400_000), 3 * 400_000
    assert lab.rows(run, ON_THE_PATH) == [("halo", exposed_ns, 0), ("work", hidden_ns, 0)]
    overlap = """SELECT phase, achieved_ns, exposed_ns FROM overlap
                 WHERE {run} AND rank = 0 AND communication_ns > 0 ORDER BY phase"""
    assert lab.rows(run, overlap) == [("halo", 0, exposed_ns), ("work", hidden_ns, 0)]


def test_packing_between_the_messages_of_an_exchange_is_not_the_computation_that_hides_it(lab):
    def exchange(mpi):
        for _ in range(2):
            mpi.compute(10_000)
            shift(mpi, LARGE)

    run = lab.replay(lab.record(2, steps_of(exchange, 5 * MS)), **{"overlap.halo": "on"})

    assert run.manifest.elapsed_ns == 3 * (5 * MS + 20_000)


def test_an_exchange_that_no_computation_follows_is_not_hidden(lab):
    recording = lab.record(2, steps_of(EXCHANGES["send"], 0))

    assert lab.replay(recording, **{"overlap.halo": 1}).manifest.elapsed_ns == 3 * ALONE_NS


def test_both_keys_take_regrouped_phases(lab):
    def program(mpi):
        with mpi.region("swap_x"):
            shift(mpi, LARGE)
        with mpi.region(f"force_{mpi.rank}"):
            mpi.compute((2 + 4 * mpi.rank) * MS)

    run = api.replay(
        lab.record(2, program).name,
        lab.platform(),
        settings={"balance.work": True, "overlap.halo": True},
        phases={"work": "^force_", "halo": "^swap"},
        store=lab.store,
    )

    assert run.manifest.elapsed_ns == 4 * MS
    assert computed(lab, run) == 2 * [4 * MS]


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("balance.wrok", "true", "Did you mean 'work'"),
        ("balance.halo", "true", "computes nothing in a phase 'halo'"),
        ("overlap.hallo", "true", "Did you mean 'halo'"),
        ("overlap.work", "true", "no message or collective in a phase 'work'"),
        ("overlap.halo", "0.5", "neither true nor false"),
    ],
)
def test_a_key_that_could_change_nothing_is_refused(lab, key, value, words):
    recording = lab.record(2, steps_of(shift, MS))

    with pytest.raises(TracewindError, match=words):
        lab.replay(recording, **{key: value})

    assert lab.leftovers() == [recording.name]


@pytest.mark.parametrize("seed", range(4))
def test_random_programs_keep_their_computation_and_their_shape(lab, seed):
    overheads = {"smpi/ois": "0:7e-6:0", "smpi/or": "0:1e-6:1e-10"}
    platform = lab.platform(*MACHINES[seed % 3], config=overheads if seed % 2 else {})
    recording = lab.record(6, random_program(seed, 6))
    chance = random.Random(seed)
    keys = {f"{key}.phase {n}": True for key in ("balance", "overlap") for n in chance.sample(range(3), 2)}
    others = [
        {},
        {"progress": "in_mpi"},
        {"allreduce": "smpi:rdb"},
        {"step_phase": "phase 1", "steps": "1:3"},
    ]

    plain, run = (lab.replay(recording, platform, **others[seed], **each) for each in ({}, keys))

    parts = """SELECT sum(compute_ns + wait_ns + transfer_ns + congestion_ns + overhead_ns + idle_ns)
               FROM breakdown WHERE {run} GROUP BY rank"""
    assert lab.rows(run, parts) == 6 * [(run.manifest.elapsed_ns,)]
    total = "SELECT sum(compute_ns)::BIGINT FROM breakdown WHERE {run}"
    assert lab.value(run, total) == pytest.approx(lab.value(plain, total), rel=1e-4)
    spans = run.table("spans").to_pylist()
    edges = sorted(
        (span["location"], span[at], span[time])
        for span in spans
        for at, time in (("span", "start_ns"), ("end_position", "end_ns"))
    )
    assert edges == sorted(edges, key=lambda edge: (edge[0], edge[2]))
    early = "SELECT count(*) FROM messages JOIN flows USING (run, message) WHERE {run} AND recv_ns < end_ns"
    assert lab.value(run, early) == 0
    sums = "SELECT rank, phase, sum({}) AS ns FROM {} WHERE {{run}} GROUP BY ALL HAVING ns > 0 ORDER BY ALL"
    computing = sums.format("if(activity = 'compute', end_ns - start_ns, 0)", "stretches")
    assert lab.rows(run, computing) == lab.rows(run, sums.format("compute_ns", "breakdown"))
