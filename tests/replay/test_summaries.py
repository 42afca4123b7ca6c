"""A summary beside the full replay, whose rows SQL sums anew."""

import sys
from subprocess import check_output

import numpy as np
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


def test_its_memory_does_not_grow_with_the_steps_of_a_ring(lab):
    """No two ranks ever wait for the same flow, so each has a history of its own."""
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)"
    )
    platform = lab.platform("TORUS", "2000", 2_000)

    def peak_bytes(ranks):
        s = api.Skeleton(ranks)
        s.allgather(1_000)
        run = api.store_skeleton(s, store=lab.store)
        settings = ("allgather=ring", "engine=direct", "precision=1%", "detail=summary")
        command = lab.command("replay", run.name, "--platform", platform, *(f"--set={x}" for x in settings))
        return int(check_output([sys.executable, "-c", measure, *command]))

    assert peak_bytes(2_000) - peak_bytes(10) < 5 * 2_000**2  # a flow that is remembered takes 56 bytes


@pytest.mark.parametrize(("size_bytes", "is_capped"), [(10**6, False), (10**7, True)])
def test_delays_of_centuries_are_capped_and_flagged(lab, size_bytes, is_capped):
    """A thousand flows share a link on which a byte takes 1 ms, so each waits for the 999 others."""
    s = api.Skeleton(2)
    s.exchange(api.Messages(np.full(1_000, 0), np.full(1_000, 1), size_bytes - 16))

    run = lab.replay(api.store_skeleton(s, store=lab.store), lab.platform(bw="1kBps"), detail="summary")

    expected_ns = 4 * 10**18 if is_capped else 1_000 * 999 * size_bytes * 10**6
    for view in ("link_classes", "flow_totals"):
        assert lab.value(run, f"SELECT sum(delay_ns) FROM {view} WHERE {{run}}") == pytest.approx(expected_ns)
    assert ("capped_delays" in {each.code for each in run.problems()}) == is_capped
