import dataclasses

import pyarrow as pa
import pytest

from support.files import REFERENCE_TRACES
from tracewind.store.writer import write_table

PROFILE = "SELECT name, calls, inclusive_ns, exclusive_ns FROM profile WHERE {run} AND rank = 0"


def recursive(rank):
    def solve(depth):
        with rank.region("solve"):
            rank.compute(1)
            if depth:
                with rank.region("split"):
                    rank.compute(100)
                    solve(depth - 1)

    solve(2)
    with rank.region("output"):
        solve(0)
        rank.blocked("MPI_Barrier", rank.now_ns + 10_000)


def profile_of(lab, run):
    return {name: tuple(figures) for name, *figures in lab.rows(run, PROFILE)}


def test_recursion_counts_each_moment_once(lab):
    assert profile_of(lab, lab.record(1, recursive)) == {
        "MPI_Init": (1, 0, 0),
        "solve": (4, 204, 4),
        "split": (2, 202, 200),
        "output": (1, 10_001, 0),
        "MPI_Barrier": (1, 10_000, 10_000),
        "MPI_Finalize": (1, 0, 0),
    }


def test_the_cpu_clock_gives_cpu_time_and_none_to_communication(lab):
    def program(rank):
        with rank.region("step"):
            rank.compute(1_000)
            with rank.call("MPI_Send"):
                rank.events.mpi_send(rank.now_ns, 0, rank.archive.comm(None), 0, 8)
                rank.compute(50_000)
        rank.recv(0, 8)

    run = lab.record(1, program)
    spans = run.table("spans").to_pylist()
    halved = [
        span | {"cpu_start_ns": span["start_ns"] // 2, "cpu_end_ns": span["end_ns"] // 2} for span in spans
    ]
    write_table(run.directory, "spans", pa.Table.from_pylist(halved))
    dataclasses.replace(run.manifest, clock="cpu").write(run.directory)

    profile = profile_of(lab, run)

    assert (profile["step"], profile["MPI_Send"]) == ((1, 500, 500), (1, None, None))


def test_a_real_profile_adds_up_to_its_outermost_spans(lab):
    run = lab.convert(REFERENCE_TRACES / "halo")
    whole = (
        "SELECT location, sum(end_ns - start_ns) FROM spans WHERE {run} AND depth = 0 GROUP BY 1 ORDER BY 1"
    )
    own = "SELECT location, sum(exclusive_ns) FROM profile WHERE {run} GROUP BY 1 ORDER BY 1"
    main = "SELECT location, inclusive_ns FROM profile WHERE {run} AND name = 'main' ORDER BY 1"

    assert lab.rows(run, own) == lab.rows(run, main) == lab.rows(run, whole) != []


def sends_and_broadcast(rank):
    for size in (0, 1, 1_023, 1_024, 2_047, 1_000_000):
        rank.send(1, size) if rank.rank == 0 else rank.recv(0, size)
    rank.collective("bcast", 500, root=1)


def test_traffic_has_the_collectives_flows_only_in_a_replay(lab):
    run = lab.record(2, sends_and_broadcast)
    sql = "SELECT * EXCLUDE run FROM traffic WHERE {run} ORDER BY sender"

    assert lab.rows(run, sql) == [(0, 1, 6, 1_004_095, 6, 1_004_095)]
    assert lab.rows(lab.replay(run), sql) == [(0, 1, 6, 1_004_095, 6, 1_004_095), (1, 0, 1, 500, 0, 0)]


def test_one_sided_data_goes_the_same_way_in_a_recording_and_its_replay(lab):
    run = lab.convert(REFERENCE_TRACES / "rma")
    sql = "SELECT sender, receiver, bytes FROM traffic WHERE {run} AND bytes > 0 AND sender != receiver ORDER BY ALL"

    assert lab.rows(run, sql) == lab.rows(lab.replay(run), sql) != []


def test_message_sizes_fall_in_bins_that_double(lab):
    sql = "SELECT * EXCLUDE run FROM message_sizes WHERE {run} ORDER BY min_bytes"

    assert lab.rows(lab.record(2, sends_and_broadcast), sql) == [
        (0, 0, 1, 0),
        (1, 1, 1, 1),
        (512, 1_023, 1, 1_023),
        (1_024, 2_047, 2, 3_071),
        (524_288, 1_048_575, 1, 1_000_000),
    ]


def test_a_link_is_loaded_only_while_the_flow_drains(lab):
    def program(rank):
        if rank.rank == 0:
            rank.compute(20_000)
            rank.send(1, 29_984)  # with its envelope, 30 us at a byte a nanosecond
            rank.compute(80_000)
        else:
            rank.recv(0, 29_984)

    replay = lab.replay(lab.record(2, program), latency="10us")
    load = lab.rows(replay, "SELECT start_ns, end_ns, utilization FROM link_load WHERE {run} ORDER BY 1")

    assert [row[:2] for row in load] == [(start, start + 1_000) for start in range(30_000, 60_000, 1_000)]
    assert [row[2] for row in load] == pytest.approx([1] * 30, rel=0.002)


@pytest.mark.parametrize("platform", ["dragonfly", "ideal"])
def test_a_links_bins_add_up_to_its_bytes(lab, platform):
    replay = lab.replay(lab.convert(REFERENCE_TRACES / "collectives"), platform, ranks_per_node=1)

    binned = lab.rows(replay, "SELECT link, sum(bytes) FROM link_load WHERE {run} GROUP BY 1 ORDER BY 1")

    assert binned == lab.rows(replay, "SELECT link, bytes FROM links WHERE {run} ORDER BY 1") != []


def test_a_call_site_is_the_function_around_the_call_with_its_line(lab):
    run = lab.convert(REFERENCE_TRACES / "halo")

    assert (
        lab.value(run, "SELECT call_site FROM paths WHERE {run} AND name = 'MPI_Isend'")
        == "exchange (halo.c:7)"
    )
