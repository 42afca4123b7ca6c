"""A summary beside the full replay, whose rows SQL sums anew."""

import pytest

from support.files import REFERENCE_TRACES
from support.programs import MACHINES, random_program
from support.skeletons import random_skeleton
from tracewind import api
from tracewind.store.schema import TABLES

pytestmark = pytest.mark.usefixtures("kept_engine")

KEPT = {"locations", "paths", "breakdown", "links", "flow_totals", "problems"}
# By name: the source, and the scenario.
CASES = {
    "recording": ("program", {"ranks_per_node": 2, "routing": "valiant"}),
    "one-sided": ("rma", {}),
    "shared cores": ("program", {"ranks_per_core": 2}),
    "skeleton": ("skeleton", {"ranks_per_node": 2, "placement": "traffic"}),
    "unrolled for a what-if": ("skeleton", {"balance.compute": "true", "aggregation_buffer": "4kB"}),
    "SMPI's algorithm": ("skeleton", {"allreduce": "smpi:rdb"}),
}


@pytest.fixture(scope="module")
def sources(module_lab):
    return {
        "program": module_lab.record(11, random_program(2, 11)),
        "rma": module_lab.convert(REFERENCE_TRACES / "rma"),
        "skeleton": api.store_skeleton(random_skeleton(3, 10), store=module_lab.store),
    }


@pytest.fixture(scope="module", params=CASES)
def replays(request, module_lab, sources):
    source, settings = CASES[request.param]
    platform = module_lab.platform(*MACHINES[list(CASES).index(request.param) % 3])
    return [
        module_lab.replay(sources[source], platform, detail=detail, **settings)
        for detail in ("summary", "auto")
    ]


def test_it_keeps_only_totals_and_says_so(replays):
    summary, full = replays

    assert (summary.manifest.detail, full.manifest.detail) == ("summary", "full")
    assert {table for table in TABLES if summary.row_count(table)} == KEPT
    assert (
        [each for each in summary.problems() if each.code != "summary"]
        == full.problems()
        != summary.problems()
    )


def test_its_time_breakdown_and_places_are_the_full_replays(module_lab, replays):
    sql = """SELECT rank, phase, sum(COLUMNS('_ns$'))::BIGINT FROM breakdown
             WHERE {run} AND greatest(*COLUMNS('_ns$')) > 0 GROUP BY ALL ORDER BY ALL"""
    summary, full = replays

    assert summary.manifest.elapsed_ns == full.manifest.elapsed_ns
    assert module_lab.rows(summary, sql) == module_lab.rows(full, sql)
    assert summary.table("locations").equals(full.table("locations"))


def test_its_links_carry_and_delay_what_the_flows_say(module_lab, replays):
    summary, full = replays
    crossing = """SELECT link, sum(bytes), count(*) FROM flows JOIN flow_links USING (run, flow)
                  WHERE {run} GROUP BY 1 ORDER BY 1"""
    delays = "SELECT link, sum(delay_ns) FROM flow_delays WHERE {run} AND delay_ns > 0 GROUP BY 1 ORDER BY 1"
    links = summary.table("links").sort_by("link").to_pylist()

    assert [(each["link"], each["bytes"], each["flows"]) for each in links] == module_lab.rows(full, crossing)
    assert [(each["link"], each["delay_ns"]) for each in links if each["delay_ns"]] == module_lab.rows(
        full, delays
    )
    assert links == full.table("links").sort_by("link").to_pylist()


def test_its_flow_totals_are_the_sums_of_the_flows(module_lab, replays):
    sql = """SELECT path, floor(4 * log2(greatest(1.01 * (end_ns - start_ns) / nullif(ideal_ns, 0), 1))), count(*),
                    sum(bytes), sum(hops), count_if(hops = 0), sum(end_ns - start_ns - ideal_ns)
             FROM flows WHERE {run} GROUP BY 1, 2 ORDER BY 1, 2"""
    expected = module_lab.rows(replays[1], sql)

    for run in replays:
        assert sorted(tuple(row.values()) for row in run.table("flow_totals").to_pylist()) == expected


def test_a_summary_of_a_skeleton_is_replayed_again_from_the_skeleton(module_lab, sources):
    first = module_lab.replay(sources["skeleton"], "torus", detail="summary", compute_scale=3)

    again, fresh = (module_lab.replay(run, "torus") for run in (first, sources["skeleton"]))

    assert again.manifest.parent == sources["skeleton"].name
    assert again.manifest.elapsed_ns == fresh.manifest.elapsed_ns < first.manifest.elapsed_ns
