"""Point-to-point and collective wait states, on made-up programs whose waits have closed forms."""

import pytest

from support.timed import WAITS, check_waits, lasting


def waits_of(lab, ranks, program):
    run = lab.record(ranks, program)
    check_waits(run)
    return lab.rows(run, WAITS)


def test_a_call_waits_for_its_latest_sender_and_then_for_no_receiver(lab):
    def program(mpi):
        if mpi.rank == 0:
            requests = [mpi.irecv(1), mpi.irecv(2), mpi.isend(3, 8)]
            with lasting(mpi, 10, 1_000):
                mpi.wait(*requests)
        else:
            mpi.compute(100 * mpi.rank)
            mpi.send(0, 8) if mpi.rank < 3 else mpi.recv(0)

    assert waits_of(lab, 4, program) == [(0, "late_sender", 10, 190, 2)]


@pytest.mark.parametrize(
    ("call", "posted_ns", "waits"),
    [("MPI_Send", 70, [(0, "late_receiver", 10, 60, 1)]), ("MPI_Send", 100, []), ("MPI_Bsend", 70, [])],
)
def test_a_send_waits_only_for_a_receive_that_is_posted_while_it_lasts(lab, call, posted_ns, waits):
    def program(mpi):
        if mpi.rank == 0:
            with lasting(mpi, 10, 100):
                mpi.send(1, 8, call=call)
        else:
            mpi.compute(posted_ns)
            request = mpi.irecv(0)
            mpi.compute(500)
            mpi.wait(request)

    assert waits_of(lab, 2, program) == waits


@pytest.mark.parametrize(
    ("probe", "waits"), [("MPI_Probe", [(1, "late_sender", 0, 80, 0)]), ("MPI_Iprobe", [])]
)
def test_only_a_blocking_probe_waits(lab, probe, waits):
    def program(mpi):
        if mpi.rank == 0:
            mpi.compute(80)
            mpi.send(1, 8)
        else:
            mpi.blocked(probe, 90)
            mpi.recv(0)

    assert waits_of(lab, 2, program) == waits


def test_a_test_never_waits_and_a_wait_ends_with_its_call_though_the_clocks_disagree(lab):
    def program(mpi):
        if mpi.rank == 0:
            for _ in range(2):
                mpi.compute(100)
                mpi.send(1, 8)
        else:
            request = mpi.irecv(0)
            with lasting(mpi, 0, 110), mpi.call("MPI_Test"):
                request()
            with lasting(mpi, 120, 150):
                mpi.recv(0)

    assert waits_of(lab, 2, program) == [(1, "late_sender", 120, 30, 0)]


def test_a_wait_ends_where_a_region_inside_its_call_begins(lab):
    def program(mpi):
        if mpi.rank == 0:
            mpi.compute(100)
            mpi.send(1, 8)
            return
        request = mpi.irecv(0)
        with mpi.call("MPI_Wait"):
            mpi.compute(40)
            with mpi.region("callback"):
                mpi.compute(70)
            request()

    assert waits_of(lab, 2, program) == [(1, "late_sender", 0, 40, 0)]


ENTRIES_NS = [10, 40, 20, 30]


def behind_rank_1(pattern, *ranks):
    return [(rank, pattern, ENTRIES_NS[rank], 40 - ENTRIES_NS[rank], 1) for rank in ranks]


@pytest.mark.parametrize(
    ("op", "sizes", "root", "waits"),
    [
        ("barrier", [0] * 4, {}, behind_rank_1("wait_at_barrier", 0, 2, 3)),
        ("allreduce", [8] * 4, {}, behind_rank_1("wait_at_nxn", 0, 2, 3)),
        ("allreduce", [0] * 4, {}, []),
        ("bcast", [8] * 4, {"root": 3}, [(0, "late_broadcast", 10, 20, 3), (2, "late_broadcast", 20, 10, 3)]),
        ("scatterv", [0, 8, 8, 8], {"root": 1}, behind_rank_1("late_broadcast", 2, 3)),
        ("reduce", [8] * 4, {"root": 2}, behind_rank_1("early_reduce", 2)),
        ("gatherv", [8, 0, 8, 8], {"root": 0}, [(0, "early_reduce", 10, 20, 3)]),
        ("scan", [8] * 4, {}, behind_rank_1("early_scan", 2, 3)),
        ("create_handle", [0] * 4, {}, behind_rank_1("wait_at_create", 0, 2, 3)),
        ("destroy_handle", [0] * 4, {}, behind_rank_1("wait_at_create", 0, 2, 3)),
    ],
)
def test_each_collective_waits_for_the_ranks_that_it_needs(lab, op, sizes, root, waits):
    def program(mpi):
        with lasting(mpi, ENTRIES_NS[mpi.rank], 100):
            mpi.collective(op, sizes[mpi.rank], **root)

    assert waits_of(lab, 4, program) == waits


@pytest.mark.parametrize(
    ("op", "waits"),
    [("destroy_handle", []), ("allgatherv", [(0, "wait_at_nxn", 10, 20, 3), (2, "wait_at_nxn", 20, 10, 3)])],
)
def test_once_a_rank_has_left_before_the_last_came_only_senders_are_awaited(lab, op, waits):
    def program(mpi):
        with lasting(mpi, ENTRIES_NS[mpi.rank], 35 if mpi.rank == 3 else 100):
            mpi.collective(op, 0 if mpi.rank == 1 else 8)

    assert waits_of(lab, 4, program) == waits


@pytest.mark.parametrize(
    ("call", "pattern"), [("MPI_Neighbor_alltoall", "wait_at_neighbors"), ("MPI_Alltoallv", "wait_at_nxn")]
)
def test_where_pairs_are_known_a_rank_waits_for_those_that_send_to_it(lab, call, pattern):
    def program(mpi):
        with lasting(mpi, ENTRIES_NS[mpi.rank], [35, 100, 100, 35][mpi.rank], call):
            mpi.alltoallv([8 * (peer == (mpi.rank + 1) % 4) for peer in range(4)])

    assert waits_of(lab, 4, program) == [(0, pattern, 10, 20, 3), (2, pattern, 20, 20, 1)]


def test_a_nonblocking_collective_waits_in_its_completing_call_for_the_last_start(lab):
    def program(mpi):
        mpi.compute(300 * mpi.rank)
        request = mpi.icollective("allreduce", 8)
        with lasting(mpi, mpi.now_ns + 100, 500):
            mpi.wait(request)

    run = lab.record(2, program)

    calls = """SELECT own.name, w.start_ns, wait_ns, cause.name AS cause FROM stored.waits w
               JOIN stored.paths own USING (run, path)
               JOIN (FROM stored.spans JOIN stored.paths USING (run, path)) cause ON cause.span = cause_span"""
    assert lab.rows(run, calls) == [("MPI_Waitall", 100, 200, "MPI_Iallreduce")]


@pytest.mark.parametrize("is_probed", [False, True])
def test_a_late_sender_is_in_the_wrong_order_if_an_older_message_is_taken_after_it(lab, is_probed):
    def program(mpi):
        if mpi.rank > 0:
            for sent_ns in [100, 2_000] if mpi.rank == 1 else [50, 1_500]:
                mpi.now_ns = sent_ns
                mpi.send(0, 8)
            return
        if is_probed:
            mpi.blocked("MPI_Probe", 100)
        with lasting(mpi, mpi.now_ns, 100):
            mpi.recv(1)
        mpi.recv(2)
        requests = [mpi.irecv(1), mpi.irecv(2)]
        with lasting(mpi, 1_000, 2_000):
            mpi.wait(*requests)

    recording = lab.record(3, program)

    flags = "SELECT start_ns, wait_ns, wrong_order FROM late_senders WHERE {run} ORDER BY start_ns"
    assert lab.rows(recording, flags) == [(0, 100, True), (1_000, 1_000, False)]


def test_completion_is_the_time_inside_after_the_first_rank_has_left(lab):
    def program(mpi):
        for start_ns, op, size in [(0, "barrier", 0), (1_000, "alltoall", 8), (2_000, "alltoall", 0)]:
            with lasting(mpi, start_ns + 10 * mpi.rank, start_ns + 50 + 7 * mpi.rank):
                mpi.collective(op, size)

    completions = "SELECT op, rank, start_ns, completion_ns FROM completions WHERE {run} ORDER BY 3, 2"
    assert lab.rows(lab.record(3, program), completions) == [
        ("barrier", 1, 50, 7),
        ("barrier", 2, 50, 14),
        ("alltoall", 1, 1_050, 7),
        ("alltoall", 2, 1_050, 14),
    ]
