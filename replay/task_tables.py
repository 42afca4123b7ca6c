"""The tables of engine/task_graph.hpp, which explains their columns."""

import numpy as np

from ..store.columns import NONE, Columns
from .timeline import Array


def new_tasks(
    rank: Array,
    is_main: Array,
    *,
    lane: Array | int = NONE,
    pool: Array | int = NONE,
    home: Array | int = NONE,
    is_pinned: Array | bool = False,
    context: Array | int = NONE,
    order: Array | int = 0,
) -> Columns:
    """All columns but `first_op` and `end_op`, which the plan adds."""
    return {
        "rank": rank.astype(np.int32),
        "is_main": is_main.astype(bool),
        "lane": np.full(len(rank), lane, np.int32),
        "pool": np.full(len(rank), pool, np.int32),
        "home": np.full(len(rank), home, np.int32),
        "is_pinned": np.full(len(rank), is_pinned, bool),
        "context": np.full(len(rank), context, np.int64),
        "order": np.full(len(rank), order, np.int64),
    }


def new_pools(cores: Array, *, first_lane: Array | int = NONE, switch_ns: float = 0) -> Columns:
    return {
        "cores": cores.astype(np.int32),
        "first_lane": np.full(len(cores), first_lane, np.int32),
        "switch_ns": np.full(len(cores), switch_ns, np.float64),
    }


def new_syncs(inputs: Array, waits: Array) -> Columns:
    """From how many inputs and how many waits each has. The waits are numbered in the order of their syncs."""
    end_wait = waits.cumsum(dtype=np.int64)
    return {"inputs": inputs.astype(np.int32), "first_wait": end_wait - waits, "end_wait": end_wait}


def unshared_cores() -> dict[str, Columns]:
    """For tasks that each have a core, and wait for one another only through MPI."""
    none = np.zeros(0, np.int64)
    return {"pools": new_pools(none), "syncs": new_syncs(none, none), "holdings": {"lock": none}}
