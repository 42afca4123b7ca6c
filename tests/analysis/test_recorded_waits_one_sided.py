"""One-sided wait states, on made-up programs whose waits have closed forms."""

import pytest
from otf2.enums import LockType

from support.one_sided import EVERY_RANK, Window
from support.timed import WAITS, check_waits, lasting

PARTS = "SELECT rank, part, start_ns, part_ns FROM wait_parts WHERE {run} ORDER BY rank"


def recorded(lab, ranks, program):
    run = lab.record(ranks, lambda mpi: program(mpi, Window(mpi)))
    check_waits(run)
    return run


def test_a_fence_waits_for_the_last_rank_and_is_early_until_the_last_access_to_it(lab):
    def program(mpi, window):
        window.fence()
        if mpi.rank == 2:
            with lasting(mpi, 50, 60):
                window.put(0, 8)
        with lasting(mpi, [10, 20, 100][mpi.rank], 200):
            window.fence()

    run = recorded(lab, 3, program)

    assert lab.rows(run, WAITS) == [(0, "wait_at_fence", 10, 90, 2), (1, "wait_at_fence", 20, 80, 2)]
    assert lab.rows(run, PARTS) == [(0, "early_fence", 10, 50)]


def test_a_fence_that_does_not_synchronise_has_no_wait(lab):
    def program(mpi, window):
        with lasting(mpi, 100 * mpi.rank, 100 * mpi.rank + 50):
            window.fence()

    assert lab.rows(recorded(lab, 2, program), WAITS) == []


@pytest.mark.parametrize(("posted_ns", "call_ns"), [(70, 0), (170, 100), (270, 200)])
def test_a_late_post_holds_up_the_call_in_which_it_falls(lab, posted_ns, call_ns):
    def program(mpi, window):
        if mpi.rank == 0:
            with lasting(mpi, 0, 90):
                window.sync_with("MPI_Win_start", [1, 2])
            with lasting(mpi, 100, 190):
                window.put(2, 8)
            with lasting(mpi, 200, 290):
                window.sync_with("MPI_Win_complete", [1, 2])
        else:
            mpi.compute(posted_ns if mpi.rank == 2 else 5)
            window.sync_with("MPI_Win_post", [0])
            mpi.now_ns = 300
            window.sync_with("MPI_Win_wait", [0])

    assert lab.rows(recorded(lab, 3, program), WAITS) == [(0, "late_post", call_ns, 70, 2)]


def test_a_target_waits_for_the_last_complete_which_is_late_from_the_last_access_on(lab):
    def program(mpi, window):
        for start_ns in (0, 1_000):
            mpi.now_ns = start_ns
            if mpi.rank == 0:
                window.sync_with("MPI_Win_post", [1, 2])
                with lasting(mpi, start_ns + 10, start_ns + 500):
                    window.sync_with("MPI_Win_wait", [1, 2])
                continue
            window.sync_with("MPI_Win_start", [0])
            if start_ns == 0:
                with lasting(mpi, 20, 90 // mpi.rank):
                    window.put(0, 8)
            mpi.now_ns = start_ns + 100 * mpi.rank
            window.sync_with("MPI_Win_complete", [0])

    run = recorded(lab, 3, program)

    assert lab.rows(run, WAITS) == [(0, "early_wait", 10, 190, 2), (0, "early_wait", 1_010, 190, 2)]
    assert sorted(lab.rows(run, PARTS)) == [(0, "late_complete", 90, 110), (0, "late_complete", 1_010, 190)]


SHARED, EXCLUSIVE = (0, LockType.SHARED), (0, LockType.EXCLUSIVE)
ALL, ELSEWHERE = (EVERY_RANK, LockType.SHARED), (2, LockType.EXCLUSIVE)


@pytest.mark.parametrize("blocks_in", ["lock", "flush"])
@pytest.mark.parametrize(
    ("held", "wanted", "conflict"),
    [
        (EXCLUSIVE, EXCLUSIVE, True),
        (EXCLUSIVE, SHARED, True),
        (SHARED, EXCLUSIVE, True),
        (ALL, EXCLUSIVE, True),
        (EXCLUSIVE, ALL, True),
        (SHARED, SHARED, False),
        (ELSEWHERE, EXCLUSIVE, False),
    ],
)
def test_a_lock_waits_for_the_unlock_of_a_holder_that_it_conflicts_with(
    lab, held, wanted, conflict, blocks_in
):
    def program(mpi, window):
        if mpi.rank == 1:
            with window.locked(*held):
                window.put(2 if held == ELSEWHERE else 0, 8)
                mpi.compute(100)
        elif mpi.rank == 2:
            mpi.compute(30)
            with window.locked(*wanted, granted_ns=110 if blocks_in == "lock" else 0):
                window.get(0, 8)
                with lasting(mpi, mpi.now_ns, 120):
                    window.flush(0)
        else:
            mpi.compute(1_000)

    assert lab.rows(recorded(lab, 3, program), WAITS) == [(2, "lock_contention", 30, 70, 1)] * conflict


def test_a_holder_does_not_wait_for_a_rival_that_is_blocked_in_its_own_unlock(lab):
    def program(mpi, window):
        if mpi.rank == 0:
            mpi.compute(1_000)
            return
        unlock_ns = (100, 110) if mpi.rank == 1 else (50, 130)
        lock = window.locked(0)
        lock.__enter__()
        if mpi.rank == 1:
            window.get(0, 8)
            with lasting(mpi, 10, 90):
                window.flush(0)
        with lasting(mpi, *unlock_ns):
            lock.__exit__(None, None, None)

    assert lab.rows(recorded(lab, 3, program), WAITS) == [(2, "lock_contention", 50, 50, 1)]


@pytest.mark.parametrize("is_ever_unaided", [False, True])
def test_a_flush_waits_for_its_target_to_call_mpi_unless_the_trace_shows_it_need_not(lab, is_ever_unaided):
    def program(mpi, window):
        if mpi.rank == 0:
            mpi.now_ns = 500
            mpi.blocked("MPI_Wait", 600)
            return
        with window.locked(0, LockType.SHARED):
            if is_ever_unaided:
                window.get(0, 8)
                with lasting(mpi, 10, 20):
                    window.flush(0)
            window.put(0, 8)
            with lasting(mpi, 100, 510):
                window.flush(0)

    waits = [] if is_ever_unaided else [(1, "wait_for_progress", 100, 400, 0)]
    assert lab.rows(recorded(lab, 2, program), WAITS) == waits
