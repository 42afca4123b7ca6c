"""What the names in a platform stand for, and whether its routes use them rightly."""

import re
from collections.abc import Iterator

from ...store.errors import suggest
from .grammar import ROUTES, Part
from .hosts import ZonedHosts, name_taken

_TAKE_ROUTES = ("Full", "Floyd", "Dijkstra", "DijkstraCache")
_ROUTING_OF_HOME = {"cabinet": "Cluster", "backbone": "Cluster", "host_link": "Cluster", "peer": "Vivaldi"}


def router_of(cluster: Part) -> str:
    values = cluster.values
    return str(values.get("router_id", f"{values['prefix']}{cluster.name}_router{values.get('suffix', '')}"))


def ends_served_by(route: Part) -> list[tuple[str, str]]:
    source, target = route.values["src"], route.values["dst"]
    is_one_way = route.tag.startswith("bypass") or route.values.get("symmetrical") == "NO"
    return [(source, target)] if is_one_way else [(source, target), (target, source)]


class Layout:
    def __init__(self, root: Part) -> None:
        self.root = root
        self.hosts = ZonedHosts(root)
        self.routes = root.all_of(*ROUTES)
        self.zones: dict[str, Part] = {}  # a cluster is one too
        self.routers: dict[str, Part] = {}  # a cluster has one
        self.links: dict[str, Part] = {}
        self.named_nodes: set[int] = set()  # those that routes refer to
        if not self.hosts.groups:
            raise root.fault("the platform holds no host. Add a <cluster>, or a <zone> with hosts.")
        for part in root.all_of("zone", "cluster", "router", "link", "backbone"):
            self._declare(part)
        self._clusters = {
            group.part.name: group for group in self.hosts.groups if group.part.tag == "cluster"
        }
        for part in root.all_of("zone", "cluster"):
            (_check_zone if part.tag == "zone" else _check_cluster)(part)
        for host_link in root.all_of("host_link"):
            self._check_host_link(host_link)
        for route in self.routes:
            self._check_route(route)
        _check_no_route_repeats(self.routes)

    def declaration_of(self, point: str) -> Part | None:
        """The element that declares a host or a router."""
        node = self.hosts.node_named(point)
        return self.routers.get(point) if node is None else self.hosts.group_of(node).part

    def declared_link(self, name: str) -> Part | None:
        """SimGrid makes two links of a SPLITDUPLEX one, and adds _UP and _DOWN to its name."""
        whole = self.links.get(re.sub("_(UP|DOWN)$", "", name))
        is_half = whole and whole.values.get("sharing_policy") == "SPLITDUPLEX"
        return self.links.get(name, whole if is_half else None)

    def private_link(self, name: str) -> tuple[int, str] | None:
        """For a link that SimGrid makes for one host: the node, and "UP", "DOWN", "limiter" or nothing."""
        host = None
        if match := re.fullmatch(
            "(?P<cluster>.*)_link_(?P<number>[0-9]+)(_(?P<kind>UP|DOWN|limiter))?", name
        ):
            group = self._clusters.get(match["cluster"])
            if group and group.numbered:
                host = f"{group.numbered.prefix}{match['number']}{group.numbered.suffix}"
        if host is None and (match := re.fullmatch("link_(?P<host>.*)_(?P<kind>UP|DOWN)", name)):
            host = match["host"]
        node = None if host is None else self.hosts.node_named(host)
        if match is None or node is None or self.hosts.group_of(node).part.tag == "host":
            return None
        return node, match["kind"] or ""

    def _declare(self, part: Part) -> None:
        if part.tag in ("link", "backbone"):
            if self.links.setdefault(part.name, part) is not part:
                raise name_taken(part, part.name, self.links[part.name])
            return
        entries = [(self.routers if part.tag == "router" else self.zones, part.name)]
        for names, name in [*entries, (self.routers, router_of(part))] if part.tag == "cluster" else entries:
            if owner := self.zones.get(name) or self.declaration_of(name):
                raise name_taken(part, name, owner)
            names[name] = part

    def _check_host_link(self, host_link: Part) -> None:
        host = self.declaration_of(host_link.name)
        if not host or host.tag != "host" or host.parent is not host_link.parent:
            raise host_link.fault(
                f"this zone has no <host> '{host_link.name}'. Declare it, or correct the id."
            )
        for name in (host_link.values["up"], host_link.values["down"]):
            self._check_link(host_link, name, "NONE")

    def _check_route(self, route: Part) -> None:
        assert route.parent
        routing, is_bypass = route.parent.values["routing"], route.tag.startswith("bypass")
        is_loopback = routing in ("Cluster", "Vivaldi") and route.values["src"] == route.values["dst"]
        if routing not in _TAKE_ROUTES and not (is_bypass or is_loopback):
            raise route.fault(f'a zone with routing="{routing}" takes no <{route.tag}>. Use Full or Floyd.')
        for end in ("src", "dst"):
            if "gw_src" in route.values:
                self._check_gateway(route, end)
            elif (point := self._point(route, end)).parent is not route.parent and not is_bypass:
                raise route.fault(
                    f"'{route.values[end]}' is not in the zone '{route.parent.name}', but on "
                    f"{point.element.place.rpartition(', ')[2]}. Join two zones with a <zoneRoute>."
                )
        if not route.children:
            raise route.fault(f'this <{route.tag}> crosses no link. Add one: <link_ctn id="..."/>.')
        for step in route.children:
            self._check_link(step, step.name, step.values.get("direction", "NONE"))

    def _point(self, route: Part, attribute: str, hint: str = "") -> Part:
        name = route.values[attribute]
        if (node := self.hosts.node_named(name)) is not None:
            self.named_nodes.add(node)
        if point := self.declaration_of(name):
            return point
        known = [*self.routers, *(group.name_of(group.nodes.start) for group in self.hosts.groups)]
        remedy = hint or suggest(name, known) or " Declare it, or correct the name."
        if name in self.zones and not hint:
            remedy = " It is a zone: join zones with a <zoneRoute>, whose gateways are hosts or routers."
        raise route.fault(f'{attribute}="{name}" names no host or router.{remedy}')

    def _check_gateway(self, route: Part, end: str) -> None:
        name = route.values[end]
        if (zone := self.zones.get(name)) is None:
            remedy = (
                suggest(name, self.zones) or " Name a <zone> or a <cluster>, or join hosts with a <route>."
            )
            raise route.fault(f'{end}="{name}" names no zone.{remedy}')
        if route.tag == "zoneRoute" and zone.parent is not route.parent:
            raise route.fault(f"the zone '{name}' is not directly in this one. Move the route beside it.")
        hint = f" The router of '{name}' is '{router_of(zone)}'." if zone.tag == "cluster" else ""
        gateway = self._point(route, f"gw_{end}", "" if zone.is_shaped else hint)
        if route.tag == "zoneRoute" and zone not in _homes_of(gateway):
            raise route.fault(
                f"the gateway '{route.values[f'gw_{end}']}' is outside the zone '{name}'. "
                f"Name a host or a router inside it.{hint}"
            )

    def _check_link(self, user: Part, name: str, direction: str) -> None:
        if link := self.declared_link(name):
            is_split = link.name == name and link.values.get("sharing_policy") == "SPLITDUPLEX"
            if is_split and direction == "NONE":
                how = (
                    f"Write {name}_UP or {name}_DOWN"
                    if user.tag == "host_link"
                    else 'Add direction="UP" or "DOWN"'
                )
                raise user.fault(f"the link '{name}' is SPLITDUPLEX, so it needs a direction. {how}.")
            if not is_split:
                user.values.pop("direction", None)  # older versions took one here, to no effect
        elif (private := self.private_link(name)) and not self.hosts.group_of(private[0]).part.is_shaped:
            self.named_nodes.add(private[0])
        elif not (name.endswith("_backbone") and name.removesuffix("_backbone") in self._clusters):
            remedy = suggest(name, self.links) or " Declare it with a <link>."
            raise user.fault(f"there is no link '{name}'.{remedy}")


def _homes_of(part: Part | None) -> Iterator[Part]:
    while part:
        yield part
        part = part.parent


def _check_zone(zone: Part) -> None:
    holds_zones = any(child.tag in ("zone", "cluster") for child in zone.children)
    for child in zone.children:
        if (routing := _ROUTING_OF_HOME.get(child.tag)) not in (None, zone.values["routing"]):
            raise child.fault(f'<{child.tag}> needs a zone with routing="{routing}". Move it into one.')
        if holds_zones and child.tag in ("host", "router", "cabinet", "host_link", "route", "bypassRoute"):
            raise child.fault(
                f"a zone cannot hold both zones and a <{child.tag}>. Put hosts and routers in a <zone> "
                "of their own, and join zones with a <zoneRoute>."
            )


def _check_cluster(cluster: Part) -> None:
    if cluster.values.get("bb_lat") and not cluster.values.get("bb_bw") and not cluster.is_shaped:
        raise cluster.fault("the backbone has a latency but no bandwidth. Give bb_bw, or remove bb_lat.")


def _check_no_route_repeats(routes: list[Part]) -> None:
    seen: dict[tuple[bool, str, str], Part] = {}
    for route in routes:
        is_bypass = route.tag.startswith("bypass")
        for ends in ends_served_by(route):
            if (first := seen.setdefault((is_bypass, *ends), route)) is not route:
                raise route.fault(
                    f"{first.element.place.rpartition(', ')[2]} already gives a route from {ends[0]} to {ends[1]}. "
                    'Remove one of the two, or give both symmetrical="NO".'
                )
