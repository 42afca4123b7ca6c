"""A network of a regular shape, which Tracewind routes itself."""

from dataclasses import dataclass, replace
from typing import Any

from ..store.columns import Columns, to_arrow
from ..store.errors import TracewindError
from . import _topology
from .hosts import ClusterHosts
from .links import Link, LinkChange, LinkClass, Sharing
from .shapes import Shape


@dataclass(frozen=True)
class ShapedNetwork:
    shape: Shape
    hosts: ClusterHosts
    cables: tuple[LinkClass, ...]
    loopback: LinkClass
    limiter: LinkClass
    loopback_is_assumed: bool = False

    @property
    def description(self) -> str:
        return self.shape.description

    @property
    def is_random(self) -> bool:
        return False

    @property
    def link_classes(self) -> tuple[LinkClass, ...]:
        return (self.loopback, self.limiter, *self.cables)

    def adjusted(self, change: LinkChange) -> "ShapedNetwork":
        return replace(self, cables=tuple(map(change.applied_to, self.cables)))

    def routed(self, routing: str | None, seed: int) -> "ShapedNetwork":
        if routing not in (None, "minimal"):
            raise TracewindError(f"The {self.description} has no routing '{routing}'. Use minimal.")
        return self

    def describe_fabric(self) -> dict[str, Any]:
        return {
            "kind": self.shape.kind,
            "sizes": self.shape.sizes,
            "classes": [(each.bytes_per_s, each.latency_s, int(each.sharing)) for each in self.link_classes],
        }

    def route(self, source: int, target: int) -> list[Link]:
        return self.name_links(_topology.route(self.describe_fabric(), source, target))

    def name_links(self, native_links: Columns) -> list[Link]:
        return [self._link(**row) for row in to_arrow(native_links).to_pylist()]

    def facts(self) -> dict[str, Any]:
        return {"topology": self.shape.kind}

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
