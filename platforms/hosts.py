"""A cluster's nodes, all alike. A name is a prefix, a number from the `radical`, and a suffix."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..store.errors import TracewindError
from .machine import Numbers
from .names import spelled


@dataclass(frozen=True)
class ClusterHosts:
    prefix: str
    radical: tuple[range, ...]
    suffix: str
    cores: int = 1
    flops: float = 0

    def __len__(self) -> int:
        return sum(map(len, self.radical))

    def first(self, nodes: int) -> "ClusterHosts":
        kept = []
        for numbers in self.radical:
            kept.append(numbers[:nodes])
            nodes -= len(kept[-1])
        return replace(self, radical=tuple(filter(None, kept)))

    def cores_of(self, node: int) -> int:
        return self.cores

    def cores_of_all(self, nodes: Numbers) -> Numbers:
        return np.full(len(nodes), self.cores)

    def flops_of_all(self, nodes: Numbers) -> NDArray[np.float64]:
        return np.full(len(nodes), self.flops, np.float64)

    def names_of_all(self, nodes: Numbers) -> pa.Array:
        before = np.cumsum([0, *map(len, self.radical[:-1])])
        shifts = np.array([numbers.start for numbers in self.radical]) - before
        return spelled(self.prefix, nodes + shifts[np.searchsorted(before, nodes, "right") - 1], self.suffix)

    def name_of(self, node: int) -> str:
        for numbers in self.radical:
            if node < len(numbers):
                return f"{self.prefix}{numbers[node]}{self.suffix}"
            node -= len(numbers)
        raise IndexError(node)

    def node_named(self, name: str) -> int | None:
        match = re.fullmatch(f"{re.escape(self.prefix)}(0|[1-9][0-9]{{0,11}}){re.escape(self.suffix)}", name)
        if not match:
            return None
        nodes_before = 0
        for numbers in self.radical:
            if int(match[1]) in numbers:
                return nodes_before + numbers.index(int(match[1]))
            nodes_before += len(numbers)
        return None


def read_radical(text: str) -> tuple[range, ...]:
    ranges = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,12})\s*(?:-\s*([0-9]{1,12})\s*)?", part)
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise TracewindError(f'"{text}" is malformed. Write rising ranges, like "0-63" or "1-8,12".')
        ranges.append(range(int(match[1]), int(match[2] or match[1]) + 1))
    ordered = sorted(ranges, key=lambda numbers: numbers.start)
    if any(first.stop > second.start for first, second in pairwise(ordered)):
        raise TracewindError(f'"{text}" names a node twice. Write ranges that do not overlap.')
    return tuple(ranges)
