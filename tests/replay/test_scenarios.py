"""On the ring of these tests a hop takes 1,000 ns, and a byte 1 ns."""

import pytest

from tracewind.api import TracewindError

LARGE = 1_000_000 - 16
ALONE_NS = 1_001_000
MS = 1_000_000


def two_hops(mpi):
    if mpi.rank == 0:
        mpi.send(2, LARGE)
    elif mpi.rank == 2:
        mpi.recv(0)


@pytest.mark.parametrize(
    ("settings", "expected_ns"),
    [
        ({"bandwidth_scale": 4}, 2_000 + 250_000),
        ({"latency_scale": 0}, 1_000_000),
        ({"bandwidth": "2GBps", "bandwidth_scale": 0.25, "latency_scale": 3}, 6_000 + 2_000_000),
        ({"extra_latency": "5us"}, 7_000 + 1_000_000),
    ],
)
def test_network_keys_give_their_closed_forms(lab, settings, expected_ns):
    assert lab.replay(lab.record(3, two_hops), **settings).manifest.elapsed_ns == expected_ns


@pytest.mark.parametrize(("delivery", "ends_ms"), [("concurrent", [3, 3, 3, 1]), ("in_order", [2, 3, 2, 1])])
def test_in_order_delivery_queues_only_the_messages_from_one_rank_to_one_other(lab, delivery, ends_ms):
    messages = [(0, 2), (0, 2), (1, 2), (2, 0)]  # the last has its links to itself, and the others share one

    def program(mpi):
        receives = [mpi.irecv(sender) for sender, receiver in messages if receiver == mpi.rank]
        mpi.wait(*receives, *(mpi.isend(to, LARGE) for sender, to in messages if sender == mpi.rank))

    run = lab.replay(lab.record(3, program), delivery=delivery, latency=0)

    ends = lab.rows(run, "SELECT end_ns FROM flows WHERE {run} ORDER BY sender, message")
    assert ends == [(end_ms * MS,) for end_ms in ends_ms]


@pytest.mark.parametrize(("eager_limit", "ends_ms"), [("1MB", [1, 2]), ("1kB", [2, 2])])
def test_opposed_messages_take_turns_on_a_half_duplex_link_if_they_are_eager(lab, eager_limit, ends_ms):
    run = lab.record(2, lambda mpi: mpi.wait(mpi.irecv(1 - mpi.rank), mpi.isend(1 - mpi.rank, LARGE)))

    replay = lab.replay(
        run, lab.platform(sharing_policy="SHARED"), delivery="in_turns", eager_limit=eager_limit, latency=0
    )

    ends = lab.rows(replay, "SELECT end_ns FROM flows WHERE {run} ORDER BY end_ns")
    assert ends == [(end_ms * MS,) for end_ms in ends_ms]


def overlapped(size, *, polls=False):
    def program(mpi):
        request = mpi.isend(1, size) if mpi.rank == 0 else mpi.irecv(0)
        mpi.compute(2 * MS)
        if polls:
            mpi.blocked("MPI_Test", until_ns=mpi.now_ns)
        mpi.compute((3 + mpi.rank) * MS)
        mpi.wait(request)

    return program


@pytest.mark.parametrize(
    ("program", "progress", "expected_ns"),
    [
        (overlapped(LARGE), "async", 6 * MS),
        (overlapped(LARGE), "in_mpi", 6 * MS + ALONE_NS),
        (overlapped(LARGE, polls=True), "in_mpi", 6 * MS),
        (overlapped(1_000), "in_mpi", 6 * MS),
    ],
)
def test_a_rendezvous_waits_for_both_ranks_to_call_mpi_unless_progress_is_async(
    lab, program, progress, expected_ns
):
    assert lab.replay(lab.record(2, program), progress=progress).manifest.elapsed_ns == expected_ns


def test_waiting_for_a_partner_to_call_mpi_is_waiting(lab):
    run = lab.replay(lab.record(2, overlapped(LARGE)), progress="in_mpi")

    assert lab.times(run, 0) == {"compute": 5 * MS, "wait": MS, "transfer": ALONE_NS}


@pytest.mark.parametrize(("progress", "steps_left"), [("async", 0), ("in_mpi", 2)])
def test_a_nonblocking_collective_stalls_after_its_first_step(lab, progress, steps_left):
    def program(mpi):
        request = mpi.icollective("allreduce", 84)
        mpi.compute(MS)
        mpi.wait(request)

    run = lab.replay(lab.record(8, program), lab.platform("FAT_TREE", "1;8;1;1"), progress=progress)

    assert run.manifest.elapsed_ns == MS + steps_left * 2_100


def stepping(mpi):
    """Step s computes for s + 1 ms in `solve`, and for 1 ms in `smooth`. Then rank 0 sends to rank 1."""
    mpi.compute(50 * MS)
    for step in range(5):
        with mpi.region("solve"):
            mpi.compute((step + 1) * MS)
        with mpi.region("smooth"):
            mpi.compute(MS)
        mpi.recv(0) if mpi.rank else mpi.send(1, LARGE)


@pytest.fixture(scope="module")
def steps(module_lab):
    return module_lab.record(2, stepping)


@pytest.mark.parametrize(
    ("settings", "compute_ms"),
    [
        ({"phase_scale.solve": 2, "phase_scale.smooth": 0}, [80, 80]),
        ({"rank_scale.1": 3, "compute_scale": 0.5}, [35, 105]),
        ({"recorded_speed": "2Gf"}, [140, 140]),
        ({"step_phase": "solve", "steps": "1:3"}, [7, 7]),
        ({"step_phase": "solve", "steps": "4:"}, [6, 6]),
    ],
)
def test_computation_is_scaled_and_cut_as_asked(module_lab, steps, settings, compute_ms):
    run = module_lab.replay(steps, **settings)

    assert [module_lab.times(run, rank)["compute"] / MS for rank in (0, 1)] == compute_ms


def test_chosen_steps_hold_their_own_messages_and_spans_only(module_lab, steps):
    run = module_lab.replay(steps, step_phase="solve", steps="1:3")

    assert run.manifest.elapsed_ns == 7 * MS + 2 * ALONE_NS
    assert module_lab.value(run, "SELECT count(*) FROM messages WHERE {run}") == 2
    assert module_lab.value(run, "SELECT count(*) FROM spans WHERE {run} AND name = 'solve'") == 4


def test_steps_are_refused_by_a_phase_that_some_ranks_enter_more_often(lab):
    def program(mpi):
        for _ in range(6):
            for _ in range(1 + mpi.rank):
                with mpi.region("sweep"):
                    mpi.compute(MS)
            mpi.collective("barrier")

    with pytest.raises(TracewindError, match="Rank 0 enters the phase 'sweep' 6 times and rank 1 12 times"):
        lab.replay(lab.record(2, program), step_phase="sweep", steps="4:6")


def test_a_message_that_crosses_the_edge_of_the_steps_is_left_out(lab):
    def program(mpi):
        for step in range(4):
            with mpi.region("step"):
                mpi.compute(MS)
                if mpi.rank == 0 and step < 3:
                    mpi.send(1, 8)
                if mpi.rank == 1 and step > 0:
                    mpi.recv(0)
                mpi.collective("barrier")

    run = lab.replay(lab.record(2, program), step_phase="step", steps="1:3")

    assert [
        lab.value(run, f"SELECT count(*) FROM {view} WHERE {{run}}") for view in ("messages", "collectives")
    ] == [1, 4]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"phase_scale.solv": 2}, "Did you mean 'solve'"),
        ({"phase_scale.MPI_Send": 2}, "computes nothing in a phase 'MPI_Send'"),
        ({"phase_scale": 2}, "Did you mean 'phase_scale.PHASE'"),
        ({"rank_scale.2": 2}, "no rank 2"),
        ({"rank_scale.x": 2}, "whole number"),
        ({"steps": "1:3"}, r"needs a step_phase.*'solve' \(5 times\)"),
        ({"step_phase": "solve", "steps": "2:9"}, "within 0:5"),
        ({"step_phase": "solve", "steps": "3:3"}, "not a range"),
        ({"step_phase": "slove"}, "Did you mean 'solve'"),
        ({"bandwidth_scale": 0}, "nothing could be sent"),
        ({"recorded_speed": "2"}, "no unit"),
    ],
)
def test_a_setting_that_cannot_apply_is_refused(module_lab, steps, settings, message):
    with pytest.raises(TracewindError, match=message):
        module_lab.replay(steps, **settings)
