"""Lays the engine's stints end to end on each location, and gives their Enters and Leaves new positions."""

import numpy as np

from ...store.columns import NONE, Columns, joined, selected
from ..timeline import Array, Timeline, ranges
from .graph import TaskGraph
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
        self._rows = stays if sizes.all() else selected(stays, sizes > 0)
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
        enters, leaves = self._enters, self._partner[self._enters]
        path, time_ns = self._paths(timeline)[enters], self._times_ns(source_time_ns)
        return {
            "span": enters,
            "end_position": leaves,
            "location": self.location_at(enters),
            "path": path,
            "depth": self._depths,
            "start_ns": time_ns[enters],
            "end_ns": time_ns[leaves],
        }

    def span_at(self, positions: Array) -> Array:
        return np.minimum(positions, self._partner[positions]).astype(np.int64)

    def _paths(self, timeline: Timeline) -> Array:
        stays, reopened = self._rows, self._rows["reopened"]
        source_path = timeline.by_position(timeline.spans["path"], timeline.spans["path"])
        path = np.zeros(self._count, np.int32)
        path[self.position_of_index] = source_path[self._nesting.positions]
        levels = ranges(np.zeros_like(reopened), reopened)
        entered_at = self._nesting.open_span(np.repeat(stays["first"], reopened), levels)
        path[ranges(stays["first_position"], reopened)] = source_path[entered_at]
        return path

    def _times_ns(self, source_time_ns: Array) -> Array:
        """What follows the entry to MPI_Finalize has been moved to the run's end, and its switches go with it."""
        stays, positions = self._rows, self._nesting.positions
        time_ns = np.empty(self._count, np.int64)
        time_ns[self.position_of_index] = source_time_ns[positions]
        for first_position, count, switch_ns, index in (
            (stays["first_position"], stays["reopened"], stays["start_ns"], stays["first"]),
            (stays["end_position"] - stays["suspended"], stays["suspended"], stays["end_ns"], stays["end"]),
        ):
            before_ns = source_time_ns[positions[index - 1]]
            time_ns[ranges(first_position, count)] = np.repeat(np.maximum(switch_ns, before_ns), count)
        return time_ns

    def _pair_up(self) -> None:
        """On each level of depth, Enters and their Leaves alternate."""
        is_enter = np.zeros(self._count, bool)
        is_enter[self.position_of_index] = self._nesting.is_enter
        is_enter[ranges(self._rows["first_position"], self._rows["reopened"])] = True
        level = depths_before(is_enter)[:-1] - ~is_enter
        by_level = np.argsort(level.astype(np.min_scalar_type(level.max())), kind="stable")
        self._partner = np.empty(self._count, np.int32)
        self._partner[by_level[::2]], self._partner[by_level[1::2]] = by_level[1::2], by_level[::2]
        self._enters = np.flatnonzero(is_enter).astype(np.int32)
        self._depths = level[self._enters]
