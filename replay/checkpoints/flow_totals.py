"""Sums flows by call path and slowdown as the engine does, which has seen neither the pauses nor their bursts."""

import numpy as np
import pyarrow as pa

from ...store.columns import to_columns

_BINS_PER_DOUBLING = 4
_SLACK = 1.01  # sharing does not slow a flow's latency, so two on one link take just under twice as long


def flow_totals(flows: pa.Table) -> pa.Table:
    rows = to_columns(flows.select(["path", "bytes", "hops", "start_ns", "end_ns", "ideal_ns"]))
    taken_ns, ideal_ns = rows["end_ns"] - rows["start_ns"], rows["ideal_ns"]
    slowdown = np.divide(_SLACK * taken_ns, ideal_ns, out=np.ones(len(flows)), where=ideal_ns > 0)
    bins = (_BINS_PER_DOUBLING * np.log2(np.maximum(slowdown, 1))).astype(np.int64)
    width = bins.max(initial=0) + 1
    groups, group_of_flow = np.unique(rows["path"].astype(np.int64) * width + bins, return_inverse=True)
    totals = {"path": groups // width, "bin": groups % width}
    for name, values in {
        "flows": 1,
        "bytes": rows["bytes"],
        "hops": rows["hops"].astype(np.int64),
        "local_flows": (rows["hops"] == 0).astype(np.int64),
        "delay_ns": taken_ns - ideal_ns,
    }.items():
        totals[name] = np.zeros(len(groups), np.int64)
        np.add.at(totals[name], group_of_flow, values)
    return pa.table(totals)
