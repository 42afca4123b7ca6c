"""Turns a run into the plan that the engine executes: for each task, a list of operations."""

from collections.abc import Iterator
from enum import IntEnum

import numpy as np
import pyarrow.compute as pc

from ..platforms import Messaging
from ..store.columns import NONE, Columns, to_columns
from ..store.run import Run
from .algorithms import Algorithms
from .computation import ComputeScales
from .plan_collectives import plan_collectives, taking_part
from .plan_rma import plan_rma, spinning_positions
from .relays import Relays
from .scenario import Scenario
from .steps import keep_steps, within_steps
from .timeline import Array, Lane, Timeline


class OpKind(IntEnum):
    """As in engine/plan.hpp."""

    COMPUTE = 0
    OVERHEAD = 1
    IDLE = 2
    BLOCK = 3
    SEND = 4
    RECEIVE = 5
    COLLECTIVE = 6
    ISSUE = 7
    AWAIT_SEND = 8
    AWAIT_RECEIVE = 9
    AWAIT_COLLECTIVE = 10
    AWAIT_RELAY = 11
    POLL = 12
    SEND_OVERHEAD = 13
    ISEND_OVERHEAD = 14
    RECEIVE_OVERHEAD = 15


_KIND_OF_ACTIVITY = {"compute": OpKind.COMPUTE, "io": OpKind.OVERHEAD, "communication": OpKind.BLOCK}
_NONBLOCKING_SENDS = (
    "MPI_Isend",
    "MPI_Issend",
    "MPI_Ibsend",
    "MPI_Irsend",
    "MPI_Start",
    "MPI_Startall",
    "MPI_Sendrecv",
    "MPI_Sendrecv_replace",
    "MPI_Isendrecv",
)
_POLLS = ("MPI_Test", "MPI_Testany", "MPI_Testsome", "MPI_Testall", "MPI_Iprobe", "MPI_Improbe")


class Plan:
    """Each Enter and Leave becomes the operation that leads up to it. Communication follows its call's Enter.

    `tables` go to the engine. `positions` holds, for each operation, its place in the timeline.
    """

    def __init__(self, run: Run, scenario: Scenario, scales: ComputeScales, messaging: Messaging) -> None:
        self.timeline = Timeline(run)
        self.messages = run.table("messages")
        self.collectives = run.table("collectives")
        self.rma = run.table("rma")
        self.is_cut = scenario.steps is not None or scenario.step_phase is not None
        if self.is_cut:
            self._keep_steps(scenario.step_phase, scenario.steps or slice(0, None))
        self.parts = taking_part(self.collectives)
        self.algorithms = Algorithms(
            scenario.algorithms, messaging, np.array([lane.first for lane in self.timeline.lanes])
        )
        messages = to_columns(self.messages)
        relays = Relays()
        self._is_spinning = spinning_positions(self.rma, len(self.timeline))
        plan_rma(self.rma.filter(pc.field("retry_span").is_null()), self.timeline, relays)
        _plan_probes(messages, relays)
        relay_rows = relays.columns()
        communication = list(self._communication(messages, relay_rows["issued_in"], relays.awaits()))
        self.lanes = self._task_lanes(np.concatenate([ops["position"] for ops in communication]))
        before, after = self._library_work(messages, messaging)
        ops = _in_order([self._edges(scales), *before, *communication, *after])
        self.positions = ops.pop("position")
        self.tables: dict[str, Columns] = {
            "ops": ops,
            "tasks": {
                "rank": np.array([lane.rank for lane in self.lanes], np.int32),
                "is_main": np.array([lane.thread == 0 for lane in self.lanes], bool),
                "first_op": np.searchsorted(self.positions, [lane.first for lane in self.lanes]),
                "end_op": np.searchsorted(self.positions, [lane.end for lane in self.lanes]),
            },
            "messages": {
                name: messages[name] for name in ("sender", "receiver", "path", "bytes", "synchronous")
            },
            "relays": relay_rows,
            "dependencies": relays.dependencies(),
            **plan_collectives(self.parts, run.table("peer_bytes"), self.algorithms),
        }

    def _keep_steps(self, phase: str | None, steps: slice) -> None:
        timeline = self.timeline
        keep_steps(timeline, phase, steps)
        calls = ("send_span", "send_done_span", "probe_span", "recv_span", "recv_done_span")
        self.messages = within_steps(self.messages, timeline, *calls)
        self.collectives = within_steps(self.collectives, timeline, "span", "done_span", together="instance")
        self.rma = within_steps(self.rma, timeline, "span", "done_span")

    def _library_work(self, messages: Columns, messaging: Messaging) -> tuple[list[Columns], list[Columns]]:
        """What MPI itself does in a call, before and after its communication. Most machines need none of it."""
        before, after = [], []
        if messaging.has_overheads:
            sends, receives = messages["send_span"], messages["recv_done_span"]
            is_isend = self.timeline.calls_named(*_NONBLOCKING_SENDS)[sends]
            kinds = np.where(is_isend, OpKind.ISEND_OVERHEAD, OpKind.SEND_OVERHEAD)
            before.append(_ops(sends, kinds, path=messages["path"], subject=np.arange(len(sends))))
            calls = np.unique(receives[receives != NONE])
            paths = self.timeline.charged_path[self.timeline.span_end[calls]]
            after.append(_ops(calls, OpKind.BLOCK, path=paths))
            after.append(_ops(calls, OpKind.RECEIVE_OVERHEAD, path=paths))
        if messaging.progress == "in_mpi":
            polls = np.flatnonzero(self.timeline.calls_named(*_POLLS))
            after.append(_ops(polls[self._is_in_task()[polls]], OpKind.POLL))
        return before, after

    def _is_in_task(self) -> Array:
        in_task = np.zeros(len(self.timeline), bool)
        for lane in self.lanes:
            in_task[lane.first : lane.end] = True
        return in_task

    def _communication(self, messages: Columns, issuing_calls: Array, awaits: Columns) -> Iterator[Columns]:
        """Groups of operations, in the order in which those of one call run."""
        parts = to_columns(self.parts.select(["span", "done_span", "path"]))
        yield _for_rows(OpKind.SEND, messages["send_span"])
        yield _for_rows(OpKind.RECEIVE, messages["recv_span"])
        yield _for_rows(OpKind.ISSUE, issuing_calls)
        yield _ops(awaits["span"], OpKind.AWAIT_RELAY, subject=awaits["relay"])
        # A fence first sees its rank's operations through, and then meets the other ranks.
        is_fence = self.timeline.paths_named("MPI_Win_fence")[parts["path"]]
        yield _ops(parts["span"][is_fence], OpKind.BLOCK, path=parts["path"][is_fence])
        yield _for_rows(OpKind.COLLECTIVE, parts["span"])
        yield _for_rows(OpKind.AWAIT_SEND, self._calls_that_await_sends(messages))
        yield _for_rows(OpKind.AWAIT_RECEIVE, messages["recv_done_span"])
        yield _for_rows(OpKind.AWAIT_COLLECTIVE, parts["done_span"])

    def _calls_that_await_sends(self, messages: Columns) -> Array:
        """A buffered send holds up only its thread's next MPI_Buffer_detach, and one never received nothing."""
        sends = messages["send_span"]
        detaches = np.append(
            np.flatnonzero(self.timeline.calls_named("MPI_Buffer_detach")), len(self.timeline)
        )
        next_detach = detaches[np.searchsorted(detaches, sends)]
        lane_ends = np.array([lane.end for lane in self.timeline.lanes], np.int64)
        next_detach[next_detach >= lane_ends[np.searchsorted(lane_ends, sends, "right")]] = NONE
        calls = np.where(messages["buffered"], next_detach, messages["send_done_span"])
        return np.where(messages["recv_span"] == NONE, NONE, calls)

    def _task_lanes(self, communicating_positions: Array) -> list[Lane]:
        """Each rank's main thread, and those of its other threads that communicate."""
        lanes = self.timeline.lanes
        starts = [lane.first for lane in lanes]
        communicating = set(np.unique(np.searchsorted(starts, communicating_positions, "right") - 1).tolist())
        return [lane for index, lane in enumerate(lanes) if lane.thread == 0 or index in communicating]

    def _edges(self, scales: ComputeScales) -> Columns:
        timeline = self.timeline
        activities = [_KIND_OF_ACTIVITY[activity] for activity in timeline.paths["activity"].to_pylist()]
        kind = np.array(activities, np.int8)[timeline.charged_path]
        wall_ns = np.diff(timeline.wall_ns, prepend=0)
        work_ns = (
            np.diff(timeline.work_ns, prepend=0) * scales.by_path[timeline.charged_path] * ~self._is_spinning
        )
        is_timed = timeline.is_timed()
        started_ns = {
            lane.rank: timeline.wall_ns[lane.resumes - 1] for lane in self.lanes if lane.thread == 0
        }
        for lane in self.lanes:
            whole = slice(lane.first, lane.end)
            work_ns[whole] *= scales.by_rank[lane.rank]
            if lane.thread != 0 and lane.resumes < lane.finishes:
                kind[whole][timeline.is_outermost_enter[whole]] = OpKind.IDLE
                first = lane.resumes - 1
                wall_ns[first] = timeline.wall_ns[first] - started_ns.get(lane.rank, 0)
                is_timed[first] = True
        duration_ns = np.where(kind == OpKind.COMPUTE, work_ns, wall_ns).clip(min=0) * is_timed
        positions = np.flatnonzero(self._is_in_task())
        return _ops(
            positions,
            kind[positions],
            path=timeline.charged_path[positions],
            duration_ns=duration_ns[positions],
        )


def _plan_probes(messages: Columns, relays: Relays) -> None:
    """A probe waits until its message has been sent."""
    probed = messages["probe_span"] != NONE
    for send, probe in zip(
        messages["send_span"][probed].tolist(), messages["probe_span"][probed].tolist(), strict=True
    ):
        relays.wait_in(probe, relays.join(issued_in=send))


def _for_rows(kind: OpKind, positions: Array) -> Columns:
    """An operation on each row of a table that has a position for it."""
    subjects = np.flatnonzero(positions != NONE)
    return _ops(positions[subjects], kind, subject=subjects)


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
    """By position, and within one in the order of the groups."""
    order = np.argsort(np.concatenate([group["position"] for group in groups]), kind="stable")
    return {column: np.concatenate([group[column] for group in groups])[order] for column in groups[0]}
