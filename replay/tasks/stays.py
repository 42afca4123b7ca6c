"""Lays the engine's stints end to end on each location, and gives their Enters and Leaves new positions."""

import numpy as np

from ...store.columns import NONE, Columns
from ..operations import joined, selected
from ..timeline import Array, Timeline
from .graph import TaskGraph, ranges
from .nesting import Nesting, depths_before


class Stays:
    """A stay is a row of the replay's `stints`. It lasts until another task takes the core, or the task another.

    A lane that takes no part is one stay.
    """

    def __init__(self, stints: Columns, followers: Columns, nesting: Nesting, graph: TaskGraph) -> None:
        self._nesting = nesting
        is_first = ~stints["is_continued"]
        is_last = np.roll(is_first, -1)
        stays = {name: stints[name][is_first] for name in ("task", "location", "first", "start_ns")}
        stays = joined([stays | {name: stints[name][is_last] for name in ("end", "end_ns")}, followers])
        stays = selected(stays, np.argsort(stays["location"], kind="stable"))
        # What a program's core runs meanwhile is nested in its spans.
        closes = np.append(~graph.is_program, False)[stays["task"]]
        stays["reopened"] = nesting.depth_before[stays["first"]] * closes
        stays["suspended"] = nesting.depth_before[stays["end"]] * closes
        sizes = stays["reopened"] + stays["end"] - stays["first"] + stays["suspended"]
        stays["end_position"] = sizes.cumsum()
        stays["first_position"] = stays["end_position"] - sizes
        self._rows = selected(stays, sizes > 0)
        self._count = int(sizes.sum())
        own = stays["end"] - stays["first"]
        self.position_of_index = np.empty(len(nesting.positions), np.int32)
        self.position_of_index[ranges(stays["first"], own)] = ranges(
            stays["first_position"] + stays["reopened"], own
        )
        self._pair_up()

    def table(self) -> Columns:
        names = ("task", "location", "first_position", "end_position", "reopened", "suspended")
        return selected({name: self._rows[name] for name in names}, self._rows["task"] != NONE)

    def location_at(self, positions: Array) -> Array:
        locations: Array = self._rows["location"][
            np.searchsorted(self._rows["end_position"], positions, "right")
        ]
        return locations

    def spans(self, timeline: Timeline, source_time_ns: Array) -> Columns:
        stays, nesting, enters = self._rows, self._nesting, self._enters
        path, time_ns = np.zeros(self._count, np.int32), np.empty(self._count, np.int64)
        source_path = timeline.by_position(timeline.spans["path"], timeline.spans["path"])
        path[self.position_of_index] = source_path[nesting.positions]
        time_ns[self.position_of_index] = source_time_ns[nesting.positions]
        reopened, suspended = stays["reopened"], stays["suspended"]
        levels = ranges(np.zeros_like(reopened), reopened)
        reopening = ranges(stays["first_position"], reopened)
        path[reopening] = source_path[nesting.open_span(np.repeat(stays["first"], reopened), levels)]
        # What follows MPI_Finalize's entry has been moved to the end of the run, and its switches go with it.
        start_ns, end_ns = (
            np.maximum(stays[time], source_time_ns[nesting.positions[stays[index] - 1]])
            for time, index in (("start_ns", "first"), ("end_ns", "end"))
        )
        time_ns[reopening] = np.repeat(start_ns, reopened)
        time_ns[ranges(stays["end_position"] - suspended, suspended)] = np.repeat(end_ns, suspended)
        leaves = self._partner[enters]
        return {
            "span": enters,
            "end_position": leaves,
            "location": self.location_at(enters),
            "path": path[enters],
            "depth": self._depths,
            "start_ns": time_ns[enters],
            "end_ns": time_ns[leaves],
        }

    def span_at(self, positions: Array) -> Array:
        return np.minimum(positions, self._partner[positions]).astype(np.int64)

    def _pair_up(self) -> None:
        """On each level of depth, Enters and their Leaves alternate."""
        is_enter = np.zeros(self._count, bool)
        is_enter[self.position_of_index] = self._nesting.is_enter
        is_enter[ranges(self._rows["first_position"], self._rows["reopened"])] = True
        level = depths_before(is_enter)[:-1] - ~is_enter
        by_level = np.argsort(level.astype(np.min_scalar_type(level.max())), kind="stable")
        self._partner = np.empty(self._count, np.int32)
        self._partner[by_level[::2]], self._partner[by_level[1::2]] = by_level[1::2], by_level[::2]
        self._enters = np.flatnonzero(is_enter)
        self._depths = level[self._enters]
