"""Links, their capacities, and what a scenario may do to them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import pyarrow as pa


class Sharing(IntEnum):
    """SimGrid's sharing policies, numbered as in topology/fabric.hpp."""

    SPLITDUPLEX = 0
    SHARED = 1
    FATPIPE = 2


@dataclass(frozen=True)
class LinkClass:
    """What the links of one kind have in common. Each is a bundle of `cables`."""

    name: str
    cable_bytes_per_s: float
    latency_s: float
    sharing: Sharing
    cables: int = 1

    @property
    def bytes_per_s(self) -> float:
        """Of all its cables together."""
        return self.cable_bytes_per_s * self.cables


def class_columns(classes: Sequence[LinkClass]) -> dict[str, pa.Array]:
    """As a run's `links` has them, where no limit is a null bandwidth."""
    bandwidths = [each.bytes_per_s if math.isfinite(each.bytes_per_s) else None for each in classes]
    return {
        "class": pa.array([each.name for each in classes], pa.string()),
        "bandwidth": pa.array(bandwidths, pa.float64()),
        "latency_ns": pa.array([each.latency_s * 1e9 for each in classes], pa.float64()),
    }


@dataclass(frozen=True)
class Link:
    """One step of a route, between two nodes or switches."""

    name: str
    source: str
    target: str
    link_class: LinkClass


@dataclass(frozen=True, kw_only=True)
class LinkChange:
    """Sets each cable's bandwidth and latency, where given, and then scales them."""

    bytes_per_s: float | None = None
    latency_s: float | None = None
    bandwidth_scale: float = 1
    latency_scale: float = 1

    def applied_to(self, link: LinkClass) -> LinkClass:
        bytes_per_s = link.cable_bytes_per_s if self.bytes_per_s is None else self.bytes_per_s
        latency_s = link.latency_s if self.latency_s is None else self.latency_s
        return replace(
            link,
            cable_bytes_per_s=bytes_per_s * self.bandwidth_scale,
            latency_s=latency_s * self.latency_scale,
        )
