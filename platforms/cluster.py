"""Reads a <cluster> whose shape Tracewind routes itself."""

import math
from dataclasses import replace

from ..store.errors import TracewindError, suggest
from ..store.units import BYTES_PER_SECOND, FLOPS, SECONDS, Dimension
from .config import PROGRESS_PROPERTY
from .hosts import ClusterHosts, read_radical
from .links import LinkClass, Sharing
from .machine import Platform
from .shaped_network import ShapedNetwork
from .shapes import IDEAL, MAX_NODES, SHAPE_READERS, Shape
from .xml_tree import Element

_SUPPORTED = 'Describe the machine as one <cluster> whose topology is "TORUS", "FAT_TREE" or "DRAGONFLY".'
_CLUSTER_ATTRIBUTES = {
    *("id", "prefix", "suffix", "radical", "speed", "core", "router_id", "topology", "topo_parameters"),
    *("bw", "lat", "sharing_policy", "bb_bw", "bb_lat", "bb_sharing_policy"),
    *("limiter_link", "loopback_bw", "loopback_lat"),
}
_NO_LIMITER = LinkClass("limiter", math.inf, 0, Sharing.SHARED)


def read_cluster(name: str, xml: bytes, cluster: Element) -> Platform:
    topology = _own_properties(cluster).get("tracewind/topology")
    with cluster.blamed():
        _check_attributes(cluster)
        return _read_ideal(name, xml, cluster) if topology == "ideal" else _read_cluster(name, xml, cluster)


def _own_properties(cluster: Element) -> dict[str, str]:
    properties = {}
    for child in cluster.children:
        with child.blamed():
            key, value = child.required("id"), child.required("value")
            if (
                key.startswith("tracewind/")
                and key != PROGRESS_PROPERTY
                and (key, value) != ("tracewind/topology", "ideal")
            ):
                raise TracewindError(f'the property {key}="{value}" is unknown. Remove it.')
        properties[key] = value
    return properties


def _check_attributes(cluster: Element) -> None:
    for attribute in cluster.attributes:
        if attribute not in _CLUSTER_ATTRIBUTES:
            hint = suggest(attribute, _CLUSTER_ATTRIBUTES) or " Remove it."
            raise TracewindError(f"<cluster> has no attribute '{attribute}'.{hint}")


def _read_ideal(name: str, xml: bytes, cluster: Element) -> Platform:
    unlimited = LinkClass("ideal", math.inf, 0, Sharing.FATPIPE)
    hosts = _read_hosts(cluster, (range(MAX_NODES),))
    loopback = replace(unlimited, name="loopback")
    return Platform(name, xml, hosts, ShapedNetwork(IDEAL, hosts, (unlimited,), loopback, _NO_LIMITER))


def _read_hosts(cluster: Element, radical: tuple[range, ...]) -> ClusterHosts:
    first_speed = cluster.attributes.get("speed", "0").partition(",")[0]  # the others are power states
    flops = FLOPS.parse(first_speed, unit_optional=True)
    return ClusterHosts(
        cluster.required("prefix"), radical, cluster.attributes.get("suffix", ""), _read_cores(cluster), flops
    )


def _read_cluster(name: str, xml: bytes, cluster: Element) -> Platform:
    hosts = _read_hosts(cluster, read_radical(cluster.required("radical")))
    shape = _read_shape(cluster, len(hosts))
    bytes_per_s = _bandwidth(cluster, "bw")
    latency_s = _quantity(cluster, "lat", SECONDS)
    sharing = _read_sharing(cluster)
    has_loopback = bool(cluster.attributes.get("loopback_bw"))
    limiter_bytes_per_s = _optional(cluster, "limiter_link", BYTES_PER_SECOND)
    network = ShapedNetwork(
        shape,
        hosts,
        cables=tuple(
            LinkClass(link_class, bytes_per_s, latency_s, sharing, cables)
            for link_class, cables in shape.link_classes.items()
        ),
        loopback=LinkClass(
            "loopback",
            _bandwidth(cluster, "loopback_bw") if has_loopback else bytes_per_s,
            _optional(cluster, "loopback_lat", SECONDS),
            Sharing.FATPIPE,
        ),
        limiter=replace(_NO_LIMITER, cable_bytes_per_s=limiter_bytes_per_s or math.inf),
        loopback_is_assumed=not has_loopback,
    )
    return Platform(name, xml, hosts, network)


def _read_shape(cluster: Element, named_nodes: int) -> Shape:
    topology = cluster.attributes.get("topology", "FLAT")
    if topology not in SHAPE_READERS:
        hint = suggest(topology.upper(), SHAPE_READERS)
        raise TracewindError(f"the topology '{topology}' is not supported.{hint} {_SUPPORTED}")
    shape = SHAPE_READERS[topology](cluster.required("topo_parameters"))
    if shape.nodes > MAX_NODES:
        raise TracewindError(f"the {shape.description} has over {MAX_NODES:,} nodes. Describe a smaller one.")
    if shape.nodes != named_nodes:
        raise TracewindError(
            f"the {shape.description} has {shape.nodes:,} nodes, but the radical names {named_nodes:,}. "
            f'Write radical="0-{shape.nodes - 1}", or change topo_parameters.'
        )
    return shape


def _read_sharing(cluster: Element) -> Sharing:
    policy = cluster.attributes.get("sharing_policy", "SPLITDUPLEX").replace("FULLDUPLEX", "SPLITDUPLEX")
    if policy not in Sharing.__members__:
        raise TracewindError(f'sharing_policy="{policy}" is unknown. Use {", ".join(Sharing.__members__)}.')
    return Sharing[policy]


def _read_cores(cluster: Element) -> int:
    cores = cluster.attributes.get("core", "1").strip()
    if not (cores.isascii() and cores.isdigit() and len(cores) < 10 and int(cores) > 0):
        raise TracewindError(f'core="{cores}" is not a count of cores. Write a whole number from 1.')
    return int(cores)


def _quantity(cluster: Element, attribute: str, dimension: Dimension) -> float:
    text = cluster.required(attribute)
    try:
        return dimension.parse(text, unit_optional=True)
    except TracewindError as error:
        raise TracewindError(f"in {attribute}, {error}") from error


def _optional(cluster: Element, attribute: str, dimension: Dimension) -> float:
    return _quantity(cluster, attribute, dimension) if cluster.attributes.get(attribute) else 0


def _bandwidth(cluster: Element, attribute: str) -> float:
    bytes_per_s = _quantity(cluster, attribute, BYTES_PER_SECOND)
    if bytes_per_s == 0:
        raise TracewindError(f"{attribute} is zero, so nothing could be sent. Write a bandwidth like 25GBps.")
    return bytes_per_s
