"""Score-P records nothing of a receive that follows a matched probe. This finds each one a channel."""

from collections import Counter, defaultdict, deque

import pyarrow as pa

from ..store.session import Session, fetch

_UNRECORDED = -2  # kUnrecordedPeer in reader/rows.hpp
_CHANNEL = pa.schema({"order": pa.int64(), "peer": pa.int32(), "comm": pa.int64(), "tag": pa.int64()})


def name_channels(session: Session) -> set[int]:
    """Defines the view `named_receives`, and returns the ranks whose receives must be numbered again."""
    session.execute(f"CREATE VIEW unrecorded_receives AS FROM receives WHERE peer = {_UNRECORDED}")
    ranks = set(fetch(session, "SELECT DISTINCT rank FROM unrecorded_receives")["rank"].to_pylist())
    found = [channel for rank in sorted(ranks) for channel in _channels_of(session, rank)]
    session.register(
        "found",
        pa.Table.from_pylist([dict(zip(_CHANNEL.names, row, strict=True)) for row in found], _CHANNEL),
    )
    session.execute(
        f"""CREATE VIEW named_receives AS
           FROM receives WHERE peer != {_UNRECORDED}
           UNION ALL BY NAME
           SELECT r.* EXCLUDE (peer, comm, tag), peer: found.peer, comm: found.comm, tag: found.tag
           FROM unrecorded_receives r JOIN found USING ("order")"""
    )
    return ranks


def _channels_of(session: Session, rank: int) -> list[tuple[int, ...]]:
    """In its turn, each takes the oldest message of the channels that have more sends than recorded receives."""
    sent_ns: dict[tuple[int, ...], deque[int]] = defaultdict(deque)
    sends = "SELECT start_ns, rank, comm, tag FROM sends WHERE peer = ? ORDER BY start_ns"
    for send in session.execute(sends, [rank]).fetchall():
        sent_ns[send[1:]].append(send[0])
    posted = 'SELECT "order", peer, comm, tag FROM receives WHERE rank = ? ORDER BY start_ns, "order"'
    receives = [(row[0], row[1:]) for row in session.execute(posted, [rank]).fetchall()]
    spare = Counter({channel: len(times) for channel, times in sent_ns.items()})
    spare -= Counter(channel for _, channel in receives)
    found = []
    for order, channel in receives:
        if channel[0] == _UNRECORDED and spare:
            oldest = min(spare, key=lambda each: sent_ns[each][0])
            found.append((order, *oldest))
            sent_ns[oldest].popleft()
            spare -= Counter([oldest])
        elif sent_ns[channel]:
            sent_ns[channel].popleft()
    return found
