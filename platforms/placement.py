"""Puts ranks on a platform's nodes."""

import random
import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, repeat
from pathlib import Path

import numpy as np

from ..store.errors import TracewindError, suggest
from ..store.units import counted
from .machine import Numbers, Platform

STRATEGIES = ("block", "cyclic", "random")
BY_TRAFFIC = "traffic"  # a block placement that replay/packing.py reorders, since it takes the run's messages
_SKIPPED_HOSTS = ("skipped_hosts", "unreachable_hosts")
_HOSTFILE_LINE = re.compile(r"(?P<name>\S+)(:|\s+slots=)(?P<count>[1-9][0-9]{0,8})")


@dataclass(frozen=True, eq=False)
class Placement:
    method: str
    nodes: Numbers  # by rank
    ranks_per_core: int = 1
    cores_per_rank: int = 1

    @cached_property
    def _occupancy(self) -> tuple[Numbers, Numbers]:
        return np.unique(self.nodes, return_counts=True)

    @property
    def nodes_in_use(self) -> Numbers:
        """Each once, in rising order."""
        return self._occupancy[0]

    @property
    def cores_in_use(self) -> Numbers:
        """On each of `nodes_in_use`."""
        return -(-self._occupancy[1] * self.cores_per_rank // self.ranks_per_core)

    @property
    def most_on_a_node(self) -> int:
        return int(self._occupancy[1].max())

    def __str__(self) -> str:
        sharing = f" and {self.ranks_per_core} per core" if self.ranks_per_core > 1 else ""
        return (
            f"{counted(len(self.nodes), 'rank')} on {counted(len(self.nodes_in_use), 'node')}, "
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
    candidates, places = _candidates(pools, ranks, chance if method == "random" else None)
    places = places[: np.searchsorted(places.cumsum(), ranks) + 1]
    seats = np.repeat(np.arange(len(places)), places)
    if method == "cyclic":
        turn_on_node = np.arange(len(seats)) - (places.cumsum() - places)[seats]
        seats = seats[np.argsort(turn_on_node, kind="stable")]
    nodes = candidates[seats[:ranks]]
    if method == "random":
        chance.shuffle(nodes.data)  # type: ignore[arg-type]
    name = f"{method} placement{f' (seed {seed})' if method == 'random' else ''}"
    return Placement(name, nodes, ranks_per_core, cores_per_rank)


def _candidates(pools: dict[range, int], ranks: int, chance: random.Random | None) -> tuple[Numbers, Numbers]:
    """The first nodes or random ones, with their places: enough, even if all are of the smallest kind."""
    before = np.cumsum([0, *map(len, pools)])
    count = min(int(before[-1]), -(-ranks // min(pools.values())))
    indices = np.array(chance.sample(range(before[-1]), count)) if chance else np.arange(count)
    pool = np.searchsorted(before, indices, "right") - 1
    starts, places = np.array([(each.start, min(places, ranks)) for each, places in pools.items()]).T
    return starts[pool] + indices - before[pool], places[pool]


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
    placement = Placement(f"placed by {path.name}", np.array(nodes, np.int64))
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
