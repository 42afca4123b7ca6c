"""On the ring of these tests a hop takes 1,000 ns, and a byte 1 ns."""

import pytest

from support.charm import record_charm
from support.programs import MACHINES, random_program
from tracewind.api import TracewindError

HOP_NS, ENVELOPE, HEADER, FLUSH_NS = 1_000, 16, 8, 10_000
SIZE = 92
ITEM = SIZE + HEADER
SEND_NS, RECEIVE_NS = 2_000, 1_500
OVERHEADS = {"smpi/os": "0:2e-6:0", "smpi/ois": "0:2e-6:0", "smpi/or": "0:1.5e-6:0"}
FLOWS = "SELECT sender, receiver, bytes, start_ns FROM flows WHERE {run} ORDER BY start_ns, flow"


def stream(count, to=1, size=SIZE, **how):
    def program(mpi):
        for _ in range(count):
            if mpi.rank == 0:
                mpi.send(to, size, **how)
            elif mpi.rank == to:
                mpi.recv(0)

    return program


def all_to_all(mpi):
    others = [rank for rank in range(mpi.size) if rank != mpi.rank]
    mpi.wait(*[mpi.irecv(rank) for rank in others], *[mpi.isend(rank, SIZE) for rank in others])


@pytest.mark.parametrize("solver", ["fast", "simgrid"])
def test_a_buffer_leaves_when_it_is_full_or_at_its_deadline(lab, solver):
    run = lab.replay(lab.record(2, stream(13)), aggregation_buffer=10 * ITEM, solver=solver)

    assert lab.rows(run, FLOWS) == [(0, 1, 10 * ITEM, 0), (0, 1, 3 * ITEM, FLUSH_NS)]
    assert run.manifest.elapsed_ns == FLUSH_NS + HOP_NS + 3 * ITEM + ENVELOPE
    assert lab.rows(run, "SELECT messages, bytes FROM traffic WHERE {run}") == [(13, 13 * SIZE)]
    assert {each.code: each.count for each in run.problems()} == {"aggregation": 13, "no_message_overhead": 1}


def test_a_buffer_pays_the_overheads_once_for_all_its_items(lab):
    recording, platform = lab.record(2, stream(100)), lab.platform(config=OVERHEADS)

    plain = lab.replay(recording, platform)
    run = lab.replay(recording, platform, aggregation_buffer=10 * ITEM)

    assert plain.manifest.elapsed_ns == 100 * SEND_NS + HOP_NS + SIZE + ENVELOPE + RECEIVE_NS
    assert run.manifest.elapsed_ns == 10 * SEND_NS + HOP_NS + 10 * ITEM + ENVELOPE + RECEIVE_NS
    assert lab.times(run, 0)["overhead"] == 10 * SEND_NS


def test_buffers_of_one_item_gain_nothing(lab):
    recording, platform = lab.record(2, stream(20)), lab.platform(config=OVERHEADS)

    run = lab.replay(recording, platform, aggregation_buffer=SIZE, aggregation_header=0)

    assert run.table("spans") == lab.replay(recording, platform).table("spans")


def test_an_item_crosses_the_mesh_one_dimension_at_a_time(lab):
    settings = {"aggregation_buffer": "1kB", "aggregation_mesh": "2x2", "aggregation_flush": "3us"}

    run = lab.replay(lab.record(4, stream(1, to=3)), lab.platform(config=OVERHEADS), **settings)

    first_ns, second_ns = (hops * HOP_NS + ITEM + ENVELOPE for hops in (1, 2))
    leg_ns = SEND_NS + 3_000 + RECEIVE_NS
    assert lab.rows(run, FLOWS) == [
        (0, 1, ITEM, SEND_NS + 3_000),
        (1, 3, ITEM, leg_ns + first_ns + SEND_NS + 3_000),
    ]
    assert run.manifest.elapsed_ns == 2 * leg_ns + first_ns + second_ns
    assert lab.times(run, 3) == {
        "wait": SEND_NS,
        "transfer": first_ns + second_ns,
        "overhead": 2 * leg_ns - SEND_NS,
    }


@pytest.mark.parametrize(
    ("mesh", "sides"), [("1d", [12]), ("2d", [4, 3]), ("3d", [3, 2, 2]), ("2x6", [2, 6])]
)
def test_a_rank_sends_only_to_its_peers_and_an_item_takes_a_hop_for_each_coordinate(lab, mesh, sides):
    run = lab.replay(lab.record(12, all_to_all), "ideal", aggregation_buffer="4kB", aggregation_mesh=mesh)

    sql = "SELECT count(DISTINCT receiver), sum(bytes) FROM flows WHERE {run} GROUP BY sender"
    hops = sum(12 * (side - 1) // side for side in sides)
    assert lab.rows(run, sql) == 12 * [(sum(sides) - len(sides), hops * ITEM)]
    assert run.manifest.elapsed_ns == pytest.approx(len(sides) * FLUSH_NS, abs=FLUSH_NS)


def test_a_ping_pong_waits_out_every_deadline_and_does_not_deadlock(lab):
    def program(mpi):
        for turn in range(10):
            if turn % 2 == mpi.rank:
                mpi.send(1 - mpi.rank, SIZE)
            else:
                mpi.recv(1 - mpi.rank)

    run = lab.replay(lab.record(2, program), aggregation_buffer="16KiB")

    assert run.manifest.elapsed_ns == 10 * (FLUSH_NS + HOP_NS + ITEM + ENVELOPE)


def test_large_and_synchronous_messages_go_alone(lab):
    def program(mpi):
        for part in (stream(1, size=5_000), stream(1, call="MPI_Ssend"), stream(1)):
            part(mpi)

    run = lab.replay(lab.record(2, program), aggregation_buffer="1kB")

    assert [size for _, _, size, _ in lab.rows(run, FLOWS)] == [5_000, SIZE, ITEM]


def test_messages_between_chares_share_buffers_and_their_overheads(lab):
    def program(job):
        first, second = job.array("Block", [0, 1])
        with first.entry("give") as work:
            messages = [work.send(SIZE) for _ in range(20)]
        for message in messages:
            with second.entry("take", [message]):
                pass

    recording, platform = record_charm(lab, 2, program), lab.platform(config=OVERHEADS)

    plain = lab.replay(recording, platform)
    run = lab.replay(recording, platform, aggregation_buffer=10 * ITEM)

    assert lab.rows(run, FLOWS) == [(0, 1, 10 * ITEM, each * SEND_NS) for each in (1, 2)]
    assert plain.manifest.elapsed_ns == 20 * SEND_NS + HOP_NS + SIZE + ENVELOPE + RECEIVE_NS
    assert run.manifest.elapsed_ns == 2 * SEND_NS + HOP_NS + 10 * ITEM + ENVELOPE + RECEIVE_NS


@pytest.mark.parametrize("seed", range(4))
def test_any_program_ends_and_its_breakdown_adds_up(lab, seed):
    platform = lab.platform(*MACHINES[seed % 3], config=OVERHEADS)
    settings = {"aggregation_buffer": ["300kB", "20kB"][seed % 2], "aggregation_mesh": f"{seed + 1}d"}
    settings |= {"aggregation_flush": f"{7 * seed}us", "progress": ["in_mpi", "async"][seed // 2]}

    run = lab.replay(lab.record(12, random_program(seed, 12)), platform, **settings)

    sql = """SELECT sum(compute_ns + wait_ns + transfer_ns + congestion_ns + overhead_ns + idle_ns),
                    min(least(*COLUMNS('_ns$'))) >= 0
             FROM breakdown WHERE {run} GROUP BY rank"""
    assert lab.rows(run, sql) == 12 * [(run.manifest.elapsed_ns, True)]


@pytest.mark.parametrize(
    ("program", "settings", "complaint"),
    [
        (stream(1), {"aggregation_mesh": "2d"}, "aggregation_mesh applies only with aggregation_buffer"),
        (stream(1), {"aggregation_buffer": 99}, "No message fits a buffer of 99 B"),
        (stream(1), {"aggregation_buffer": "1kB", "eager_limit": 50}, "below the eager limit"),
        (
            stream(1),
            {"aggregation_buffer": "1kB", "aggregation_mesh": "2x2"},
            "has 4 places, and the replay has 2",
        ),
        (stream(1), {"aggregation_buffer": "1kB", "aggregation_mesh": "0d"}, "is not a mesh"),
        (stream(0), {"aggregation_buffer": "1kB"}, "sends no point-to-point message"),
        (
            lambda mpi: (mpi.send(mpi.rank, 1), mpi.recv(mpi.rank)),
            {"aggregation_buffer": "1kB"},
            "never leave",
        ),
    ],
)
def test_settings_that_cannot_apply_are_refused(lab, program, settings, complaint):
    with pytest.raises(TracewindError, match=complaint):
        lab.replay(lab.record(2, program), **settings)
