"""Which locations of a run stand for its cores, and how the cores that ranks share are loaded."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..store.run import Run


def has_tasks(run: Run) -> bool:
    return run.row_count("tasks") > 0


def core_locations(run: Run) -> pa.Table:
    """The rows of `locations` for the main threads, OpenMP's threads, and the workers that a replay left unused."""
    locations = run.table("locations", ["location", "rank", "thread", "node"])
    is_core = np.asarray(pc.equal(locations["thread"], 0).fill_null(False))
    if has_tasks(run):
        stints, numbers = run.table("stints", ["task", "location"]), locations["location"].to_numpy()
        is_scheduled = pc.not_equal(run.table("tasks", ["kind"])["kind"], "program").take(stints["task"])
        is_core = is_core | np.isin(numbers, stints["location"].filter(is_scheduled).unique())
        is_core |= np.isin(numbers, run.table("breakdown")["location"]) & ~np.isin(
            numbers, stints["location"].unique()
        )
    return locations.filter(is_core)


def shared_cores(run: Run) -> dict[str, int]:
    """Under ranks_per_core, how many each node has. Otherwise nothing."""
    ranks_per_core = int(run.manifest.provenance.get("scenario", {}).get("ranks_per_core", 1))
    if ranks_per_core == 1:
        return {}
    ranks = Counter(core_locations(run)["node"].to_pylist())
    return {node: -(-count // ranks_per_core) for node, count in ranks.items()}


def core_count(run: Run) -> int:
    return sum(shared_cores(run).values()) or len(core_locations(run))


def total_by_location(
    rows: pa.Table, times_ns: pa.ChunkedArray, locations: NDArray[np.int64]
) -> NDArray[np.int64]:
    """For each of `locations`, the sum of the times of its `rows`."""
    sums = (
        pa.table({"location": rows["location"], "ns": times_ns})
        .group_by("location")
        .aggregate([("ns", "sum")])
    )
    totals_ns: NDArray[np.int64] = (
        sums["ns_sum"].take(pc.index_in(pa.array(locations), sums["location"])).fill_null(0).to_numpy()
    )
    return totals_ns
