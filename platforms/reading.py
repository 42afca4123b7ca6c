"""Chooses the reader for a platform file, and applies the file's <config>."""

from dataclasses import replace

from ..store.errors import TracewindError
from .cluster import read_cluster
from .config import read_config
from .machine import Platform
from .xml_tree import Element, read_xml

_SUPPORTED = 'Describe the machine as one <cluster> whose topology is "TORUS", "FAT_TREE" or "DRAGONFLY".'


def read_platform(name: str, xml: bytes, file_name: str) -> Platform:
    root = read_xml(xml, file_name)
    platform = read_cluster(name, xml, _only_cluster(root))
    config = read_config(root)
    return replace(
        platform,
        messaging=config.messaging,
        compute_scale=config.compute_scale,
        problems=platform.problems + config.problems,
    )


def _only_cluster(root: Element) -> Element:
    if root.tag != "platform":
        raise TracewindError(
            f"{root.place}: the root is <{root.tag}>, not SimGrid's <platform>. {_SUPPORTED}"
        )
    clusters = [element for element in root.walk() if element.tag == "cluster"]
    if not clusters:
        raise TracewindError(f"{root.place}: the platform holds no <cluster>. {_SUPPORTED}")
    for element in root.walk():
        if element.tag not in ("platform", "zone", "AS", "config", "prop") and element is not clusters[0]:
            raise TracewindError(
                f"{element.place}: <{element.tag}> beside a cluster is not supported. {_SUPPORTED}"
            )
    return clusters[0]
