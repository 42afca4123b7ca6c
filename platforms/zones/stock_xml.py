"""Writes the text that SimGrid loads: only what decides routes, in today's dialect and in base units.

A cluster keeps only the hosts in use, since its other hosts change no route. One that has a shape is written
flat, and its hosts' links mark where Tracewind's own route belongs.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any
from xml.sax.saxutils import quoteattr

from .grammar import ROUTES, Part
from .layout import Layout

_UNITS = {
    **dict.fromkeys(("bw", "bb_bw", "limiter_link", "bandwidth", "bw_in", "bw_out"), "Bps"),
    **dict.fromkeys(("lat", "bb_lat", "latency"), "s"),
}
_NAMES = (
    *("id", "routing", "prefix", "suffix", "router_id", "coordinates", "sharing_policy", "bb_sharing_policy"),
    *("src", "dst", "gw_src", "gw_dst", "symmetrical", "direction", "up", "down", "value"),
)
_NOT_FOR_A_SHAPE = ("bb_bw", "bb_lat", "limiter_link", "sharing_policy")
_OPENING = (
    '<?xml version="1.0"?>',
    '<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">',
    # The replay's own zone joins this one, and so leaves the file's zones as they are.
    '<platform version="4.1"><zone id="tracewind/world" routing="Full">',
)


class StockXml:
    def __init__(self, layout: Layout, nodes: Collection[int]) -> None:
        self._numbers: dict[Part, list[str]] = defaultdict(list)
        first_nodes = (group.nodes.start for group in layout.hosts.groups)
        for node in sorted({*nodes, *layout.named_nodes, *first_nodes}):
            group = layout.hosts.group_of(node)
            if group.numbered:
                number = group.name_of(node).removeprefix(group.numbered.prefix)
                self._numbers[group.part].append(number.removesuffix(group.numbered.suffix))
        self._lines = [(line, layout.root) for line in _OPENING]
        self._lines += (line for part in _kept_children(layout.root) for line in self._write(part))
        self._lines.append(("</zone></platform>", layout.root))

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line, _ in self._lines)

    def part_on(self, line: int) -> Part:
        """The user's element behind a line of the text, counted from 1."""
        return self._lines[line - 1 if 0 < line <= len(self._lines) else 0][1]

    def _write(self, part: Part) -> Iterator[tuple[str, Part]]:
        attributes = "".join(f" {name}={quoteattr(text)}" for name, text in self._attributes(part).items())
        children = _kept_children(part)
        yield f"<{part.tag}{attributes}{'' if children else '/'}>", part
        if children:
            for child in children:
                yield from self._write(child)
            yield f"</{part.tag}>", part

    def _attributes(self, part: Part) -> dict[str, str]:
        values: dict[str, Any] = {
            name: value
            for name, value in part.values.items()
            if not (part.is_shaped and name in _NOT_FOR_A_SHAPE)
        }
        texts = {name: values[name] for name in _NAMES if name in values}
        texts |= {name: f"{values[name]!r}{unit}" for name, unit in _UNITS.items() if name in values}
        if "speed" in values:
            texts["speed"] = "1f"
        if "radical" in values:
            texts |= {"radical": ",".join(self._numbers[part]), "suffix": values.get("suffix", "")}
        if part.tag == "cluster":
            texts["loopback_bw"] = "1Bps"  # never crossed: it marks a gateway's route to itself
        if part.tag == "route" and values["src"] == values["dst"]:
            texts["symmetrical"] = "NO"  # or Floyd takes it for two routes
        return texts


def _kept_children(part: Part) -> list[Part]:
    """SimGrid wants properties first and routes last."""
    kept = [
        child
        for child in part.children
        if child.tag != "config"
        and (child.tag != "prop" or (part.tag, child.name) == ("zone", "access_point"))
    ]
    return sorted(kept, key=lambda child: (child.tag != "prop", child.tag in ROUTES))
