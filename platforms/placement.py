"""Puts ranks on a platform's nodes."""

import random
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ..store.errors import TracewindError, suggest
from ..store.units import counted
from .machine import Platform

STRATEGIES = ("block", "cyclic", "random")


@dataclass(frozen=True)
class Placement:
    method: str
    nodes: list[int]  # by rank

    @property
    def most_on_a_node(self) -> int:
        return max(Counter(self.nodes).values())

    def __str__(self) -> str:
        return (
            f"{counted(len(self.nodes), 'rank')} on {counted(len(set(self.nodes)), 'node')}, "
            f"{self.most_on_a_node} per node, {self.method}"
        )


def place_ranks(
    platform: Platform, ranks: int, method: str, ranks_per_node: int | None, seed: int
) -> Placement:
    """`method` is one of STRATEGIES or the path of a file. By default a node takes a rank for each core."""
    if method not in STRATEGIES:
        return _from_file(platform, ranks, Path(method), ranks_per_node)
    per_node = ranks_per_node or platform.hosts.cores_of(0)
    nodes_needed = -(-ranks // per_node)
    if nodes_needed > platform.nodes:
        raise TracewindError(
            f"The run has {ranks:,} ranks, but {platform.name} holds {platform.nodes * per_node:,} "
            f"({counted(platform.nodes, 'node')} of {counted(per_node, 'rank')}). Choose a larger platform, "
            f"or --set ranks_per_node={-(-ranks // platform.nodes)}."
        )
    if method == "cyclic":
        return Placement("cyclic placement", [rank % nodes_needed for rank in range(ranks)])
    nodes = [rank // per_node for rank in range(ranks)]
    if method == "block":
        return Placement("block placement", nodes)
    chance = random.Random(seed)
    allocation = chance.sample(range(platform.nodes), nodes_needed)
    chance.shuffle(nodes)
    return Placement(f"random placement (seed {seed})", [allocation[node] for node in nodes])


def _from_file(platform: Platform, ranks: int, path: Path, ranks_per_node: int | None) -> Placement:
    nodes = [
        _node_from(platform, entry, f"{path}, line {number}")
        for number, line in enumerate(_read_text(path).splitlines(), start=1)
        if (entry := line.partition("#")[0].strip())
    ]
    if len(nodes) < ranks:
        raise TracewindError(
            f"{path} places {counted(len(nodes), 'rank')}, but the run has {ranks:,}. "
            "Write a line for each rank."
        )
    placement = Placement(f"placed by {path.name}", nodes[:ranks])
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
        raise TracewindError(
            f"The placement '{path}' is not {', '.join(STRATEGIES)} or a readable file ({error.strerror})."
            f"{suggest(str(path), STRATEGIES)}"
        ) from error
    is_utf_16 = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    return content.decode("utf-16" if is_utf_16 else "utf-8-sig", errors="replace")


def _node_from(platform: Platform, entry: str, place: str) -> int:
    try:
        return node_of(platform, entry)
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
