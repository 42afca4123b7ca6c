"""The plan's tables of collectives, their parts, and the sizes between pairs."""

import numpy as np
import pyarrow as pa

from ..store.columns import Columns, to_columns

# In the order of CollectiveOp in engine/plan.hpp. The operations of one entry share their algorithms.
_ENGINE_OPS = (
    "barrier",
    "bcast",
    "gather",
    "gatherv",
    "scatter",
    "scatterv",
    "allgather allgatherv",
    "alltoall",
    "alltoallv alltoallw",
    "allreduce",
    "reduce",
    "reduce_scatter reduce_scatter_block",
    "scan exscan",
    "setup",
)
_OP_NUMBERS = {name: number for number, names in enumerate(_ENGINE_OPS) for name in names.split()}


def plan_collectives(stored: pa.Table, peer_bytes: pa.Table) -> dict[str, Columns]:
    """A part has the index of its row in `stored`, which is sorted by instance and then by `comm_rank`."""
    rows = to_columns(stored.drop_columns("op"))
    _, first_part, collective, size = np.unique(
        rows["instance"], return_index=True, return_inverse=True, return_counts=True
    )
    roots = np.flatnonzero(rows["rank"] == rows["root"])
    root = np.zeros(len(size), np.int32)
    root[collective[roots]] = roots - first_part[collective[roots]]
    ops = [_OP_NUMBERS[name] for name in stored["op"].take(first_part).to_pylist()]
    return {
        "collectives": {
            "op": np.array(ops, np.int8),
            "first_part": first_part,
            "size": size.astype(np.int32),
            "root": root,
        },
        "parts": {"collective": collective}
        | {column: rows[column] for column in ("rank", "path", "bytes", "received_bytes")},
        "pair_sizes": _pair_sizes(stored, peer_bytes),
    }


def _pair_sizes(stored: pa.Table, peer_bytes: pa.Table) -> Columns:
    parts = stored.select(["instance", "comm_rank", "span"]).append_column("part", [np.arange(len(stored))])
    senders = parts.drop_columns("comm_rank").rename_columns({"part": "from_part"})
    receivers = parts.drop_columns("span").rename_columns({"part": "to_part", "comm_rank": "peer_comm_rank"})
    pairs = peer_bytes.join(senders, "span", join_type="inner")
    pairs = pairs.join(receivers, ["instance", "peer_comm_rank"], join_type="inner")
    pairs = pairs.sort_by([("from_part", "ascending"), ("to_part", "ascending")])
    return to_columns(pairs.select(["from_part", "to_part", "bytes"]))
