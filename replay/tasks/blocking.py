"""What a task that blocks does with its core, and the orders that keep such tasks from holding all cores."""

import numpy as np

from ...store.columns import Columns
from ..operations import OpKind
from ..timeline import POLLS, Array, Timeline
from .cores import Cores
from .graph import TaskGraph


class Blocking:
    """Where tasks hold their cores in MPI, a program may end under one order of tasks and hang under another.

    So a pool of one core `is_serial`: it runs each task as it is made, as a runtime does. A larger one prefers the
    order in which the recording started them.
    """

    def __init__(
        self, graph: TaskGraph, cores: Cores, timeline: Timeline, communicating: Array, policy: str | None
    ) -> None:
        self._graph, self._cores, self._timeline, self._policy = graph, cores, timeline, policy
        callers = np.unique(graph.task_at[communicating])
        pools_at_risk = cores.pool_of_task[callers[graph.is_explicit[callers]]]
        self._is_at_risk = np.isin(np.arange(len(cores.counts)), pools_at_risk) & (policy != "yield")
        self.is_serial = self._is_at_risk & (cores.counts == 1)

    def order(self) -> Array:
        """Of the tasks that are ready, the lowest runs first."""
        had_team = np.array([len(team) > 1 for team in self._cores.teams])
        keeps_recorded = (self._is_at_risk & ~self.is_serial & had_team)[self._cores.pool_of_task]
        started_ns = self._timeline.wall_ns[self._graph.first_position]
        return np.where(keeps_recorded, started_ns, self._graph.serial_order())

    def yield_in_mpi(self, edges: Columns, calls: list[Columns]) -> None:
        """By default only a task that polls is taken to offer its core, as with taskyield between the polls."""
        timeline, graph = self._timeline, self._graph
        if self._policy == "yield":
            yields = np.ones(len(timeline), bool)
        elif self._policy is None and self._is_at_risk.any():
            is_poll = timeline.paths_named(*POLLS)[timeline.spans["path"]]
            yields = timeline.by_position(is_poll, is_poll) & graph.is_explicit[graph.task_at]
        else:
            return
        edges["kind"] = np.where(
            yields & (edges["kind"] == OpKind.BLOCK), np.int8(OpKind.YIELD), edges["kind"]
        )
        for ops in calls:
            ops["kind"][yields[ops["position"]] & (ops["kind"] == OpKind.BLOCK)] = OpKind.YIELD

    def lock_waits(self, suspensions: Array, turn_at: Array) -> Array:
        """A task spins for a lock, unless a holder may have left its core, and would find none to come back to."""
        locks, task_at = self._graph.locks, self._graph.task_at
        acquired, released = locks["acquired_position"], locks["released_position"]
        if not len(acquired):
            return np.zeros(0, np.int8)
        turns = np.sort(turn_at[suspensions])
        before, after = (np.searchsorted(turns, turn_at[at], "right") for at in (acquired, released))
        is_unsafe = (before != after) | (task_at[acquired] != task_at[released])
        is_mutexinoutset = released == self._graph.last_position[task_at[acquired]]
        yields = np.isin(locks["lock"], locks["lock"][is_unsafe]) | is_mutexinoutset
        return np.where(yields, OpKind.YIELD, OpKind.BLOCK)
