"""Finds the tasks that wait for one another in a circle, once a replay has come to a halt."""

import numpy as np

from ..store.columns import NONE, Columns
from .operations import OpKind
from .plan import Plan


def waiting_in_a_circle(plan: Plan, stuck: Columns) -> list[int]:
    """The operation that each is stuck in. Each waits for the next, and the last for the first."""
    ops, syncs = plan.tables["ops"], plan.tables["syncs"]
    stuck_at = np.full(len(plan.tables["tasks"]["rank"]), len(ops["kind"]))
    np.minimum.at(stuck_at, stuck["task"], stuck["op"])
    signals = np.flatnonzero(ops["kind"] == OpKind.SIGNAL)
    signals = signals[signals > stuck_at[plan.task_of(signals)]]
    owing_task = np.full(len(syncs["inputs"]), NONE)
    owing_task[ops["subject"][signals]] = plan.task_of(signals)
    visited: dict[int, int] = {}
    task = int(stuck["task"][0])
    while task != NONE and task not in visited:
        visited[task] = op = int(stuck_at[task])
        task = int(owing_task[np.searchsorted(syncs["end_wait"], ops["subject"][op], "right")])
    return list(visited.values())[list(visited).index(task) if task != NONE else 0 :]
