"""Puts ranks on a platform's nodes."""

import random
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, chain, islice, repeat
from pathlib import Path

from ..store.errors import TracewindError, suggest
from ..store.units import counted
from .machine import Platform

STRATEGIES = ("block", "cyclic", "random")
BY_TRAFFIC = "traffic"  # a block placement that replay/packing.py reorders, since it takes the run's messages
_SKIPPED_HOSTS = ("skipped_hosts", "unreachable_hosts")
_HOSTFILE_LINE = re.compile(r"(?P<name>\S+)(:|\s+slots=)(?P<count>[1-9][0-9]{0,8})")


@dataclass(frozen=True)
class Placement:
    method: str
    nodes: list[int]  # by rank
    ranks_per_core: int = 1
    cores_per_rank: int = 1

    def cores_by_node(self) -> dict[int, int]:
        """How many each node's ranks use."""
        return {
            node: -(-ranks * self.cores_per_rank // self.ranks_per_core)
            for node, ranks in Counter(self.nodes).items()
        }

    @property
    def most_on_a_node(self) -> int:
        return max(Counter(self.nodes).values())

    def __str__(self) -> str:
        sharing = f" and {self.ranks_per_core} per core" if self.ranks_per_core > 1 else ""
        return (
            f"{counted(len(self.nodes), 'rank')} on {counted(len(set(self.nodes)), 'node')}, "
            f"{self.most_on_a_node} per node{sharing}, {self.method}"
        )


def place_ranks(
    platform: Platform,
    ranks: int,
    method: str,
    ranks_per_node: int | None,
    seed: int,
    ranks_per_core: int = 1,
    cores_per_rank: int = 1,
) -> Placement:
    """`method` is one of STRATEGIES or the path of a file. By default a node takes all that its cores hold."""
    if method not in STRATEGIES:
        listed = _from_file(platform, ranks, Path(method), ranks_per_node)
        return replace(listed, ranks_per_core=ranks_per_core, cores_per_rank=cores_per_rank)

    def places_on(node: int) -> int:
        return ranks_per_node or max(1, platform.hosts.cores_of(node) * ranks_per_core // cores_per_rank)

    pools = {pool: places_on(pool.start) for pool in platform.compute_pools}
    if ranks > sum(len(pool) * places for pool, places in pools.items()):
        raise _too_many(platform, ranks, pools)
    chance = random.Random(seed)
    candidates = _drawn(pools, ranks, chance) if method == "random" else chain.from_iterable(pools)
    allocation: dict[int, int] = {}  # each node's places
    unplaced = ranks
    for node in candidates:
        allocation[node] = min(places_on(node), ranks)
        if (unplaced := unplaced - allocation[node]) <= 0:
            break
    seats = [(node, turn) for node, places in allocation.items() for turn in range(places)]
    if method == "cyclic":
        seats.sort(key=lambda seat: seat[1])
    nodes = [node for node, _ in seats[:ranks]]
    if method == "random":
        chance.shuffle(nodes)
    name = f"{method} placement{f' (seed {seed})' if method == 'random' else ''}"
    return Placement(name, nodes, ranks_per_core, cores_per_rank)


def _drawn(pools: dict[range, int], ranks: int, chance: random.Random) -> Iterator[int]:
    """Enough nodes for the ranks, even if all are of the smallest kind."""
    ranges = list(pools)
    before = [0, *accumulate(map(len, ranges))]
    for index in chance.sample(range(before[-1]), min(before[-1], -(-ranks // min(pools.values())))):
        pool = bisect_right(before, index) - 1
        yield ranges[pool][index - before[pool]]


def _too_many(platform: Platform, ranks: int, pools: dict[range, int]) -> TracewindError:
    nodes, sizes = sum(map(len, pools)), set(pools.values())
    each = counted(max(sizes), "rank") if len(sizes) == 1 else f"{min(sizes):,} to {max(sizes):,} ranks"
    skipped = "".join(f"\n{each.message}" for each in platform.problems if each.code in _SKIPPED_HOSTS)
    return TracewindError(
        f"The run has {ranks:,} ranks, but {platform.name} holds "
        f"{sum(len(pool) * places for pool, places in pools.items()):,} ({counted(nodes, 'node')} of {each}). "
        f"Choose a larger platform, or --set ranks_per_node={-(-ranks // nodes)}.{skipped}"
    )


def _from_file(platform: Platform, ranks: int, path: Path, ranks_per_node: int | None) -> Placement:
    lines = [
        _read_line(platform, entry, f"{path}, line {number}")
        for number, line in enumerate(_read_text(path).splitlines(), start=1)
        if (entry := line.partition("#")[0].strip())
    ]
    nodes = list(islice(chain.from_iterable(repeat(node, count) for node, count in lines), ranks))
    if len(nodes) < ranks:
        raise TracewindError(
            f"{path} places {counted(len(nodes), 'rank')}, but the run has {ranks:,}. "
            "Write a line for each rank."
        )
    placement = Placement(f"placed by {path.name}", nodes)
    if ranks_per_node and placement.most_on_a_node > ranks_per_node:
        raise TracewindError(
            f"{path} puts {placement.most_on_a_node} ranks on one node, "
            f"but ranks_per_node is {ranks_per_node}. Change one of the two."
        )
    return placement


def _read_text(path: Path) -> str:
    try:
        content = path.read_bytes()
    except OSError as error:
        names = (*STRATEGIES, BY_TRAFFIC)
        raise TracewindError(
            f"The placement '{path}' is not {', '.join(names)} or a readable file ({error.strerror})."
            f"{suggest(str(path), names)}"
        ) from error
    is_utf_16 = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    return content.decode("utf-16" if is_utf_16 else "utf-8-sig", errors="replace")


def _read_line(platform: Platform, entry: str, place: str) -> tuple[int, int]:
    """A node, and how many ranks in a row it takes."""
    several = _HOSTFILE_LINE.fullmatch(entry)
    # Only a name takes a count, since 3:5 could as well put rank 3 on node 5.
    if several and platform.hosts.node_named(entry) is None and not several["name"].isdigit():
        entry, count = several["name"], int(several["count"])
    else:
        count = 1
    try:
        return node_of(platform, entry), count
    except TracewindError as error:
        raise TracewindError(f"{place}: {error} Write one node on each line.") from error


def node_of(platform: Platform, entry: str) -> int:
    node = platform.hosts.node_named(entry)
    example = platform.hosts.name_of(0)
    # Where the names are numbers themselves, a number could mean two nodes.
    takes_numbers = not example.isdigit()
    if node is None and takes_numbers and re.fullmatch("[0-9]{1,12}", entry) and int(entry) < platform.nodes:
        node = int(entry)
    if node is None:
        by_number = f" or its number (0 to {platform.nodes - 1})" if takes_numbers else ""
        raise TracewindError(
            f"{platform.name} has no node '{entry}'. Give its name (like {example}){by_number}."
        )
    return node
