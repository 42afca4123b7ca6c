"""The rows of `messages`, `collectives` and `peer_bytes` that one statement makes in all its turns.

An array with two dimensions has a column for each turn.
"""

import numpy as np

from ...store.columns import NONE, Columns
from ...store.program import WITH_OWN_BLOCKS, Statement
from ..timeline import Array, ranges
from .communicators import Communicators
from .course import Course


def exchanged(course: Course, exchange: Statement, turns: Array) -> Columns:
    """With the further column `receive_path`."""
    sender, receiver, size_bytes = course.program.messages_of(exchange).values()
    receives = np.bincount(receiver, minlength=course.program.ranks)
    starts, done = course.starts[:, turns], course.completing_calls(exchange, turns)
    return _flattened(
        sender=sender,
        receiver=receiver,
        bytes=course.jittered(size_bytes, np.arange(len(sender)), turns),
        path=np.int32(exchange.send_path),
        receive_path=np.int32(exchange.receive_path),
        recv_span=starts[receiver] + 2 * _equals_before(receiver)[:, None],
        send_span=starts[sender] + 2 * (receives[sender] + _equals_before(sender))[:, None],
        recv_done_span=done[receiver],
        send_done_span=done[sender],
    )


def taken_part(
    course: Course, collective: Statement, turns: Array, communicators: Communicators
) -> tuple[Columns, Columns | None]:
    """Its parts, with their `turn` and their `comm` counted from 0; and an alltoallv's `peer_bytes`."""
    members = communicators.members
    spans, peer_bytes = course.starts[np.ix_(members, turns)], None
    if collective.op == "alltoallv":
        size_bytes, peer_bytes = _between_pairs(course, collective, turns, communicators, spans)
    else:
        subjects = members if collective.op in WITH_OWN_BLOCKS else communicators.rank_at(0)
        size_bytes = course.jittered(communicators.values(collective.amounts), subjects, turns)
    parts = _flattened(
        turn=turns[None, :],
        comm=communicators.of_member,
        rank=members,
        comm_rank=communicators.comm_ranks(),
        root=np.int64(NONE) if collective.root == NONE else communicators.rank_at(collective.root),
        bytes=size_bytes,
        path=np.int32(collective.send_path),
        span=spans,
        done_span=course.completing_calls(collective, turns)[members],
    )
    return parts, peer_bytes


def _between_pairs(
    course: Course, alltoallv: Statement, turns: Array, communicators: Communicators, spans: Array
) -> tuple[Array, Columns]:
    """All that each member sends, and the pairs. Senders and receivers are counted among the members."""
    amounts, factors = map(communicators.values, (alltoallv.amounts, alltoallv.factors))
    receivers = communicators.count_nonzero(alltoallv.factors)
    peers = np.where(amounts > 0, receivers[communicators.of_member], 0)
    sender = np.repeat(np.arange(len(peers)), peers)
    receiver = np.flatnonzero(factors)[
        ranges((receivers.cumsum() - receivers)[communicators.of_member], peers)
    ]
    subjects = communicators.members[sender] * course.program.ranks + communicators.members[receiver]
    size_bytes = course.jittered(amounts[sender] * factors[receiver], subjects, turns)
    sent_bytes = np.zeros(spans.shape, np.int64)
    sent_bytes[peers > 0] = np.add.reduceat(size_bytes, (peers.cumsum() - peers)[peers > 0])
    peer_comm_rank = communicators.comm_ranks().astype(np.int32)[receiver]
    return sent_bytes, _flattened(span=spans[sender], peer_comm_rank=peer_comm_rank, bytes=size_bytes)


def _flattened(**columns: Array | np.generic) -> Columns:
    """A row for each cell of the widest. An array with one dimension is the same in each turn."""
    arrays = (np.reshape(column, (-1, 1)) if column.ndim == 1 else column for column in columns.values())
    return dict(zip(columns, map(np.ravel, np.broadcast_arrays(*arrays)), strict=True))


def _equals_before(ranks: Array) -> Array:
    """For each, how often it has come up before."""
    order, counts = np.argsort(ranks, kind="stable"), np.bincount(ranks)
    places = np.empty(len(ranks), np.int64)
    places[order] = np.arange(len(ranks)) - np.repeat(counts.cumsum() - counts, counts)
    return places
