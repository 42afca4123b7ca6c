"""Real Score-P traces. The expected values are the ground truths of datasets/traces/README.md."""

import functools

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
