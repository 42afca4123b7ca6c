"""How a plan divides a run among tasks and cores: `ByThread` for plain MPI, tasks/ for OpenMP, charm/ for Charm++."""

from itertools import compress
from typing import TYPE_CHECKING, Protocol

import numpy as np

from ..store.columns import Columns, selected
from ..store.problems import Problem
from .edges import recorded_edges
from .layout import Layout, SameLayout
from .operations import new_ops
from .task_tables import new_tasks, unshared_cores
from .timeline import Array, Lane, Timeline

if TYPE_CHECKING:
    from .plan import Plan


class Division(Protocol):
    lanes: list[Lane]  # each rank's main thread, and the other threads that act by themselves
    turn_at: Array  # each position's place in the order of the plan, which lists one task after another

    def recorded_edges(self, is_spinning: Array) -> Columns:
        """What leads up to each position, as `edges.recorded_edges` gives it."""

    def lane_at(self) -> Array:
        """For each position, the one of `lanes` that answers for its work, or NONE."""

    def operations(self, edges: Columns, calls: list[Columns]) -> tuple[list[Columns], list[Columns]]:
        """Groups of operations up to each position, and from it. `calls`, which come last, may be changed."""

    def tables(self, turns: Array) -> dict[str, Columns]:
        """The engine's tasks, pools, syncs and holdings, given the turn of each operation."""

    def layout(self, plan: "Plan", found: dict[str, Columns]) -> Layout: ...

    def problems(self) -> list[Problem]: ...


class ByThread:
    """Each rank's main thread is a task with a core to itself, and so is any other thread that communicates."""

    def __init__(self, timeline: Timeline, communicating_positions: Array) -> None:
        self._timeline = timeline
        acts = np.array([lane.thread == 0 for lane in timeline.lanes], bool)
        if not acts.all():
            acts[timeline.lane_index(communicating_positions)] = True
        self.lanes = list(compress(timeline.lanes, acts))
        self.turn_at = np.arange(len(timeline))

    def recorded_edges(self, is_spinning: Array) -> Columns:
        return recorded_edges(self._timeline, self.lanes, is_spinning)

    def lane_at(self) -> Array:
        return self._timeline.index_among(self.lanes)

    def operations(self, edges: Columns, calls: list[Columns]) -> tuple[list[Columns], list[Columns]]:
        in_task = np.flatnonzero(self.lane_at() >= 0)
        return [new_ops(in_task, **selected(edges, in_task))], []

    def tables(self, turns: Array) -> dict[str, Columns]:
        tasks = new_tasks(
            np.array([lane.rank for lane in self.lanes]),
            np.array([lane.thread == 0 for lane in self.lanes]),
            lane=np.arange(len(self.lanes)),
        )
        tasks["first_op"] = np.searchsorted(turns, [lane.first for lane in self.lanes])
        tasks["end_op"] = np.searchsorted(turns, [lane.end for lane in self.lanes])
        return {"tasks": tasks, **unshared_cores()}

    def layout(self, plan: "Plan", found: dict[str, Columns]) -> Layout:
        return SameLayout(plan, found)

    def problems(self) -> list[Problem]:
        return [
            Problem(
                "recorded_timing",
                "warning",
                sum(bool(lane.thread) for lane in self._timeline.lanes),
                "Worker threads keep their recorded timing. What they wait for in one another "
                "is not modelled, and the main thread's waits for them count as computation.",
            )
        ]
