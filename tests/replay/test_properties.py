"""What holds for any program, checked on seeded random ones."""

import random

import pytest

from support.programs import MACHINES, random_program
from tracewind.store.schema import TABLES


@pytest.fixture(scope="module", params=range(6))
def replays(request, module_lab):
    """The same replay twice by the fast solver, then by SimGrid's."""
    seed = request.param
    recording = module_lab.record(7 + 3 * seed, random_program(seed, 7 + 3 * seed))
    platform = module_lab.platform(*MACHINES[seed % 3], sharing_policy="SHARED" if seed > 3 else None)
    settings = {"placement": "random", "seed": seed, "ranks_per_node": 1 + seed % 2}
    return [
        module_lab.replay(recording, platform, solver=each, **settings)
        for each in ("fast", "fast", "simgrid")
    ]


def test_two_replays_are_identical(replays):
    for table in TABLES:
        assert replays[0].table(table).equals(replays[1].table(table)), table


def test_the_fast_solver_agrees_with_simgrids(replays):
    fast, _, reference = (run.table("spans")["end_ns"].to_pylist() for run in replays)

    assert fast == pytest.approx(reference, abs=1)


def test_each_ranks_breakdown_adds_up_to_the_elapsed_time(module_lab, replays):
    run = replays[0]
    sql = """SELECT sum(compute_ns + wait_ns + transfer_ns + congestion_ns + overhead_ns + idle_ns)
             FROM breakdown WHERE {run} GROUP BY rank"""

    assert module_lab.rows(run, sql) == run.manifest.ranks * [(run.manifest.elapsed_ns,)]
    assert module_lab.value(run, "SELECT sum(congestion_ns) FROM breakdown WHERE {run}") > 0


@pytest.mark.parametrize("seed", range(4))
def test_the_breakdown_adds_up_under_any_mix_of_settings(lab, seed):
    chance = random.Random(seed)
    overheads = {"smpi/ois": "0:7e-6:0", "smpi/or": "0:1e-6:1e-10", "smpi/async-small-thresh": 100}
    platform = lab.platform(*MACHINES[seed % 3], config={"network/model": "SMPI", **overheads})
    choices = {
        "progress": ["in_mpi", "async"],
        "delivery": ["in_order", "concurrent"],
        "routing": ["ugal", "valiant"],
        "allreduce": ["recursive-3", "ring"],
        "alltoall": ["ring-2", "bruck"],
        "steps": ["1:3", "2:"],
    }
    settings = {key: chance.choice(values) for key, values in choices.items()}

    run = lab.replay(lab.record(9, random_program(seed, 9)), platform, step_phase="phase 1", **settings)

    sql = """SELECT sum(compute_ns + wait_ns + transfer_ns + congestion_ns + overhead_ns + idle_ns),
                    min(least(*COLUMNS('_ns$'))) >= 0
             FROM breakdown WHERE {run} GROUP BY rank"""
    assert lab.rows(run, sql) == 9 * [(run.manifest.elapsed_ns, True)]


def test_blocked_time_is_the_time_inside_mpi_calls(module_lab, replays):
    blocked = """SELECT rank, sum(wait_ns + transfer_ns + congestion_ns) FROM breakdown
                 WHERE {run} GROUP BY 1 ORDER BY 1"""
    inside = """SELECT rank, sum(end_ns - start_ns) FROM spans
                WHERE {run} AND name LIKE 'MPI_%' AND name != 'MPI_Finalize' GROUP BY 1 ORDER BY 1"""

    assert module_lab.rows(replays[0], blocked) == module_lab.rows(replays[0], inside)


def test_no_part_is_negative_and_no_flow_or_link_beats_physics(module_lab, replays):
    faults = """SELECT (SELECT count(*) FROM breakdown
                        WHERE {run} AND (least(*COLUMNS('_ns$')) < 0 OR hidden_ns > compute_ns))
                + (SELECT count(*) FROM flows WHERE {run} AND end_ns - start_ns < ideal_ns)
                + (SELECT count(*) FROM links WHERE {run} AND class != 'loopback'
                   AND bytes / bandwidth * 1e9 > busy_ns + flows)"""

    assert module_lab.value(replays[0], faults) == 0


def test_links_carry_the_bytes_of_the_flows_that_cross_them(module_lab, replays):
    crossing = """SELECT link, sum(bytes) FROM flows JOIN flow_links USING (run, flow)
                  WHERE {run} GROUP BY 1 ORDER BY 1"""

    assert module_lab.rows(replays[0], crossing) == module_lab.rows(
        replays[0], "SELECT link, bytes FROM links WHERE {run} ORDER BY 1"
    )
