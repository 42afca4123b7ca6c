"""A recording's computation, summed by the places in the program where it happens."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..store.columns import NONE
from .operations import OpKind
from .plan import Plan
from .timeline import Array, Timeline


class Site(NamedTuple):
    """The code between two calls, or edges of regions. It has no line numbers, which any edit would change."""

    phase: str
    start: str
    end: str

    @property
    def outline(self) -> tuple[str, str]:
        """What stays when functions and phases are renamed."""
        return self.start.partition(" ")[0], self.end.partition(" ")[0]


@dataclass(frozen=True)
class SiteSums:
    """Each table has a row for each of `threads`, a rank and its thread, and a column for each of `sites`."""

    threads: list[tuple[int, int]]
    sites: list[Site]  # in the order in which they are first reached
    counts: Array
    total_ns: Array
    busy_ns: Array  # without the time in which worker threads had nothing to do


class Stretches:
    """The stretches whose time a replay takes from the recording."""

    def __init__(self, plan: Plan) -> None:
        task_at = plan.division.lane_at().astype(np.int64)
        recorded = plan.recorded()
        self._is_spent = recorded["is_spent"] & (task_at != NONE)
        positions = np.flatnonzero(self._is_spent)
        sites, site_at = _sites_at(plan.timeline, positions)
        self._cells = task_at[positions] * len(sites) + site_at
        duration_ns = recorded["duration_ns"][positions]
        is_busy = recorded["kind"][positions] != OpKind.IDLE
        tables = (
            np.bincount(self._cells, values, len(plan.lanes) * len(sites)).reshape(
                len(plan.lanes), len(sites)
            )
            for values in (np.ones(len(positions)), duration_ns, duration_ns * is_busy)
        )
        self.sums = SiteSums([(lane.rank or 0, lane.thread or 0) for lane in plan.lanes], sites, *tables)

    def evened_out(self, total_ns: Array) -> Array:
        """A duration for each position, which shares each cell of a table like those of `sums` among its stretches."""
        duration_ns = np.zeros(len(self._is_spent))
        duration_ns[self._is_spent] = total_ns.ravel()[self._cells] / self.sums.counts.ravel()[self._cells]
        return duration_ns


def _sites_at(timeline: Timeline, positions: Array) -> tuple[list[Site], Array]:
    """The sites in the order in which they first come, and the index of each position's."""
    edge_at = np.empty(len(timeline), np.int64)
    edge_at[timeline.spans["span"]] = 2 * timeline.spans["path"]
    edge_at[timeline.spans["end_position"]] = 2 * timeline.spans["path"] + 1
    paths = timeline.paths.select(["kind", "name", "caller", "phase"]).to_pylist()
    labels = [_label(path, side) for path in paths for side in ("start", "end")]
    lane_starts = np.array([lane.first for lane in timeline.lanes])[timeline.lane_index(positions)]
    pairs = edge_at[np.maximum(positions - 1, lane_starts)] * len(labels) + edge_at[positions]
    distinct, first_seen, pair_at = np.unique(pairs, return_index=True, return_inverse=True)
    sites: dict[Site, int] = {}
    site_of_pair = np.empty(len(distinct), np.int64)
    for pair in np.argsort(first_seen):
        start, end = divmod(int(distinct[pair]), len(labels))
        phase = paths[timeline.charged_path[positions[first_seen[pair]]]]["phase"]
        site_of_pair[pair] = sites.setdefault(Site(phase, labels[start], labels[end]), len(sites))
    return list(sites), site_of_pair[pair_at]


def _label(path: dict[str, str], side: str) -> str:
    if path["kind"] != "mpi":
        return f"{side} of {path['name']}"
    return f"{path['name']} in {path['caller']}" if path["caller"] else path["name"]
