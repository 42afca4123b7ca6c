"""Which hosts have no links at all between them. On one island a route may still be missing."""

from .grammar import Part
from .hosts import HostGroup
from .layout import Layout, ends_served_by


def find_islands(layout: Layout) -> dict[HostGroup, int]:
    islands = _Islands()
    for route in layout.routes:
        ends = [route.values.get(f"gw_{end}", route.values[end]) for end in ("src", "dst")]
        first, second = (point for point in map(layout.declaration_of, ends) if point)
        islands.join(first, second)
        for gateway in (first, second) if "gw_src" in route.values else ():
            islands.gateways.add(gateway)
    for zone in layout.root.all_of("zone"):
        for member in _at_the_hub(zone, islands.gateways):
            islands.join(zone, member)
    return {group: id(islands.leader_of(group.part)) for group in layout.hosts.groups}


def hosts_at_a_gateway(layout: Layout) -> list[Part]:
    """Those in a Full zone with no route to or from one of its gateways. SimGrid makes that leg free."""
    routed = {ends for route in layout.routes for ends in ends_served_by(route)}
    gateways = {
        route.values[end] for route in layout.routes for end in ("gw_src", "gw_dst") if end in route.values
    }
    hosts: dict[Part, None] = {}
    for gateway in sorted(gateways):
        point = layout.declaration_of(gateway)
        if (
            point
            and point.tag in ("host", "router")
            and point.parent
            and point.parent.values["routing"] == "Full"
        ):
            for host in point.parent.all_of("host"):
                if host is not point and not {(host.name, gateway), (gateway, host.name)} <= routed:
                    hosts[host] = None
    return list(hosts)


class _Islands:
    def __init__(self) -> None:
        self.gateways: set[Part] = set()
        self._towards_leader: dict[Part, Part] = {}

    def leader_of(self, part: Part) -> Part:
        while (next_up := self._towards_leader.get(part, part)) is not part:
            self._towards_leader[part] = self._towards_leader.get(next_up, next_up)
            part = next_up
        return part

    def join(self, first: Part, second: Part) -> None:
        self._towards_leader[self.leader_of(first)] = self.leader_of(second)


def _at_the_hub(zone: Part, gateways: set[Part]) -> list[Part]:
    """Those of a zone's members that reach one another without a <route>."""
    routing = zone.values["routing"]
    members = [part for part in zone.children if part.tag in ("host", "router", "cabinet", "peer")]
    if routing == "Cluster":
        linked = {part.name for part in zone.children if part.tag == "host_link"}
        return [part for part in members if part.tag != "host" or part.name in linked or part in gateways]
    if routing == "Full":
        # With no route to its gateway, SimGrid puts a host right at it.
        has_routes = any(part.tag == "route" for part in zone.children)
        return members if not has_routes and not gateways.isdisjoint(members) else []
    return (
        zone.all_of("host", "router", "peer", "cluster", "cabinet") if routing in ("Vivaldi", "Wifi") else []
    )
