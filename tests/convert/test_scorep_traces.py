"""Real Score-P traces. The expected values are the ground truths of datasets/traces/README.md."""

import functools

import otf2
import pytest

from support.files import REFERENCE_TRACES


@pytest.fixture(scope="module")
def converted(module_lab):
    return functools.cache(lambda name: module_lab.convert(REFERENCE_TRACES / name))


@pytest.mark.parametrize(
    ("name", "ranks", "events", "messages", "size_bytes"),
    [
        ("pingpong", 2, 516, 80, 22_302_880),
        ("halo", 8, 3_680, 320, 983_040),
        ("sendrecv_ring", 4, 328, 64, 10_505_824),
        ("wildcard_polling", 4, 491, 24, 4_800),
        ("send_modes", 2, 280, 14, 6_900),
        ("communicators", 6, 1_188, 12, 3_600),
        ("datatypes", 2, 77, 5, 1_560),
        ("intercomm", 5, 362, 2, 1_000),
        ("matched_probe", 4, 170, 6, 1_200),
        ("pingpong_metrics", 2, 852, 80, 22_302_880),
        ("lammps_melt", 8, 42_600, 4_224, 31_959_632),
    ],
)
def test_every_message_is_found_matched_and_replayed(
    module_lab, converted, name, ranks, events, messages, size_bytes
):
    run = converted(name)
    replayed = module_lab.replay(run, "dragonfly")

    assert module_lab.rows(run, "SELECT ranks, events, complete FROM runs WHERE {run}") == [
        (ranks, events, True)
    ]
    matched = "SELECT count(recv_ns), sum(bytes) FROM messages WHERE {run}"
    assert module_lab.rows(run, matched) == module_lab.rows(replayed, matched) == [(messages, size_bytes)]
    carried = "SELECT count(*), sum(bytes) FROM flows WHERE {run} AND message IS NOT NULL"
    assert module_lab.rows(replayed, carried) == [(messages, size_bytes)]


def test_lammps_has_its_collectives_and_no_set_up_among_them(module_lab, converted):
    counts = "SELECT op, count(*) // 8 FROM collectives WHERE {run} GROUP BY op"

    assert dict(module_lab.rows(converted("lammps_melt"), counts)) == {
        "allreduce": 85, "bcast": 64, "barrier": 5, "reduce": 3, "scan": 1,
    }  # fmt: skip


@pytest.mark.parametrize("phase", ["plain", "in_place"])
def test_collective_sizes_are_buffers_and_not_score_ps_totals(module_lab, converted, phase):
    sql = f"""SELECT op, list(bytes ORDER BY rank) FROM collectives
              WHERE {{run}} AND phase = '{phase}' GROUP BY op"""

    sizes = dict(module_lab.rows(converted("collectives"), sql))

    regular = "reduce allreduce gather scatter allgather alltoall reduce_scatter_block scan exscan"
    assert [sizes[op] for op in regular.split()] == 9 * [4 * [100]]
    assert sizes["allgatherv"] == sizes["reduce_scatter"] == [100, 200, 300, 400]
    # In place, the root's own block goes nowhere, and Score-P does not count it.
    assert sizes["gatherv"] == sizes["scatterv"] == [100, 200 if phase == "plain" else 0, 300, 400]


def test_sizes_between_pairs_are_estimated_to_fit_the_totals_and_that_is_said(module_lab, converted):
    run = module_lab.replay(converted("collectives"))
    sql = """SELECT sum(bytes) FROM flows JOIN paths USING (run, path)
             WHERE {run} AND name = 'MPI_Alltoallv' AND flows.phase = 'plain'"""

    true_bytes = sum((i + 1) * 400 + j * 40 for i in range(4) for j in range(4) if i != j)
    assert module_lab.value(run, sql) == pytest.approx(true_bytes, rel=0.01)
    assert "estimated_sizes" in [problem.code for problem in run.problems()]


@pytest.mark.parametrize(
    ("name", "waits_ms"),
    [
        ("late_sender", [0, 200.8]),
        ("late_receiver", [201.1, 0]),
        ("wait_allreduce", [300.4, 196.6, 99.8, 0]),
        ("late_broadcast", [201.1, 200.9, 0, 200.9]),
    ],
)
def test_planted_waits_are_found_on_their_ranks(module_lab, converted, name, waits_ms):
    sql = """SELECT sum(wait_ns) / 1e6 FROM stored.breakdown JOIN paths USING (run, path)
             WHERE {run} AND name != 'MPI_Barrier' GROUP BY location ORDER BY location"""

    found_ms = [wait_ms for (wait_ms,) in module_lab.rows(converted(name), sql)]

    assert found_ms == pytest.approx(waits_ms, abs=0.5)


@pytest.mark.parametrize("name", ["halo", "lammps_melt", "nonblocking_collectives"])
def test_a_recordings_breakdown_adds_up_from_init_to_the_last_finalize(module_lab, converted, name):
    parts = """SELECT sum(compute_ns + wait_ns + transfer_ns + overhead_ns + idle_ns) FROM breakdown
               WHERE {run} GROUP BY rank ORDER BY rank"""
    times = """SELECT (SELECT max(start_ns) FROM spans WHERE {run} AND name = 'MPI_Finalize') - end_ns
               FROM spans WHERE {run} AND name = 'MPI_Init' ORDER BY rank"""

    run = converted(name)

    assert module_lab.rows(run, parts) == module_lab.rows(run, times)
    assert (run.manifest.elapsed_ns,) == min(module_lab.rows(run, times))


def test_one_sided_operations_are_listed_and_their_bytes_flow_in_a_replay(module_lab, converted):
    run = converted("rma")
    replayed = module_lab.replay(run)

    operations = """SELECT op, count(end_ns) // 4, sum(bytes) // 4 FROM rma
                    WHERE {run} AND target = (origin + 1) % 4 GROUP BY op ORDER BY op"""
    for each in (run, replayed):
        assert module_lab.rows(each, operations) == [("atomic", 4, 128), ("get", 3, 1_120), ("put", 5, 3_440)]
    assert module_lab.value(replayed, "SELECT sum(bytes) FROM flows WHERE {run}") == 4 * (
        3_440 + 1_120 + 128 + 48
    )


def test_an_intercommunicators_peers_and_roots_are_in_the_other_group(module_lab, converted):
    run = module_lab.replay(converted("intercomm"))

    sizes = "SELECT DISTINCT op, root, bytes FROM collectives WHERE {run} AND op != 'barrier' ORDER BY op"
    reached = """SELECT receiver FROM flows JOIN paths USING (run, path)
                 WHERE {run} AND name = 'MPI_Bcast' ORDER BY receiver"""
    assert module_lab.rows(run, "SELECT sender, receiver FROM messages WHERE {run} ORDER BY 1") == [
        (0, 4),
        (1, 3),
    ]
    assert module_lab.rows(run, sizes) == [("allreduce", None, 40), ("bcast", 1, 100), ("reduce", 1, 200)]
    assert module_lab.rows(run, reached) == [(2,), (3,), (4,)]


def test_repairs_are_made_and_reported(module_lab, converted):
    skewed, probed = converted("pingpong_metrics"), converted("matched_probe")

    counts = "SELECT code, count FROM problems WHERE {run}"
    assert module_lab.value(skewed, "SELECT count(*) FROM messages WHERE {run} AND recv_ns < send_ns") == 0
    assert ("clock_violation", 13) in module_lab.rows(skewed, counts)
    assert ("paired_by_order", 6) in module_lab.rows(probed, counts)


def test_counters_equal_what_the_otf2_package_reads(module_lab, converted):
    with otf2.reader.open(str(REFERENCE_TRACES / "pingpong_metrics" / "traces.otf2")) as trace:
        expected = [
            (member.name, value * (2.0 if member.base == otf2.Base.BINARY else 10.0) ** member.exponent)
            for _, event in trace.events
            if isinstance(event, otf2.events.Metric)
            for member, value in zip(event.metric.members, event.values, strict=True)
        ]

    found = module_lab.rows(converted("pingpong_metrics"), "SELECT name, value FROM metrics WHERE {run}")

    assert len(expected) >= 336
    assert sorted(found) == sorted(expected)
