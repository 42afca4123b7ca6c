"""On the ring of these tests a hop takes 1,000 ns, and a byte 1 ns."""

import pytest

HOP_NS = 1_000
ENVELOPE = 16
LARGE = 1_000_000
SMALL = 1_000

both_solvers = pytest.mark.parametrize("solver", ["fast", "simgrid"])


def alone_ns(size, hops=1):
    return hops * HOP_NS + size + ENVELOPE


def one_message(size, to=1, sender_delay_ns=0, receiver_delay_ns=0, call="MPI_Send"):
    def program(mpi):
        if mpi.rank == 0:
            mpi.compute(sender_delay_ns)
            mpi.send(to, size, call=call)
        elif mpi.rank == to:
            mpi.compute(receiver_delay_ns)
            mpi.recv(0)

    return program


def exchange(mpi):
    mpi.wait(mpi.irecv(1 - mpi.rank), mpi.isend(1 - mpi.rank, LARGE))


@both_solvers
@pytest.mark.parametrize(("size", "hops"), [(0, 1), (LARGE, 3), (5 * 2**30, 2)])
def test_a_lone_message_costs_latency_plus_bytes_over_bandwidth(lab, solver, size, hops):
    run = lab.replay(lab.record(4, one_message(size, to=hops)), solver=solver)

    expected_ns = alone_ns(size, hops)
    assert run.manifest.elapsed_ns == expected_ns
    assert lab.times(run, hops) == {"transfer": expected_ns}
    assert lab.rows(run, "SELECT bytes, hops, end_ns, ideal_ns FROM flows WHERE {run}") == [
        (size, hops, expected_ns, expected_ns)
    ]
    assert lab.rows(run, "SELECT bytes, busy_ns FROM links WHERE {run}") == hops * [(size, size + ENVELOPE)]


@both_solvers
@pytest.mark.parametrize(("policy", "sharers"), [("SPLITDUPLEX", 1), ("SHARED", 2), ("FATPIPE", 1)])
def test_a_two_way_exchange_shares_a_link_only_if_it_is_half_duplex(lab, solver, policy, sharers):
    run = lab.replay(lab.record(2, exchange), lab.platform(sharing_policy=policy), solver=solver)

    assert run.manifest.elapsed_ns == HOP_NS + sharers * (LARGE + ENVELOPE)


def test_a_limiter_caps_what_enters_and_leaves_a_node_together(lab):
    run = lab.replay(lab.record(2, exchange), lab.platform(limiter_link="500MBps"))

    assert run.manifest.elapsed_ns == HOP_NS + 4 * (LARGE + ENVELOPE)


@both_solvers
def test_flows_share_a_link_equally_until_the_shorter_ends(lab, solver):
    def program(mpi):  # 0 -> 2 and 1 -> 3 both cross the link from 1 to 2
        if mpi.rank < 2:
            mpi.send(mpi.rank + 2, LARGE * (1 + mpi.rank) - ENVELOPE)
        else:
            mpi.recv(mpi.rank - 2)

    run = lab.replay(lab.record(4, program), solver=solver)

    assert run.manifest.elapsed_ns == 2 * HOP_NS + 3 * LARGE
    assert lab.times(run, 2) == {"transfer": 2 * HOP_NS + LARGE, "congestion": LARGE, "idle": LARGE}
    assert lab.times(run, 3) == {"transfer": 2 * HOP_NS + 2 * LARGE, "congestion": LARGE}
    assert lab.rows(run, "SELECT link, busy_ns FROM links WHERE {run} AND flows = 2") == [
        ("node-1->node-2", 3 * LARGE)
    ]


@both_solvers
@pytest.mark.parametrize("size", [SMALL, LARGE])
def test_a_late_sender_makes_the_receiver_wait(lab, solver, size):
    run = lab.replay(lab.record(2, one_message(size, sender_delay_ns=5_000_000)), solver=solver)

    assert lab.times(run, 1) == {"wait": 5_000_000, "transfer": alone_ns(size)}
    assert lab.rows(run, "SELECT send_ns, recv_ns FROM messages WHERE {run}") == [
        (5_000_000, 5_000_000 + alone_ns(size))
    ]


@both_solvers
@pytest.mark.parametrize("compute_ns", [400_000, 3_000_000])
def test_a_transfer_hides_behind_computation(lab, solver, compute_ns):
    def program(mpi):
        request = mpi.irecv(0) if mpi.rank else mpi.isend(1, LARGE)
        mpi.compute(compute_ns)
        mpi.wait(request)

    run = lab.replay(lab.record(2, program), solver=solver)

    hidden_ns = min(compute_ns, alone_ns(LARGE))
    exposed = {"transfer": alone_ns(LARGE) - hidden_ns} if hidden_ns < alone_ns(LARGE) else {}
    assert run.manifest.elapsed_ns == max(compute_ns, alone_ns(LARGE))
    assert lab.times(run, 0) == lab.times(run, 1) == {"compute": compute_ns, "hidden": hidden_ns, **exposed}


@both_solvers
def test_an_eager_message_is_there_before_its_late_receiver_and_a_rendezvous_is_not(lab, solver):
    recording = lab.record(2, one_message(SMALL, receiver_delay_ns=50_000))

    eager = lab.replay(recording, solver=solver, eager_limit=SMALL + 1)
    rendezvous = lab.replay(recording, solver=solver, eager_limit=SMALL)

    assert eager.manifest.elapsed_ns == 50_000
    assert lab.times(eager, 0) == {"idle": 50_000}
    assert rendezvous.manifest.elapsed_ns == 50_000 + alone_ns(SMALL)
    assert lab.times(rendezvous, 0) == {"wait": 50_000, "transfer": alone_ns(SMALL)}


def test_a_synchronous_send_waits_however_small_and_a_buffered_one_never_does(lab):
    synchronous = lab.replay(lab.record(2, one_message(8, receiver_delay_ns=50_000, call="MPI_Ssend")))
    buffered = lab.replay(lab.record(2, one_message(LARGE, receiver_delay_ns=50_000, call="MPI_Bsend")))

    assert lab.times(synchronous, 0) == {"wait": 50_000, "transfer": alone_ns(8)}
    assert lab.times(buffered, 0) == {"idle": 50_000 + alone_ns(LARGE)}


def test_settings_replace_the_links_and_scale_the_computation(lab):
    recording = lab.record(2, one_message(LARGE - ENVELOPE, sender_delay_ns=8_000))

    run = lab.replay(recording, bandwidth="32Gbps", latency="0.3us", compute_scale=0.25)

    assert run.manifest.elapsed_ns == 2_000 + 300 + LARGE // 4


def test_replaying_a_replay_starts_again_from_its_source(lab):
    recording = lab.record(2, one_message(0, sender_delay_ns=8_000))

    again = lab.replay(lab.replay(recording, compute_scale=0))

    assert (again.manifest.parent, again.manifest.elapsed_ns) == (recording.name, 8_000 + alone_ns(0))


def test_ranks_of_one_node_use_its_loopback(lab):
    run = lab.replay(lab.record(2, one_message(LARGE - ENVELOPE)), ranks_per_node=2)

    assert run.manifest.elapsed_ns == 100 + LARGE // 10
    assert lab.rows(run, "SELECT class FROM links WHERE {run}") == [("loopback",)]


@both_solvers
def test_the_ideal_network_leaves_only_computation_and_waiting(lab, solver):
    run = lab.replay(lab.record(2, one_message(LARGE, sender_delay_ns=7_000)), "ideal", solver=solver)

    assert run.manifest.elapsed_ns == 7_000
    assert lab.times(run, 1) == {"wait": 7_000}
