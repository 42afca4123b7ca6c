"""Where and when a replay by dependences has each Enter and Leave."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ...store.columns import Columns, joined, to_arrow, with_columns
from ...store.memory import release_unused_memory
from ..layout import finish_together, follow, spans_table
from ..timeline import Array
from .cores import Cores
from .gaps import barrier_arrivals, gaps_before, last_gaps
from .graph import TaskGraph
from .idling import Idling
from .nesting import Nesting
from .stays import Stays
from .stints import Stints

if TYPE_CHECKING:
    from ..plan import Plan

_POSITIONS = {
    "sync_inputs": ("position",),
    "sync_waits": ("position",),
    "locks": ("acquired_position", "released_position"),
}


class TaskLayout:
    """A location is a core, and holds whatever the replay ran there."""

    def __init__(self, plan: "Plan", found: dict[str, Columns], graph: TaskGraph, cores: Cores) -> None:
        self._plan, self._timeline, self._graph, self._cores = plan, plan.timeline, graph, cores
        self._turn_at = plan.division.turn_at
        self._set_times(found["ops"]["end_ns"])
        self.lane_locations, self._locations = cores.located(
            found["stints"]["lane"], graph.run.table("locations")
        )
        self._nesting = Nesting(plan.timeline, self._turn_at, graph.is_switch)
        self._stints = Stints(plan, found.pop("stints"), graph, self._nesting, self.lane_locations)
        release_unused_memory()
        self._stays = Stays(self._stints.rows, self._followers(), self._nesting, graph)
        gaps = [gaps_before(self._stints, plan), last_gaps(self._stints, plan, graph, cores, self)]
        self._idling = Idling(
            joined(gaps), barrier_arrivals(self._stints, plan, graph, self._nesting, self.time_ns)
        )

    def locations(self, recorded: pa.Table) -> pa.Table:
        return self._locations

    def tables(self) -> Iterator[tuple[str, pa.Table]]:
        graph = self._graph
        release_unused_memory()
        yield "spans", spans_table(self._stays.spans(self._timeline, self.time_ns))
        release_unused_memory()
        yield "stints", to_arrow(self._stays.table())
        times = {"start_ns": graph.first_position, "end_ns": graph.last_position}
        yield (
            "tasks",
            with_columns(graph.run.table("tasks"), **{name: self.time_ns[at] for name, at in times.items()}),
        )
        yield "task_edges", graph.run.table("task_edges")
        for table, names in _POSITIONS.items():
            release_unused_memory()
            rows = graph.run.table(table)
            yield table, with_columns(rows, **{name: self.placed(rows[name].to_numpy()) for name in names})
        wakeups = self._idling.wakeups(self._locate)
        yield "wakeups", wakeups.sort_by([("location", "ascending"), ("start_ns", "ascending")])

    def messages(self, rows: pa.Table) -> pa.Table:
        return rows

    def location_of(self, ops: Array) -> Array:
        locations: Array = self._stints.rows["location"][self._stints.running(ops)]
        return locations

    def placed(self, positions: Array) -> Array:
        index = self._nesting.index_from(self._turn_at[positions] + 1) - 1
        placed: Array = self._stays.position_of_index[index].astype(np.int64)
        return placed

    def span_at(self, positions: Array) -> Array:
        return self._stays.span_at(self.placed(positions))

    def charges(self) -> list[Columns]:
        return [*self._idling.charges(), self._stints.switches()]

    def waits(self) -> list[pa.Table]:
        return [self._idling.waits(self._locate)]

    def _locate(self, positions: Array) -> tuple[Array, Array]:
        spans = self.span_at(positions)
        return self._stays.location_at(spans), spans

    def _set_times(self, op_end_ns: Array) -> None:
        cores, graph = self._cores, self._graph
        self.time_ns = self._plan.position_times_ns(op_end_ns)
        self.elapsed_ns = int(self.time_ns.max(initial=0))
        finish_together(self.time_ns, [lane for team in cores.teams for lane in team], self.elapsed_ns)
        if cores.followers:
            mains = {
                lane.rank: lane.first + np.flatnonzero(graph.task_at[lane.first : lane.end] == owner)
                for lane, owner in zip(self._plan.lanes, cores.owners, strict=True)
                if lane.thread == 0
            }
            for lane in cores.followers:
                follow(self.time_ns, self._timeline, lane, mains)

    def _followers(self) -> Columns:
        lanes = self._cores.followers
        firsts, sizes = (
            np.array([(lane.first, lane.end - lane.first) for lane in lanes], int).reshape(-1, 2).T
        )
        first = self._nesting.index_from(self._turn_at[firsts])
        return {
            "task": self._graph.task_at[firsts],
            "location": np.array([lane.location for lane in lanes], np.int64),
            "first": first,
            "end": first + sizes,
            **dict.fromkeys(("start_ns", "end_ns"), np.zeros(len(lanes), np.int64)),
        }
