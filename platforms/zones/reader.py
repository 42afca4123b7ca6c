"""Reads a platform that is more than one cluster with a shape."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ...store.errors import TracewindError
from ...store.problems import Problem
from ..cluster import read_cluster
from ..config import GENERAL_PROPERTIES, ignores_links, read_loopback
from ..machine import Platform
from ..shaped_network import ShapedNetwork, unlimited
from ..shapes import Ideal
from ..xml_tree import Element
from .grammar import Part, read_part
from .hosts import HostGroup
from .islands import find_islands, hosts_at_a_gateway
from .layout import Layout
from .network import ZonedNetwork

_SERVICE_ROLES = ("master", "storage")  # as Batsim marks such hosts
_OVER_TIME = ("speed_file", "state_file", "bandwidth_file", "latency_file", "availability")
_MOST_NAMED = 5


def read_zones(name: str, xml: bytes, root: Element) -> Platform:
    layout = Layout(read_part(root))
    groups = layout.hosts.groups
    computing = [group for group in groups if _computes(group)] or groups
    services = [group for group in groups if not _computes(group)] if computing is not groups else []
    problems = tuple(problem for problem in _left_out(layout) if problem.count)
    if len(computing) == 1 and computing[0].part.is_shaped:
        refuse_own_properties(root, except_on=computing[0].part.element)
        return _read_main_cluster(name, xml, computing[0], services, problems)
    refuse_own_properties(root)
    if ignores_links(root) and not layout.links and not any(group.numbered for group in groups):
        network = ShapedNetwork(Ideal(), layout.hosts, (unlimited("ideal"),), unlimited("loopback"))
        problems += tuple(_skipped(services, [], computing[0]))
        return Platform(name, xml, layout.hosts, network, problems=problems, pools=_pools(computing))
    _check_gateways_of_shapes(layout)
    islands = find_islands(layout)
    reachable, cut_off = _largest_island(computing, islands)
    shaped = {group.part: _cluster(name, xml, group).network for group in groups if group.part.is_shaped}
    return Platform(
        name,
        xml,
        layout.hosts,
        ZonedNetwork(layout, islands, shaped, read_loopback(root)),
        problems=(*problems, *_skipped(services, cut_off, reachable[0])),
        pools=_pools(reachable),
    )


def _cluster(name: str, xml: bytes, group: HostGroup) -> Platform:
    attributes = {key: text for key, text in group.part.element.attributes.items() if key not in _OVER_TIME}
    return read_cluster(name, xml, replace(group.part.element, attributes=attributes))


def _read_main_cluster(
    name: str, xml: bytes, main: HostGroup, others: list[HostGroup], problems: tuple[Problem, ...]
) -> Platform:
    """On its own it takes every kind of routing, and needs no SimGrid to explain it."""
    platform = _cluster(name, xml, main)
    message = f"Only the cluster '{main.part.name}' is used, since no rank would run on {_listed(others)}."
    skipped = [Problem("skipped_hosts", "info", _count(others), message)] if others else []
    return replace(platform, problems=(*platform.problems, *problems, *skipped))


def _computes(group: HostGroup) -> bool:
    roles = [prop.values["value"] for prop in group.part.children if prop.name == "role"]
    is_off = group.part.values.get("state") == "OFF"
    return group.flops > 0 and not is_off and not any(role in _SERVICE_ROLES for role in roles)


def _largest_island(
    groups: list[HostGroup], islands: dict[HostGroup, int]
) -> tuple[list[HostGroup], list[HostGroup]]:
    """Its hosts, and the others. If no two hosts are joined, none is the odd one out."""
    sizes = Counter[int]()
    for group in groups:
        sizes[islands[group]] += len(group.nodes)
    [(largest, size)] = sizes.most_common(1)
    if size == 1:
        return groups, []
    return (
        [group for group in groups if islands[group] == largest],
        [group for group in groups if islands[group] != largest],
    )


def refuse_own_properties(root: Element, *, except_on: Element | None = None) -> None:
    for owner in root.walk():
        for prop in owner.children if owner is not except_on else ():
            key = prop.attributes.get("id", "") if prop.tag == "prop" else ""
            if key.startswith("tracewind/") and key not in GENERAL_PROPERTIES:
                raise TracewindError(
                    f"{prop.place}: the property {key} applies only on a <cluster> that has a topology and holds "
                    "all the ranks. Move it onto one, or remove it."
                )


def _check_gateways_of_shapes(layout: Layout) -> None:
    for route in layout.routes:
        for gateway in (route.values.get("gw_src", ""), route.values.get("gw_dst", "")):
            cluster = layout.routers.get(gateway)
            if cluster and cluster.is_shaped:
                raise route.fault(
                    f"the gateway '{gateway}' does not exist: a {cluster.values['topology']} cluster has no router. "
                    "Name one of its hosts."
                )


def _skipped(services: list[HostGroup], cut_off: list[HostGroup], main: HostGroup) -> Iterator[Problem]:
    if services:
        message = (
            f"Ranks go on {_listed(services)} only by a placement file. Such hosts have no speed, are off, "
            "or have the role of master or storage."
        )
        yield Problem("skipped_hosts", "info", _count(services), message)
    if cut_off:
        message = (
            f"{cut_off[0].part.element.place}: there is no route from {main.name_of(main.nodes.start)} to "
            f"{_listed(cut_off)}, so ranks go there only by a placement file. "
            "To use them, add a <route> or a <zoneRoute>."
        )
        yield Problem("unreachable_hosts", "warning", _count(cut_off), message)


def _left_out(layout: Layout) -> Iterator[Problem]:
    def warning(code: str, elements: list[Element], message: str) -> Problem:
        return Problem(code, "warning", len(elements), f"{elements[0].place}: {message}" if elements else "")

    elements = list(layout.root.element.walk())
    yield warning(
        "unapplied_profiles",
        [
            each
            for each in elements
            if each.tag == "trace_connect" or any(map(each.attributes.get, _OVER_TIME))
        ],
        "profiles and traces are not read. Hosts and links stay on, at their stated speed, for the whole run.",
    )
    props = [prop for prop in layout.root.all_of("prop") if prop.parent and prop.parent.tag != "config"]
    yield warning(
        "unapplied_properties",
        [prop.element for prop in props if prop.name.startswith("smpi/")],
        "a host's own smpi/ properties are not applied. Put them in <config>, where they hold for all hosts.",
    )
    yield warning(
        "free_way_to_gateway",
        [host.element for host in hosts_at_a_gateway(layout)],
        "this host lacks a route to or from a gateway of its zone. As in SimGrid, that part of a message's way "
        "costs nothing. Add the <route>.",
    )
    yield warning(
        "shared_fat_pipe",
        [part.element for part in layout.root.all_of("cluster") if _is_flat_fat_pipe(part)],
        "SimGrid takes FATPIPE on a flat cluster's own links as SHARED. Write SPLITDUPLEX or SHARED.",
    )
    yield warning(
        "unapplied_peer_latency",
        [peer.element for peer in layout.root.all_of("peer") if peer.values.get("lat")],
        "as in SimGrid, a peer's lat is not applied. Put it in the third coordinate, in milliseconds.",
    )


def _is_flat_fat_pipe(cluster: Part) -> bool:
    return not cluster.is_shaped and cluster.values.get("sharing_policy") == "FATPIPE"


def _pools(groups: list[HostGroup]) -> tuple[range, ...]:
    return tuple(group.nodes for group in groups)


def _count(groups: list[HostGroup]) -> int:
    return sum(len(group.nodes) for group in groups)


def _listed(groups: list[HostGroup]) -> str:
    more = _count(groups[_MOST_NAMED:])
    return ", ".join(map(str, groups[:_MOST_NAMED])) + (f" and {more:,} more" if more else "")
