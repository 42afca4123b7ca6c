"""Closed forms on one switch: any message takes 2,000 ns, and 1 ns for each of its bytes and 16 more."""

import random

import pytest
from otf2.enums import LockType

from support.one_sided import Window

EMPTY_NS = 2_016
MB = 1_000_000
MS = 1_000_000


@pytest.fixture
def replay(lab):
    def replayed(ranks, program, **settings):
        recording = lab.record(ranks, lambda mpi: program(mpi, Window(mpi)))
        return lab.replay(
            recording, lab.platform("FAT_TREE", "1;8;1;1", 8, sharing_policy="FATPIPE"), **settings
        )

    return replayed


def exits_ns(lab, run, call):
    return [
        end
        for (end,) in lab.rows(
            run, f"SELECT end_ns FROM spans WHERE {{run}} AND name = '{call}' ORDER BY rank"
        )
    ]


def test_a_fence_sees_its_puts_through_and_then_meets_the_other_ranks(lab, replay):
    def program(mpi, window):
        if mpi.rank == 0:
            window.put(1, MB)
        window.fence()

    run = replay(2, program)

    assert run.manifest.elapsed_ns == (EMPTY_NS + MB) + EMPTY_NS
    assert lab.times(run, 1) == {"wait": EMPTY_NS + MB, "transfer": EMPTY_NS}


@pytest.mark.parametrize(
    ("operation", "flush", "messages"),
    [("get", "MPI_Win_flush_local", 2), ("put", "MPI_Win_flush", 2), ("put", "MPI_Win_flush_local", 1)],
)
def test_a_get_or_a_confirmed_put_is_a_round_trip_that_needs_no_call_at_the_target(
    lab, replay, operation, flush, messages
):
    def program(mpi, window):
        if mpi.rank == 0:
            getattr(window, operation)(1, MB)
            window.flush(1, flush)
        else:
            mpi.compute(50 * MS)

    run = replay(2, program)

    assert lab.rows(run, "SELECT bytes, end_ns FROM rma WHERE {run}") == [(MB, messages * EMPTY_NS + MB)]


def test_an_access_waits_for_its_exposure_and_the_exposure_for_its_end(lab, replay):
    def program(mpi, window):
        if mpi.rank == 0:
            window.sync_with("MPI_Win_start", [1])
            window.put(1, MB)
            window.sync_with("MPI_Win_complete", [1])
        else:
            mpi.compute(5 * MS)
            window.sync_with("MPI_Win_post", [0])
            window.sync_with("MPI_Win_wait", [0])

    run = replay(2, program)

    assert lab.times(run, 0) == {"wait": 5 * MS, "transfer": 2 * EMPTY_NS + MB, "idle": EMPTY_NS}
    assert run.manifest.elapsed_ns == 5 * MS + 3 * EMPTY_NS + MB


@pytest.mark.parametrize(("kind", "turns"), [(LockType.EXCLUSIVE, [3, 2, 1]), (LockType.SHARED, [1, 1, 1])])
def test_exclusive_holders_take_their_recorded_turns_and_shared_ones_none(lab, replay, kind, turns):
    def program(mpi, window):
        if mpi.rank < 3:
            with window.locked(3, kind, granted_ns=(2 - mpi.rank) * MS):
                mpi.compute(MS)

    run = replay(4, program)

    assert exits_ns(lab, run, "MPI_Win_unlock") == [turn * (2 * EMPTY_NS + MS) for turn in turns]


def test_a_lock_that_was_taken_lazily_does_not_deadlock_the_replay(lab, replay):
    def program(mpi, window):
        if mpi.rank == 0:
            with window.locked(2):  # returned at once, and was held only after rank 1's
                mpi.send(1, 0)
                mpi.blocked("MPI_Probe", until_ns=100)
                window.put(2, 0)
        elif mpi.rank == 1:
            mpi.recv(0)
            with window.locked(2, granted_ns=10):
                window.put(2, 0)

    first, second = exits_ns(lab, replay(3, program), "MPI_Win_unlock")[::-1]

    assert (first, second) == (5 * EMPTY_NS, 9 * EMPTY_NS)


def test_a_fetch_waits_for_the_atomic_that_came_before_it_in_the_recording(lab, replay):
    def program(mpi, window):
        if mpi.rank == 0:
            mpi.compute(7 * MS)
        if mpi.rank == 1:
            mpi.blocked("MPI_Probe", until_ns=8 * MS)
        if mpi.rank < 2:
            window.fetch_and_op(2)
            window.flush(2)

    run = replay(3, program)

    assert exits_ns(lab, run, "MPI_Win_flush") == 2 * [7 * MS + 2 * (EMPTY_NS + 8)]
    assert lab.times(run, 1)["wait"] == 7 * MS


@pytest.mark.parametrize("seed", range(4))
def test_any_recorded_order_of_locks_and_atomics_replays_and_adds_up(lab, replay, seed):
    def program(mpi, window):
        chance = random.Random(seed)
        for turn in range(60):
            rank, target, is_exclusive = chance.randrange(5), chance.randrange(2), chance.random() < 0.5
            work_ns, size = chance.randrange(9_000), chance.randrange(100_000)
            if rank == mpi.rank:
                with window.locked(
                    target, LockType.EXCLUSIVE if is_exclusive else LockType.SHARED, turn * 10_000
                ):
                    window.fetch_and_op(target)
                    window.flush(target)
                    mpi.compute(work_ns)
                    window.put(target, size)

    run = replay(5, program)

    totals = """SELECT DISTINCT sum(compute_ns + wait_ns + transfer_ns + congestion_ns + idle_ns)
                FROM breakdown WHERE {run} GROUP BY rank"""
    overlaps = """WITH held AS (
                    SELECT e.target, e.op, e.span, min(m.end_ns) AS from_ns, max(m.start_ns) AS to_ns
                    FROM (FROM stored.rma WHERE {run}) e JOIN (FROM stored.rma WHERE {run}) m ON m.epoch_span = e.span
                    GROUP BY ALL)
                  SELECT count(*) FROM held a JOIN held b ON a.target = b.target AND a.span != b.span
                  WHERE a.op = 'exclusive_lock' AND a.from_ns < b.to_ns AND b.from_ns < a.to_ns"""
    assert lab.value(run, totals) == run.manifest.elapsed_ns
    assert lab.value(run, overlaps) == 0


def test_a_spin_on_ones_own_window_ends_when_the_write_arrives(lab, replay):
    def program(mpi, window):
        if mpi.rank == 0:
            mpi.compute(4 * MS)
            window.put(1, 8)
            window.flush(1)
        else:
            mpi.blocked("MPI_Win_sync", until_ns=4 * MS + 50)

    assert exits_ns(lab, replay(2, program), "MPI_Win_sync") == [4 * MS + EMPTY_NS + 8]


def test_orders_that_a_replay_cannot_keep_are_warned_of(lab, replay):
    def program(mpi, window):
        if mpi.rank == 0:
            with window.locked(2):
                window.put(2, 8)
        for _ in range(20 * (mpi.rank == 1)):
            window.get(2, 8)
            window.flush(2)

    warnings = {each.code: each.count for each in replay(3, program).problems() if each.severity == "warning"}

    assert warnings == {"remote_spin": 19, "unordered_lock_all": 1}
