"""A network of zones. SimGrid knows its routes, so `replay` finds them, through router.py."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from ...store.columns import Columns
from ...store.errors import TracewindError
from ...store.units import counted
from ..config import Loopback
from ..links import Link, LinkChange, LinkClass, Sharing, class_columns
from ..machine import Network
from .grammar import Part
from .hosts import HostGroup
from .layout import Layout
from .stock_xml import StockXml

_STOCK_LOOPBACK_BYTES_PER_S = 10e9


@dataclass(frozen=True)
class ZonedNetwork:
    layout: Layout
    islands: dict[HostGroup, int]
    shaped: dict[Part, Network]  # the clusters that Tracewind routes itself
    configured_loopback: Loopback
    changes: tuple[LinkChange, ...] = ()
    nodes_in_use: frozenset[int] = frozenset()

    @property
    def description(self) -> str:
        parts = Counter(group.part.tag for group in self.layout.hosts.groups)
        if parts == {"cluster": 1}:
            has_backbone = self.layout.hosts.groups[0].part.values.get("bb_bw")
            return f"flat cluster{' with a backbone' if has_backbone else ''}"
        zones = counted(len(self.layout.root.all_of("zone")), "zone")
        return f"{' and '.join(counted(count, tag) for tag, count in parts.items())} in {zones}"

    @property
    def is_random(self) -> bool:
        return False

    @property
    def is_adaptive(self) -> bool:
        return False

    @property
    def loopback_is_assumed(self) -> bool:
        """Whether it is for any node in use."""
        looped = self.hosts_with_a_route_to_themselves()
        return self.configured_loopback.bytes_per_s is None and any(
            not self.layout.hosts.group_of(node).part.values.get("loopback_bw")
            for node in self.nodes_in_use
            if self.layout.hosts.name_of(node) not in looped
        )

    def hosts_with_a_route_to_themselves(self) -> set[str]:
        return {
            route.values["src"] for route in self.layout.routes if route.values["src"] == route.values["dst"]
        }

    def loopback_of(self, group: HostGroup) -> LinkClass:
        values, configured = group.part.values, self.configured_loopback
        assumed_bytes_per_s = values.get("bw", _STOCK_LOOPBACK_BYTES_PER_S)
        return LinkClass(
            "loopback",
            values.get("loopback_bw") or configured.bytes_per_s or assumed_bytes_per_s,
            values.get("loopback_lat", 0 if values.get("loopback_bw") else configured.latency_s),
            Sharing.FATPIPE,
        )

    def among(self, nodes: Iterable[int]) -> "ZonedNetwork":
        """Routes can be found only between these nodes."""
        return replace(self, nodes_in_use=frozenset(nodes))

    def adjusted(self, change: LinkChange) -> "ZonedNetwork":
        shaped = {cluster: network.adjusted(change) for cluster, network in self.shaped.items()}
        return replace(self, shaped=shaped, changes=(*self.changes, change))

    def routed(self, routing: str | None, seed: int) -> "ZonedNetwork":
        if routing not in (None, "minimal"):
            raise TracewindError(
                f"This platform ({self.description}) has only the routes that its file gives, so routing={routing} "
                "cannot apply. Drop it, or describe the machine as one <cluster> with a topology."
            )
        return self

    def describe_fabric(self) -> dict[str, Any]:
        return {"zones": self}

    def stock_xml(self) -> StockXml:
        return StockXml(self.layout, self.nodes_in_use)

    def route(self, source: int, target: int) -> list[Link]:
        raise TracewindError("Only SimGrid knows this platform's routes. Ask through tracewind.api.route.")

    def name_links(self, native_links: Columns) -> list[Link]:
        """Undoes `link_columns`."""
        rows = zip(*(native_links[column].tolist() for column in _LINK_COLUMNS), strict=True)
        return [
            Link(name, source, target, LinkClass(kind, bytes_per_s, latency_s, Sharing(sharing)))
            for name, source, target, kind, bytes_per_s, latency_s, sharing in rows
        ]

    def tabulate_links(self, native_links: Columns) -> pa.Table:
        links = self.name_links(native_links)
        names = {"link": "name", "source": "source", "target": "target"}
        return pa.table(
            {column: pa.array(native_links[native].tolist(), pa.string()) for column, native in names.items()}
            | class_columns([link.link_class for link in links])
        )

    def facts(self) -> dict[str, Any]:
        hosts = Counter[Part | None]()
        for group in self.layout.hosts.groups:
            hosts[group.part if group.part.tag == "cluster" else group.part.parent] += len(group.nodes)
        zones = [
            {
                "zone": name,
                "routing": zone.values.get("routing") or zone.values.get("topology", "FLAT"),
                "hosts": hosts[zone],
                "node_bytes_per_s": zone.values.get("bw"),
                "backbone_bytes_per_s": _backbone_bytes_per_s(zone),
            }
            for name, zone in self.layout.zones.items()
        ]
        counts = {"declared_links": len(self.layout.links), "declared_routes": len(self.layout.routes)}
        return {"topology": "zones", **counts, "zones": zones}

    def no_route(self, source: int, target: int, cause: str = "") -> TracewindError:
        hosts = self.layout.hosts
        return hosts.group_of(source).part.fault(
            f"there is no route from {hosts.name_of(source)} to {hosts.name_of(target)}{cause}. Join them with a "
            "<route>, or their zones with a <zoneRoute>, or keep ranks off one of them with --set placement=FILE."
        )

    def rejection(self, log: list[str]) -> TracewindError:
        """Explains what replay/engine/smpi/platform_file.hpp leaves on stderr."""
        *said, last = log
        step, *numbers = last.split()
        cause = _plain(next((line for line in said if line.strip()), ""))
        if step == "line":
            part = self.stock_xml().part_on(int(numbers[0]))
            return part.fault(
                f"SimGrid cannot load this <{part.tag}>: {cause or 'it crashes'}. Correct or remove it."
            )
        source, target = map(int, numbers)
        if re.match("No route|Bad gateways", cause):
            return self.no_route(source, target)
        cause = cause or 'it crashes or never ends, as it can with routing="Dijkstra"; Floyd does not'
        return self.no_route(source, target, f" that SimGrid can find ({cause})")


_LINK_COLUMNS = ("name", "source", "target", "class", "bytes_per_s", "latency_s", "sharing")


def link_columns(links: list[Link]) -> Columns:
    rows = [
        (link.name, link.source, link.target, kind.name, kind.bytes_per_s, kind.latency_s, int(kind.sharing))
        for link in links
        for kind in [link.link_class]
    ]
    return {column: np.array([row[index] for row in rows]) for index, column in enumerate(_LINK_COLUMNS)}


def _backbone_bytes_per_s(zone: Part) -> float | None:
    backbones = [child.values["bandwidth"] for child in zone.children if child.tag == "backbone"]
    return backbones[-1] if backbones else zone.values.get("bb_bw") or None


def _plain(complaint: str) -> str:
    """Without the time, source file and temporary file that SimGrid puts first, or the address of an object."""
    noise = r"^(\[[^\]]*\] |\S+\.[ch]pp:\d+: |Parse error at .*?:\d+: )+| \(0x[0-9a-f]+\)"
    return re.sub(noise, "", complaint).strip().rstrip(".!")
