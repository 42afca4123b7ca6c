"""The plan's tables of collectives, their parts, and the sizes between pairs."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from ..store.columns import NONE, Columns, to_columns
from .algorithms import OP_NUMBERS, Algorithms
from .timeline import Array

_BETWEEN_ALL_PAIRS = ("allgather", "allgatherv", "alltoall", "alltoallv", "alltoallw")
_TO_EACH_ITS_BLOCK = ("reduce_scatter", "reduce_scatter_block")


def taking_part(stored: pa.Table) -> pa.Table:
    """The stored rows, less those of an intercommunicator's ranks that stand by while the root, one of their own
    group, talks to the other."""
    rows = to_columns(stored.select(["instance", "rank", "root", "side"]))
    is_root = (rows["rank"] == rows["root"]) & (rows["side"] != NONE)
    group = 2 * rows["instance"] + rows["side"]
    return stored.filter(is_root | (rows["side"] == NONE) | ~np.isin(group, group[is_root]))


def plan_collectives(parts: pa.Table, peer_bytes: pa.Table, algorithms: Algorithms) -> dict[str, Columns]:
    """A part is known by its row in `parts`, which is sorted by instance and then by `comm_rank`."""
    rows = to_columns(parts.drop_columns("op"))
    _, first_part, collective, size = np.unique(
        rows["instance"], return_index=True, return_inverse=True, return_counts=True
    )
    roots = np.flatnonzero(rows["rank"] == rows["root"])
    root = np.zeros(len(size), np.int32)
    root[collective[roots]] = roots - first_part[collective[roots]]
    names = parts["op"].take(first_part).to_pylist()
    is_across = rows["side"][first_part] != NONE
    collectives: Columns = {"first_part": first_part, "size": size.astype(np.int32), "root": root}
    collectives |= algorithms.assign(
        np.array([OP_NUMBERS.get(name, NONE) for name in names]), collectives, rows
    )
    pairs = [_recorded_pairs(rows, collective, to_columns(peer_bytes))]
    for index, name in enumerate(names):
        members = np.arange(first_part[index], first_part[index] + size[index])
        if name in _BETWEEN_ALL_PAIRS + _TO_EACH_ITS_BLOCK and is_across[index]:
            pairs += _pairs_across(rows, members, name)
            names[index] = "listed"
        elif name.startswith("neighbor"):
            names[index] = "listed"
    listed = np.concatenate(pairs, axis=1)
    return {
        "choices": algorithms.columns(),
        "collectives": collectives | {"op": np.array([OP_NUMBERS[name] for name in names], np.int8)},
        "parts": {"collective": collective}
        | {column: rows[column] for column in ("rank", "path", "bytes", "received_bytes")},
        "pair_sizes": dict(
            zip(("from_part", "to_part", "bytes"), listed[:, np.lexsort(listed[1::-1])], strict=True)
        ),
    }


def _recorded_pairs(rows: Columns, collective: Array, peer_bytes: Columns) -> Array:
    """Three rows: the sending parts, the receiving parts, and the bytes. Parts that are missing are left out."""
    by_span = np.argsort(rows["span"])
    sender, is_there = _find(rows["span"][by_span], peer_bytes["span"])
    sender, peer, size_bytes = (
        by_span[sender],
        peer_bytes["peer_comm_rank"][is_there],
        peer_bytes["bytes"][is_there],
    )
    # An intercommunicator's first group names peers in the second, whose ranks count after its own.
    first_group_size = np.bincount(collective, weights=rows["side"] == 0).astype(np.int64)
    peer = peer + np.where(rows["side"][sender] == 0, first_group_size[collective[sender]], 0)
    receiver, is_there = _find((collective << 32) + rows["comm_rank"], (collective[sender] << 32) + peer)
    return np.stack([sender[is_there], receiver, size_bytes[is_there]])


def _find(ordered: Array, wanted: Array) -> tuple[Array, Array]:
    """The indices of those of `wanted` that are in `ordered`, and which those are."""
    is_there = np.isin(wanted, ordered)
    return np.searchsorted(ordered, wanted[is_there]), is_there


def _pairs_across(rows: Columns, members: Array, name: str) -> Iterator[Array]:
    """From each group of an intercommunicator to the other, unless the recorder has listed the sizes."""
    is_uneven = name in ("alltoallv", "alltoallw")
    if is_uneven and rows["received_bytes"][members[0]] == NONE:
        return
    for side in (0, 1):
        is_sender = rows["side"][members] == side
        sender, receiver = (grid.ravel() for grid in np.meshgrid(members[is_sender], members[~is_sender]))
        size_bytes = rows["bytes"][receiver if name in _TO_EACH_ITS_BLOCK else sender]
        if is_uneven:
            share = rows["received_bytes"][receiver] / max(rows["bytes"][members[is_sender]].sum(), 1)
            size_bytes = np.rint(size_bytes * share).astype(np.int64)
        yield np.stack([sender, receiver, size_bytes])[:, size_bytes > 0]
