"""Writes a platform's XML from a few figures."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from xml.sax.saxutils import quoteattr

from ..store.errors import TracewindError, suggest
from ..store.units import BYTES_PER_SECOND, SECONDS
from .cluster_element import FORMAT, PREFIX
from .reading import read_platform

KINDS = ("torus", "mesh", "fattree", "dragonfly")

_TEMPLATE = """\
<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Made by `tracewind platform new`. Stock SimGrid ignores the tracewind/ properties. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="{kind}" prefix="node-" suffix="" radical="0-{last_node}" speed="1Gf" core="{cores}"
             topology="{topology}" topo_parameters="{parameters}"
             bw={bandwidth} lat={latency} sharing_policy="SPLITDUPLEX"
             loopback_bw={loopback_bandwidth} loopback_lat={loopback_latency}>
{properties}
    </cluster>
  </zone>
</platform>
"""


@dataclass(frozen=True, kw_only=True)
class Blueprint:
    """`shape` counts the switches that hold nodes, like 8x8x4. docs/platforms.md explains each field."""

    kind: str
    shape: str
    nodes_per_switch: int | None = None
    taper: float | None = None
    global_links: int | None = None
    cores: int = 1
    bandwidth: str = "25GBps"
    latency: str = "100ns"
    loopback_bandwidth: str = "100GBps"
    loopback_latency: str = "50ns"
    routing: str | None = None
    properties: Mapping[str, str] = field(default_factory=dict)

    def xml(self) -> str:
        """It has been read back, so it is known to load."""
        self._check()
        extents = _read_extents(self.shape)
        topology, parameters, own = self._topology(extents)
        if self.routing is not None:
            own["routing"] = self.routing
        given = {key.removeprefix(PREFIX): str(value) for key, value in self.properties.items()}
        if repeated := sorted(own.keys() & given):
            raise TracewindError(
                f"The other options already set the property {repeated[0]}. Keep one of the two."
            )
        text = _TEMPLATE.format(
            kind=self.kind,
            last_node=math.prod(extents) * (self.nodes_per_switch or 1) - 1,
            cores=self.cores,
            topology=topology,
            parameters=parameters,
            **{name: quoteattr("".join(getattr(self, name).split())) for name in _QUANTITIES},
            properties="\n".join(
                f"      <prop id={quoteattr(PREFIX + key)} value={quoteattr(value)}/>"
                for key, value in ({"format": str(FORMAT)} | own | given).items()
            ),
        )
        try:
            read_platform(self.kind, text.encode(errors="replace"), "")
        except TracewindError as fault:
            cause = re.sub(r"^, line \d+: ", "", str(fault))
            raise TracewindError(f"Cannot make this {self.kind}: {cause}") from fault
        return text

    def _check(self) -> None:
        if self.kind not in KINDS:
            raise TracewindError(
                f"'{self.kind}' is not a topology.{suggest(self.kind.lower(), KINDS)} Use {', '.join(KINDS)}."
            )
        for name, kind in (("taper", "fattree"), ("global_links", "dragonfly")):
            if getattr(self, name) is not None and self.kind != kind:
                raise TracewindError(f"{_flag(name)} is for a {kind}, not a {self.kind}. Leave it out.")
        for name in ("nodes_per_switch", "taper", "global_links", "cores"):
            if getattr(self, name) is not None and not 1 <= getattr(self, name) < math.inf:
                raise TracewindError(f"{_flag(name)} is {getattr(self, name)}. Write a number from 1.")
        for name, dimension in _QUANTITIES.items():
            try:
                dimension.parse(getattr(self, name))
            except TracewindError as fault:
                raise TracewindError(f"In {_flag(name)}: {fault}") from fault

    def _topology(self, extents: list[int]) -> tuple[str, str, dict[str, str]]:
        """SimGrid's topology and topo_parameters, and the properties that say the rest."""
        if self.kind == "fattree":
            return "FAT_TREE", self._fat_tree(extents), {}
        if self.kind == "dragonfly":
            return "DRAGONFLY", self._dragonfly(extents), {"global-links": "spread"}
        own = {"wrap": "no"} if self.kind == "mesh" else {}
        if self.nodes_per_switch:
            own["nodes-per-switch"] = str(self.nodes_per_switch)
        return "TORUS", _listed(extents), own

    def _fat_tree(self, extents: list[int]) -> str:
        nodes = self.nodes_per_switch or 1
        uplinks = nodes / (self.taper or 1)
        if not math.isclose(uplinks, round(uplinks), rel_tol=1e-3):
            raise TracewindError(
                f"A taper of {self.taper:g} would leave a switch of {nodes} nodes {uplinks:.3g} up-links. "
                "Choose a --taper that divides --nodes-per-switch."
            )
        children, parents = [nodes, *extents], [1, round(uplinks), *extents[:-1]]
        return f"{len(children)};{_listed(children)};{_listed(parents)};{_listed([1] * len(children))}"

    def _dragonfly(self, extents: list[int]) -> str:
        if len(extents) not in (2, 3):
            raise TracewindError(
                f"'{self.shape}' is not a dragonfly's shape. Write GROUPSxROUTERS, or GROUPSxCHASSISxROUTERS."
            )
        groups, chassis, routers = extents if len(extents) == 3 else (extents[0], 1, extents[1])
        nodes = self.nodes_per_switch or 1
        one_for_each_node = max(round(chassis * routers * nodes / max(groups - 1, 1)), 1)
        return f"{groups},{self.global_links or one_for_each_node};{chassis},1;{routers},1;{nodes}"


_QUANTITIES = {
    "bandwidth": BYTES_PER_SECOND,
    "latency": SECONDS,
    "loopback_bandwidth": BYTES_PER_SECOND,
    "loopback_latency": SECONDS,
}


def _read_extents(shape: str) -> list[int]:
    parts = [part.strip() for part in re.split("[xX,\N{MULTIPLICATION SIGN}]", shape)]
    if not all(re.fullmatch("[1-9][0-9]{0,8}", part) for part in parts):
        raise TracewindError(f"'{shape}' is not a shape. Write whole numbers from 1, like 8x8x4.")
    return list(map(int, parts))


def _listed(numbers: list[int]) -> str:
    return ",".join(map(str, numbers))


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
