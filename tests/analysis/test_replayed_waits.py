"""On the ring of these tests a hop takes 1,000 ns, and a byte 1 ns."""

import pytest

from support.one_sided import Window

LATE_NS = 5_000_000
LARGE = 1_000_000
WAITS = "SELECT rank, pattern, cause_rank, start_ns, wait_ns FROM waits WHERE {run} ORDER BY rank, start_ns"


def after_delay_of(late_rank, action):
    def program(mpi):
        mpi.compute(LATE_NS * (mpi.rank == late_rank))
        action(mpi)

    return program


def one_message(mpi):
    mpi.send(1, LARGE) if mpi.rank == 0 else mpi.recv(0)


@pytest.mark.parametrize(("late", "pattern"), [(0, "late_sender"), (1, "late_receiver")])
def test_a_message_makes_the_early_side_wait(lab, late, pattern):
    run = lab.replay(lab.record(2, after_delay_of(late, one_message)))

    assert lab.rows(run, WAITS) == [(1 - late, pattern, late, 0, LATE_NS)]


def test_a_call_waits_first_for_its_senders_and_then_for_its_receivers(lab):
    def program(mpi):
        mpi.compute(mpi.rank * LATE_NS)
        if mpi.rank == 0:
            mpi.wait(mpi.isend(2, LARGE), mpi.irecv(1))
        else:
            mpi.send(0, 8) if mpi.rank == 1 else mpi.recv(0)

    run = lab.replay(lab.record(3, program))

    assert lab.rows(run, WAITS) == [
        (0, "late_sender", 1, 0, LATE_NS),
        (0, "late_receiver", 2, LATE_NS, LATE_NS),
    ]


@pytest.mark.parametrize(
    ("op", "size", "late", "waiting", "pattern"),
    [
        ("barrier", 0, 2, [0, 1, 3], "wait_at_barrier"),
        ("allreduce", 8, 2, [0, 1, 3], "wait_at_nxn"),
        ("bcast", 8, 0, [1, 2, 3], "late_broadcast"),
        ("reduce", 8, 1, [0], "early_reduce"),
        ("scan", 8, 0, [1, 2, 3], "early_scan"),
        ("scan", 8, 3, [0, 1, 2], "wait_in_collective"),
        ("scatterv", LARGE, 3, [0], "wait_in_collective"),
    ],
)
def test_a_collective_waits_for_its_late_rank(lab, op, size, late, waiting, pattern):
    run = lab.replay(lab.record(4, after_delay_of(late, lambda mpi: mpi.collective(op, size, 0))), "ideal")

    assert lab.rows(run, WAITS) == [(rank, pattern, late, 0, LATE_NS) for rank in waiting]


def test_smpis_own_algorithm_names_the_late_rank_too(lab):
    program = after_delay_of(2, lambda mpi: mpi.collective("allreduce", 8))

    run = lab.replay(lab.record(4, program), allreduce="smpi:rdb")

    assert lab.rows(run, WAITS) == [(rank, "wait_at_nxn", 2, 0, LATE_NS) for rank in (0, 1, 3)]


def test_a_rank_that_computes_keeps_its_partner_waiting_for_progress(lab):
    def program(mpi):
        request = mpi.isend(1, LARGE) if mpi.rank == 0 else mpi.irecv(0)
        mpi.compute(LATE_NS * mpi.rank)
        mpi.wait(request)

    run = lab.replay(lab.record(2, program), progress="in_mpi")

    assert lab.rows(run, WAITS) == [(0, "wait_for_progress", 1, 0, LATE_NS)]


def test_a_lock_waits_for_its_holder(lab):
    def program(mpi):
        mpi.compute(mpi.rank * 10)
        with Window(mpi).locked(0, granted_ns=mpi.rank * LATE_NS):
            mpi.compute(LATE_NS)

    run = lab.replay(lab.record(2, program), "ideal")

    assert lab.rows(run, WAITS) == [(1, "lock_contention", 0, 10, LATE_NS - 10)]


@pytest.mark.parametrize(("late", "pattern"), [(0, "early_wait"), (1, "late_post")])
def test_an_exposure_makes_the_early_side_wait(lab, late, pattern):
    def expose(mpi):
        window = Window(mpi)
        if mpi.rank == 0:
            window.sync_with("MPI_Win_start", [1])
            window.put(1, 8)
            window.sync_with("MPI_Win_complete", [1])
        else:
            window.sync_with("MPI_Win_post", [0])
            window.sync_with("MPI_Win_wait", [0])

    run = lab.replay(lab.record(2, after_delay_of(late, expose)), "ideal")

    assert lab.rows(run, WAITS) == [(1 - late, pattern, late, 0, LATE_NS)]


def test_a_fence_waits_for_the_last_rank(lab):
    run = lab.replay(lab.record(2, after_delay_of(1, lambda mpi: Window(mpi).fence())), "ideal")

    assert lab.rows(run, WAITS) == [(0, "wait_at_fence", 1, 0, LATE_NS)]
