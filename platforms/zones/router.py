"""Turns SimGrid's routes into Tracewind's: named, classed, changed by the scenario, and with loopbacks."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from ..links import Link, LinkClass, Sharing
from .grammar import Part
from .hosts import HostGroup
from .network import ZonedNetwork

StockLink = tuple[str, float, float, bool]  # name, bytes per second, latency, is it a fat pipe
StockRouting = Callable[[tuple[int, str], tuple[int, str]], tuple[list[StockLink], float]]

_ROUNDING = 1e-9


class Router:
    def __init__(self, network: ZonedNetwork, ask_simgrid: StockRouting) -> None:
        self._network = network
        self._layout = network.layout
        self._hosts = network.layout.hosts
        self._ask_simgrid = ask_simgrid
        self._looped = network.hosts_with_a_route_to_themselves()
        self._ends = _ends_of_links(network)
        self._links: dict[StockLink, Link | int] = {}

    def route(self, source: int, target: int) -> list[Link]:
        first, last = self._hosts.group_of(source), self._hosts.group_of(target)
        if first is last and first.part in self._network.shaped:
            return self._through_shape(source, target)
        ends = (source, first.name_of(source)), (target, last.name_of(target))
        if source == target:
            return self._loopback(first, ends[0])
        if self._network.islands[first] != self._network.islands[last]:
            raise self._network.no_route(source, target)
        stock_links, latency_s = self._ask_simgrid(*ends)
        if not stock_links and not latency_s:
            raise self._network.no_route(source, target)
        links = list(self._translated(stock_links))
        distance_s = latency_s - sum(link[2] for link in stock_links)
        if distance_s > _ROUNDING * latency_s:
            links.append(self._distance(ends[0][1], ends[1][1], distance_s))
        return links

    def _loopback(self, group: HostGroup, host: tuple[int, str]) -> list[Link]:
        name = host[1]
        if name not in self._looped:
            return [Link(f"{name}:loopback", name, name, self._network.loopback_of(group))]
        # The file may give one link to many hosts, or to routes between hosts too.
        return [
            replace(link, source=name, target=name) if link.source != link.target else link
            for link in self._translated(self._ask_simgrid(host, host)[0])
        ]

    def _distance(self, source: str, target: str, latency_s: float) -> Link:
        """Vivaldi zones add a latency that belongs to no link."""
        latency_s *= math.prod(change.latency_scale for change in self._network.changes)
        link_class = LinkClass("distance", math.inf, latency_s, Sharing.FATPIPE)
        return Link(f"{source}->{target}:distance", source, target, link_class)

    def _translated(self, stock_links: list[StockLink]) -> Iterator[Link]:
        # On the way to a bypass, SimGrid routes a gateway to itself.
        stock_links = [stock for stock in stock_links if not self._is_stock_loopback(stock[0])]
        for stock in stock_links:
            if stock not in self._links:
                self._links[stock] = self._link(*stock)
        entry = None
        for step in map(self._links.__getitem__, stock_links):
            if isinstance(step, Link):
                yield step
            elif entry is None:
                entry = step
            else:
                yield from self._through_shape(entry, step)
                entry = None

    def _is_stock_loopback(self, name: str) -> bool:
        return name.endswith(("_loopback", "__loopback__")) and name not in self._layout.links

    def _through_shape(self, source: int, target: int) -> list[Link]:
        group = self._hosts.group_of(source)
        links = self._network.shaped[group.part].route(source - group.nodes.start, target - group.nodes.start)
        return [replace(link, name=f"{group.part.name}/{link.name}") for link in links]

    def _link(self, name: str, bytes_per_s: float, latency_s: float, is_fat_pipe: bool) -> Link | int:
        """Or the node at which a route enters or leaves a cluster that has a shape."""
        if declared := self._layout.declared_link(name):
            _check_usable(declared)
            source, target = self._ends.get(name, (f"{name}:in", f"{name}:out"))
            kind = "loopback" if source == target else declared.tag
        elif private := self._layout.private_link(name):
            node, direction = private
            part, host = self._hosts.group_of(node).part, self._hosts.name_of(node)
            if part in self._network.shaped:
                return node
            hub = part.parent.name if part.parent and part.tag != "cluster" else part.name
            if direction == "limiter":
                return Link(name, host, host, self._limiter(part))
            source, target, kind = (hub, host, "node") if direction == "DOWN" else (host, hub, "node")
        else:
            source, target, kind = f"{name}:in", f"{name}:out", "backbone"
        link_class = LinkClass(
            kind, bytes_per_s, latency_s, Sharing.FATPIPE if is_fat_pipe else Sharing.SHARED
        )
        for change in self._network.changes if kind != "loopback" else ():
            link_class = change.applied_to(link_class)
        return Link(name, source, target, link_class)

    def _limiter(self, cluster: Part) -> LinkClass:
        """It keeps its worth in a node's links, and is worth at least one, so that it cannot hide a what-if."""
        limiter = LinkClass("limiter", cluster.values["limiter_link"], 0, Sharing.SHARED)
        links = max(limiter.bytes_per_s / cluster.values["bw"], 1)
        for change in self._network.changes:
            bytes_per_s = change.bytes_per_s and change.bytes_per_s * links
            limiter = replace(change, bytes_per_s=bytes_per_s, latency_s=None).applied_to(limiter)
        return limiter


def _check_usable(link: Part) -> None:
    if link.values.get("state") == "OFF":
        raise link.fault(f"a message must cross the link '{link.name}', which is off. Remove state=\"OFF\".")
    assert link.parent
    if link.values.get("sharing_policy") == "WIFI" or link.parent.values["routing"] == "Wifi":
        raise link.fault(
            f"a message must cross the WIFI link '{link.name}', and Tracewind has no model of radio. "
            "Describe it as a SHARED link in a Full zone, or place the ranks elsewhere."
        )


def _ends_of_links(network: ZonedNetwork) -> dict[str, tuple[str, str]]:
    """A <link> has no ends of its own. It takes those of the shortest route that names it, if not a loopback."""
    ends: dict[str, tuple[str, str]] = {}
    for host_link in network.layout.root.all_of("host_link"):
        assert host_link.parent
        ends.setdefault(host_link.values["up"], (host_link.name, host_link.parent.name))
        ends.setdefault(host_link.values["down"], (host_link.parent.name, host_link.name))
    routes = network.layout.routes
    for route in sorted(
        routes, key=lambda each: (each.values["src"] == each.values["dst"], len(each.children))
    ):
        there = route.values["src"], route.values["dst"]
        for step in route.children:
            direction = step.values.get("direction", "NONE")
            if direction == "NONE":
                ends.setdefault(step.name, there)
            else:
                ends.setdefault(f"{step.name}_{direction}", there)
                ends.setdefault(f"{step.name}_{'DOWN' if direction == 'UP' else 'UP'}", (there[1], there[0]))
    return ends
