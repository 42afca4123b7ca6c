"""The engine's own run of a skeleton's statements, held to the replay of its unrolled tables."""

from collections import Counter

import pytest

from support.programs import MACHINES
from support.skeletons import random_skeleton
from tracewind import api

pytestmark = pytest.mark.usefixtures("kept_engine")

OVERHEADS = {"smpi/os": "0:1e-6:0", "smpi/ois": "0:2e-6:1e-10", "smpi/or": "0:3e-6:1e-10"}
# By name: the platform's config, and the scenario.
CASES = {
    "plain": ({}, {}),
    "overheads": (OVERHEADS, {}),
    "in_mpi": ({}, {"progress": "in_mpi"}),
    "both": (OVERHEADS, {"progress": "in_mpi", "eager_limit": "1KiB"}),
    "algorithms": (
        {},
        {"allreduce": "recursive-3", "alltoall": "bruck", "allgather": "ring", "gather": "linear"}
        | {"reduce": "rabenseifner", "bcast": "scatter_ring", "reduce_scatter": "pairwise"},
    ),
    "scaled": (
        {},
        {"compute_scale": 0.7, "phase_scale.compute": 30, "rank_scale.1": 2}
        | {"ranks_per_node": 3, "placement": "random"},
    ),
}


def totals(run, table, keys):
    """Each other column of whole numbers, by its name and the keys."""
    sums = Counter()
    for row in run.table(table).to_pylist():
        for column, value in row.items():
            if isinstance(value, int) and column not in (*keys, "link_id"):
                sums[column, *(row[key] for key in keys)] += value
    return sums


def assert_alike(summary, full):
    assert (summary.manifest.detail, full.manifest.detail) == ("summary", "full")
    assert summary.manifest.elapsed_ns == pytest.approx(full.manifest.elapsed_ns, abs=1)
    for table, keys in (("breakdown", ["location", "path"]), ("links", ["link"])):
        found, expected = totals(summary, table, keys), totals(full, table, keys)
        for key in sorted(found | expected):
            rounding = 5 if key[0].endswith("_ns") else 0
            assert found[key] == pytest.approx(expected[key], abs=rounding), (table, key)


@pytest.mark.parametrize("engine", ["smpi", "direct"])
@pytest.mark.parametrize("case", CASES)
def test_both_give_the_same_time_breakdown_and_links(lab, case, engine):
    seed = 2 * list(CASES).index(case) + (engine == "direct")
    config, settings = CASES[case]
    platform = lab.platform(*MACHINES[seed % 3], config=config)
    run = api.store_skeleton(random_skeleton(seed, ranks=6 + seed), store=lab.store)

    summary, full = (
        lab.replay(run, platform, detail=detail, engine=engine, precision="exact", **settings)
        for detail in ("summary", "full")
    )

    assert full.row_count("flows") > 100
    assert_alike(summary, full)
