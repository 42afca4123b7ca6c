"""The spanning trees over which a task runtime reduces and broadcasts, as relays."""

from collections.abc import Iterable, Mapping

from ..relays import Relays

BRANCHES = 4  # as in Charm++


def depth(members: int) -> int:
    levels, last = 0, members - 1
    while last > 0:
        levels, last = levels + 1, _parent(last)
    return levels


def gather(relays: Relays, ready: Mapping[int, list[int]], path: int, size_bytes: int = 0) -> tuple[int, int]:
    """`ready` has the relays that each rank waits for. Gives the root, and a relay that arrives once it has all."""
    ranks = sorted(ready)
    awaited = [list(ready[rank]) for rank in ranks]
    for child in range(len(ranks) - 1, 0, -1):
        parent = _parent(child)
        awaited[parent].append(
            relays.flow(ranks[child], ranks[parent], path, size_bytes, after=awaited[child])
        )
    return ranks[0], relays.join(after=awaited[0])


def spread(
    relays: Relays, root: int, ready: int, receivers: Iterable[int], path: int, size_bytes: int = 0
) -> dict[int, int]:
    """For the root and each receiver, a relay that arrives once it has the news. The root's is `ready`."""
    ranks = [root, *sorted(set(receivers) - {root}, key=lambda rank: (rank < root, rank))]
    arrivals = [ready]
    for child in range(1, len(ranks)):
        parent = _parent(child)
        arrivals.append(relays.flow(ranks[parent], ranks[child], path, size_bytes, after=[arrivals[parent]]))
    return dict(zip(ranks, arrivals, strict=True))


def _parent(member: int) -> int:
    return (member - 1) // BRANCHES
