"""The operations of a plan, as columns. Each has a position in the timeline."""

from enum import IntEnum

import numpy as np

from ..store.columns import NONE, Columns
from .timeline import Array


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
    YIELD = 16
    SIGNAL = 17
    AWAIT_SYNC = 18
    ACQUIRE = 19
    RELEASE = 20
    STAND_ASIDE = 21
    MOVE = 22
    RELAY_SEND_OVERHEAD = 23
    RELAY_RECEIVE_OVERHEAD = 24


def for_rows(kind: OpKind, positions: Array) -> Columns:
    """An operation on each row of a table that has a position for it."""
    subjects = np.flatnonzero(positions != NONE)
    return new_ops(positions[subjects], kind, subject=subjects)


def new_ops(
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


def in_order(groups: list[Columns], turn_at: Array) -> Columns:
    """By the turn of their position, and within one in the order of the groups. It empties them as it goes."""
    order = np.argsort(turn_at[np.concatenate([group["position"] for group in groups])], kind="stable")
    return {
        column: np.concatenate([group.pop(column) for group in groups])[order] for column in list(groups[0])
    }
