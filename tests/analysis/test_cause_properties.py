"""What holds of waits, the critical path and congestion in any program, checked on seeded random ones."""

import pytest

from support.programs import random_program

OVERHEADS = {"network/model": "SMPI", "smpi/ois": "0:7e-6:0", "smpi/or": "0:1e-6:1e-10"}
CASES = [
    ({}, {}),
    ({}, {"latency": "0s", "placement": "random"}),
    ({}, {"progress": "in_mpi", "delivery": "in_order"}),
    ({}, {"step_phase": "phase 1", "steps": "1:3"}),
    (OVERHEADS, {"alltoall": "bruck", "ranks_per_node": 2}),
]


@pytest.fixture(scope="module", params=range(len(CASES)))
def run(request, module_lab):
    seed, (config, settings) = request.param, CASES[request.param]
    recording = module_lab.record(9 + seed, random_program(seed, 9 + seed))
    return module_lab.replay(recording, module_lab.platform("TORUS", "4,4", 16, config=config), **settings)


def test_the_critical_path_spans_the_run(module_lab, run):
    stretches = module_lab.rows(run, "SELECT start_ns, end_ns FROM critical_path WHERE {run} ORDER BY 1")

    starts_ns, ends_ns = zip(*stretches, strict=True)
    assert (*starts_ns, run.manifest.elapsed_ns) == (0, *ends_ns)


def test_the_critical_path_holds_no_waiting_and_no_idling(module_lab, run):
    waiting = """SELECT count(*) FROM critical_path p JOIN waits w USING (run, location)
                 WHERE {run} AND w.start_ns < p.end_ns AND p.start_ns < w.start_ns + wait_ns"""
    idling = """SELECT count(*) FROM critical_path
                JOIN (SELECT run, location, sum(idle_ns) AS idle_ns FROM breakdown GROUP BY ALL) USING (run, location)
                JOIN runs USING (run) WHERE {run} AND end_ns > elapsed_ns - idle_ns"""

    assert module_lab.value(run, waiting) == module_lab.value(run, idling) == 0
    assert module_lab.value(run, "SELECT count(DISTINCT rank) FROM critical_path WHERE {run}") > 1


@pytest.mark.parametrize(
    ("view", "length", "part"),
    [("waits", "wait_ns", "wait_ns"), ("stalls", "end_ns - start_ns", "congestion_ns")],
)
def test_waits_and_stalls_add_up_to_the_breakdown(module_lab, run, view, length, part):
    listed = f"SELECT rank, phase, sum({length}) FROM {view} WHERE {{run}} GROUP BY ALL ORDER BY ALL"
    charged = f"SELECT rank, phase, {part} FROM breakdown WHERE {{run}} AND {part} > 0 ORDER BY ALL"

    assert module_lab.rows(run, listed) == module_lab.rows(run, charged) != []


def test_all_waiting_is_traced_to_a_delay(module_lab, run):
    costs_ns = module_lab.value(run, "SELECT sum(short_term_ns + long_term_ns) FROM delay_costs WHERE {run}")
    waiting_ns = module_lab.value(run, "SELECT sum(wait_ns) FROM waits WHERE {run}")

    assert float(costs_ns) == pytest.approx(float(waiting_ns), rel=1e-5)


def test_what_a_flow_lost_to_links_is_its_lateness(module_lab, run):
    sql = """SELECT max(abs(end_ns - start_ns - ideal_ns - coalesce(lost_ns, 0)) - coalesce(links, 0))
             FROM flows LEFT JOIN (
               SELECT run, flow, sum(delay_ns) AS lost_ns, count(*) AS links FROM flow_delays GROUP BY ALL
             ) USING (run, flow) WHERE {run}"""

    assert module_lab.value(run, sql) <= 1  # each time is rounded to a nanosecond
