"""The engine's stints, matched with the positions that they pass."""

from typing import TYPE_CHECKING

import numpy as np

from ...store.columns import NONE, Columns, selected
from ..timeline import Array
from .graph import TaskGraph
from .nesting import Nesting

if TYPE_CHECKING:
    from ..plan import Plan


class Stints:
    """`rows` are sorted by location and time. Each has the indices of the nesting from `first` up to `end`, and
    `is_continued` if the one before it is of the same task.
    """

    def __init__(
        self, plan: "Plan", found: Columns, graph: TaskGraph, nesting: Nesting, lane_locations: Array
    ) -> None:
        by_location = np.argsort(lane_locations[found["lane"]], kind="stable")
        self.rows = rows = selected(found, by_location)
        self._by_task = np.argsort(rows["first_op"], kind="stable")
        self._first_ops = rows["first_op"][self._by_task]
        self._firsts = nesting.index_from(plan.turns_due(self._first_ops))
        del rows["first_op"], rows["end_op"]
        rows["location"] = lane_locations[rows["lane"]]
        rows["first"], rows["end"] = np.empty((2, len(by_location)), np.int32)
        rows["first"][self._by_task] = self._firsts
        last_task = rows["task"][self._by_task[-1:]]
        end = nesting.index_from(plan.division.turn_at[graph.last_position[last_task]] + 1)
        rows["end"][self._by_task] = np.append(self._firsts[1:], end)
        rows["is_continued"] = (np.diff(rows["task"], prepend=NONE) == 0) & (
            np.diff(rows["lane"], prepend=NONE) == 0
        )
        # The time before a stint leads up to its task's outermost Enter, unless the task's spans stayed open.
        outermost = plan.timeline.charged_path[graph.first_position[rows["task"]]]
        rows["path"] = np.where(
            rows["is_continued"] | graph.is_program[rows["task"]], rows["path"], outermost
        )

    def running(self, ops: Array) -> Array:
        rows: Array = self._by_task[np.searchsorted(self._first_ops, ops, "right") - 1]
        return rows

    def passing(self, index: Array) -> Array:
        rows: Array = self._by_task[np.searchsorted(self._firsts, index, "right") - 1]
        return rows

    def switches(self) -> Columns:
        rows = self.rows
        switch_ns = rows["start_ns"] - rows["granted_ns"]
        return selected({"lane": rows["lane"], "path": rows["path"], "overhead_ns": switch_ns}, switch_ns > 0)
