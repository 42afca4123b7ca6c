"""What leads up to each Enter and Leave of a timeline: computation, I/O, idling or a call that blocks."""

import numpy as np

from ..store.columns import Columns
from .computation import ComputeScales
from .operations import OpKind
from .timeline import Array, Lane, Timeline

_KIND_OF_ACTIVITY = {
    "compute": OpKind.COMPUTE,
    "io": OpKind.OVERHEAD,
    "communication": OpKind.BLOCK,
    "sync": OpKind.OVERHEAD,
    "idle": OpKind.IDLE,
}


def recorded_edges(timeline: Timeline, lanes: list[Lane], is_spinning: Array) -> Columns:
    """`is_spent` marks the positions whose duration a replay takes from the recording."""
    activities = [_KIND_OF_ACTIVITY[activity] for activity in timeline.paths["activity"].to_pylist()]
    kind = np.array(activities, np.int8)[timeline.charged_path]
    wall_ns = np.diff(timeline.wall_ns, prepend=0)
    work_ns = np.diff(timeline.work_ns, prepend=0)
    is_timed = timeline.is_timed()
    started_ns = {lane.rank: timeline.wall_ns[lane.resumes - 1] for lane in lanes if lane.thread == 0}
    for lane in lanes:
        if lane.thread != 0 and lane.resumes < lane.finishes:
            whole, first = slice(lane.first, lane.end), lane.resumes - 1
            kind[whole][timeline.is_outermost_enter[whole]] = OpKind.IDLE
            wall_ns[first] = timeline.wall_ns[first] - started_ns.get(lane.rank, 0)
            is_timed[first] = True
    is_computing = kind == OpKind.COMPUTE
    is_spent = is_timed & (kind != OpKind.BLOCK) & ~(is_computing & is_spinning)
    duration_ns = np.where(is_computing, work_ns, wall_ns).clip(min=0) * is_spent
    return {"kind": kind, "path": timeline.charged_path, "duration_ns": duration_ns, "is_spent": is_spent}


def scaled_edges(
    recorded: Columns, lanes: list[Lane], scales: ComputeScales, held_ns: Array | None
) -> Columns:
    kind, path = recorded["kind"], recorded["path"]
    duration_ns = recorded["duration_ns"] if held_ns is None else held_ns
    work_ns = duration_ns * scales.by_path[path]
    for lane in lanes:
        if lane.rank is not None and scales.by_rank[lane.rank] != 1:
            work_ns[lane.first : lane.end] *= scales.by_rank[lane.rank]
    return {"kind": kind, "path": path, "duration_ns": np.where(kind == OpKind.COMPUTE, work_ns, duration_ns)}
