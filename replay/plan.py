"""Turns a run into the plan that the engine executes: for each task, a list of operations."""

from collections.abc import Iterator
from enum import IntEnum

import numpy as np

from ..store.columns import NONE, Columns, to_columns
from ..store.run import Run
from .plan_collectives import plan_collectives
from .scenario import Scenario
from .timeline import Array, Lane, Timeline


class OpKind(IntEnum):
    """As in engine/plan.hpp. Operations at one position of the timeline run in this order."""

    COMPUTE = 0
    OVERHEAD = 1
    IDLE = 2
    BLOCK = 3
    SEND = 4
    RECEIVE = 5
    COLLECTIVE = 6
    AWAIT_SEND = 7
    AWAIT_RECEIVE = 8
    AWAIT_COLLECTIVE = 9


_KIND_OF_ACTIVITY = {"compute": OpKind.COMPUTE, "io": OpKind.OVERHEAD, "communication": OpKind.BLOCK}


class Plan:
    """Each Enter and Leave becomes the operation that leads up to it. Communication follows its call's Enter.

    `tables` go to the engine. `positions` holds, for each operation, its place in the timeline.
    """

    def __init__(self, run: Run, scenario: Scenario) -> None:
        self.timeline = Timeline(run)
        self.messages = run.table("messages")
        self.collectives = run.table("collectives")
        messages = to_columns(self.messages)
        communication = list(self._communication(messages))
        self.lanes = self._task_lanes(np.concatenate([ops["position"] for ops in communication]))
        ops = _in_order([self._edges(scenario), *communication])
        self.positions = ops.pop("position")
        self.tables: dict[str, Columns] = {
            "ops": ops,
            "tasks": {
                "rank": np.array([lane.rank for lane in self.lanes], np.int32),
                "first_op": np.searchsorted(self.positions, [lane.first for lane in self.lanes]),
                "end_op": np.searchsorted(self.positions, [lane.end for lane in self.lanes]),
            },
            "messages": {column: messages[column] for column in ("sender", "receiver", "path", "bytes")}
            | {"synchronous": self.timeline.paths_named("MPI_Ssend", "MPI_Issend")[messages["path"]]},
            **plan_collectives(self.collectives, run.table("peer_bytes")),
        }

    def _communication(self, messages: Columns) -> Iterator[Columns]:
        is_buffered = self.timeline.paths_named("MPI_Bsend", "MPI_Ibsend")[messages["path"]]
        can_block = ~is_buffered & (messages["recv_span"] != NONE)
        parts = to_columns(self.collectives.select(["span", "done_span"]))
        for kind, positions in {
            OpKind.SEND: messages["send_span"],
            OpKind.RECEIVE: messages["recv_span"],
            OpKind.COLLECTIVE: parts["span"],
            OpKind.AWAIT_SEND: np.where(can_block, messages["send_done_span"], NONE),
            OpKind.AWAIT_RECEIVE: messages["recv_done_span"],
            OpKind.AWAIT_COLLECTIVE: parts["done_span"],
        }.items():
            subjects = np.flatnonzero(positions != NONE)
            yield _ops(positions[subjects], kind, subject=subjects)

    def _task_lanes(self, communicating_positions: Array) -> list[Lane]:
        """Each rank's main thread, and those of its other threads that communicate."""
        lanes = self.timeline.lanes
        starts = [lane.first for lane in lanes]
        communicating = set(np.unique(np.searchsorted(starts, communicating_positions, "right") - 1).tolist())
        return [lane for index, lane in enumerate(lanes) if lane.thread == 0 or index in communicating]

    def _edges(self, scenario: Scenario) -> Columns:
        timeline = self.timeline
        activities = [_KIND_OF_ACTIVITY[activity] for activity in timeline.paths["activity"].to_pylist()]
        kind = np.array(activities, np.int8)[timeline.charged_path]
        wall_ns = np.diff(timeline.wall_ns, prepend=0)
        in_task = np.zeros(len(timeline), bool)
        is_timed = np.zeros(len(timeline), bool)
        started_ns = {
            lane.rank: timeline.wall_ns[lane.resumes - 1] for lane in self.lanes if lane.thread == 0
        }
        for lane in self.lanes:
            whole = slice(lane.first, lane.end)
            in_task[whole] = True
            is_timed[lane.resumes : lane.finishes] = True
            if lane.thread != 0:
                kind[whole][timeline.is_outermost_enter[whole]] = OpKind.IDLE
                wall_ns[lane.first] = timeline.wall_ns[lane.first] - started_ns.get(lane.rank, 0)
                is_timed[lane.first] = True
        work_ns = np.diff(timeline.work_ns, prepend=0) * scenario.compute_scale
        duration_ns = np.where(kind == OpKind.COMPUTE, work_ns, wall_ns).clip(min=0) * is_timed
        positions = np.flatnonzero(in_task)
        return _ops(
            positions,
            kind[positions],
            path=timeline.charged_path[positions],
            duration_ns=duration_ns[positions],
        )


def _ops(
    position: Array,
    kind: Array | int,
    *,
    path: Array | int = NONE,
    subject: Array | int = NONE,
    duration_ns: Array | float = 0.0,
) -> Columns:
    return {
        "position": position,
        "kind": np.full(len(position), kind, np.int8),
        "path": np.full(len(position), path, np.int32),
        "subject": np.full(len(position), subject, np.int64),
        "duration_ns": np.full(len(position), duration_ns, np.float64),
    }


def _in_order(groups: list[Columns]) -> Columns:
    """The groups come in the order of their kinds, which a stable sort keeps."""
    order = np.argsort(np.concatenate([group["position"] for group in groups]), kind="stable")
    return {column: np.concatenate([group[column] for group in groups])[order] for column in groups[0]}
