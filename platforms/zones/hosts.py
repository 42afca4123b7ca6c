"""The hosts of all zones, numbered in the file's order. No radical is ever expanded."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...store.errors import TracewindError
from ..hosts import ClusterHosts
from ..machine import Numbers
from ..shapes import MAX_NODES
from .grammar import Part


@dataclass(frozen=True, eq=False)
class HostGroup:
    """The hosts that one <cluster>, <cabinet>, <host> or <peer> declares."""

    part: Part
    nodes: range
    numbered: ClusterHosts | None
    flops: float

    @property
    def cores(self) -> int:
        return int(self.part.values.get("core", 1))

    def name_of(self, node: int) -> str:
        return self.numbered.name_of(node - self.nodes.start) if self.numbered else self.part.name

    def __str__(self) -> str:
        first, last = self.name_of(self.nodes[0]), self.name_of(self.nodes[-1])
        return first if first == last else f"{first} to {last}"


class ZonedHosts:
    def __init__(self, root: Part) -> None:
        self.groups: list[HostGroup] = []
        self._lone: dict[str, int] = {}
        self._by_affixes: dict[tuple[str, str], list[HostGroup]] = defaultdict(list)
        for part in root.all_of("cluster", "cabinet", "host", "peer"):
            self._add(part)
        self._affix_lengths = {(len(prefix), len(suffix)) for prefix, suffix in self._by_affixes}
        self._check_names()

    def __len__(self) -> int:
        return self.groups[-1].nodes.stop if self.groups else 0

    def group_of(self, node: int) -> HostGroup:
        return self.groups[bisect_right(self.groups, node, key=lambda group: group.nodes.start) - 1]

    def name_of(self, node: int) -> str:
        return self.group_of(node).name_of(node)

    def cores_of(self, node: int) -> int:
        return self.group_of(node).cores

    def names_of_all(self, nodes: Numbers) -> pa.Array:
        distinct, index = np.unique(nodes, return_inverse=True)
        return pa.array(map(self.name_of, distinct.tolist()), pa.string()).take(index)

    def cores_of_all(self, nodes: Numbers) -> Numbers:
        return np.array([group.cores for group in self.groups])[self._group_index(nodes)]

    def flops_of_all(self, nodes: Numbers) -> NDArray[np.float64]:
        return np.array([group.flops for group in self.groups], np.float64)[self._group_index(nodes)]

    def _group_index(self, nodes: Numbers) -> Numbers:
        return np.searchsorted([group.nodes.start for group in self.groups], nodes, "right") - 1

    def node_named(self, name: str) -> int | None:
        return min(self._nodes_named(name), default=None)

    def _nodes_named(self, name: str) -> list[int]:
        nodes = [self._lone[name]] if name in self._lone else []
        for before, after in self._affix_lengths:
            for group in self._by_affixes.get((name[:before], name[len(name) - after :]), ()):
                if group.numbered and (index := group.numbered.node_named(name)) is not None:
                    nodes.append(group.nodes[index])
        return nodes

    def _add(self, part: Part) -> None:
        values, first = part.values, len(self)
        speeds, power_state = values["speed"], values.get("pstate", 0)
        if power_state >= len(speeds):
            raise part.fault(
                f"there is no speed for pstate {power_state}. Choose from 0 to {len(speeds) - 1}."
            )
        if "radical" in values:
            numbered = ClusterHosts(values["prefix"], values["radical"], values.get("suffix", ""))
            group = HostGroup(part, range(first, first + len(numbered)), numbered, speeds[power_state])
            self._by_affixes[numbered.prefix, numbered.suffix].append(group)
        else:
            group = HostGroup(part, range(first, first + 1), None, speeds[power_state])
            self._lone.setdefault(part.name, first)
        if group.nodes.stop > MAX_NODES:
            raise part.fault(f"the platform has over {MAX_NODES:,} hosts. Describe a smaller one.")
        self.groups.append(group)

    def _check_names(self) -> None:
        """Ranges of names that overlap do so at an end of one of them."""
        for group in self.groups:
            edges = [group.nodes.start]
            for numbers in group.numbered.radical if group.numbered else [range(1)]:
                edges.append(edges[-1] + len(numbers))
            for node in (node for start, stop in pairwise(edges) for node in (start, stop - 1)):
                name = group.name_of(node)
                first, *others = sorted({node, *self._nodes_named(name)})
                if others:
                    raise name_taken(self.group_of(others[0]).part, name, self.group_of(first).part)


def name_taken(part: Part, name: str, owner: Part) -> TracewindError:
    line = owner.element.place.rpartition(", ")[2]
    return part.fault(
        f"the name '{name}' is already taken by the <{owner.tag}> on {line}. Rename one of them."
    )
