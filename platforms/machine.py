"""A platform: the nodes of a machine, and the shape and speed of its network."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

from ..store.columns import Columns, to_arrow
from ..store.errors import TracewindError
from ..store.problems import Problem
from . import _topology
from .hosts import HostNames
from .shapes import Shape


class Sharing(IntEnum):
    """SimGrid's sharing policies, numbered as in topology/fabric.hpp."""

    SPLITDUPLEX = 0
    SHARED = 1
    FATPIPE = 2


@dataclass(frozen=True)
class LinkClass:
    name: str
    cable_bytes_per_s: float
    latency_s: float
    sharing: Sharing
    cables: int = 1

    @property
    def bytes_per_s(self) -> float:
        return self.cable_bytes_per_s * self.cables


@dataclass(frozen=True)
class Link:
    name: str
    source: str
    target: str
    link_class: LinkClass


@dataclass(frozen=True)
class Platform:
    name: str
    xml: bytes
    shape: Shape
    hosts: HostNames
    cores_per_node: int
    network: tuple[LinkClass, ...]
    loopback: LinkClass
    limiter: LinkClass
    loopback_is_assumed: bool = False
    problems: tuple[Problem, ...] = ()

    @property
    def nodes(self) -> int:
        return self.shape.nodes

    @property
    def link_classes(self) -> tuple[LinkClass, ...]:
        return (self.loopback, self.limiter, *self.network)

    def with_links(self, bytes_per_s: float | None, latency_s: float | None) -> "Platform":
        """The same machine with this bandwidth and latency, where given, on every cable of its network."""
        changes: dict[str, Any] = {"cable_bytes_per_s": bytes_per_s, "latency_s": latency_s}
        given = {field: value for field, value in changes.items() if value is not None}
        return replace(self, network=tuple(replace(link_class, **given) for link_class in self.network))

    def describe_fabric(self) -> dict[str, Any]:
        """What native code builds its Fabric from."""
        return {
            "kind": self.shape.kind,
            "sizes": self.shape.sizes,
            "classes": [(each.bytes_per_s, each.latency_s, int(each.sharing)) for each in self.link_classes],
        }

    def route(self, source: int, target: int) -> list[Link]:
        """The links that a message crosses between two nodes, which count from 0."""
        for node in (source, target):
            if not 0 <= node < self.nodes:
                raise TracewindError(f"{self.name} has no node {node}. Choose from 0 to {self.nodes - 1}.")
        return self.name_links(_topology.route(self.describe_fabric(), source, target))

    def name_links(self, native_links: Columns) -> list[Link]:
        return [self._link(**row) for row in to_arrow(native_links).to_pylist()]

    def _link(
        self,
        source_tier: int,
        source_index: int,
        target_tier: int,
        target_index: int,
        link_class: int,
        cable: int,
    ) -> Link:
        kind = self.link_classes[link_class]
        source = self._vertex_name(source_tier, source_index)
        target = self._vertex_name(target_tier, target_index)
        if source == target:
            return Link(f"{source}:{kind.name}", source, target, kind)
        arrow = "<->" if kind.sharing is Sharing.SHARED else "->"
        return Link(f"{source}{arrow}{target}{f'#{cable}' if cable else ''}", source, target, kind)

    def _vertex_name(self, tier: int, index: int) -> str:
        if tier == 0:
            return self.hosts.name_of(index)
        if self.shape.kind == "fattree":
            return f"switch-{tier}.{index}"
        return f"router-{index}" if self.shape.kind == "dragonfly" else "network"
