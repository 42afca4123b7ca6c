"""For a network that cannot be drawn as a graph: a tile for each link, in a block for each class."""

import math
import re
from collections.abc import Sequence

from ..packing import Json
from .drawing import Layout, line

_CAPTION = (
    "This network has no shape that can be drawn, so each tile is a link, by class and in order of name."
)


def by_class(links: Sequence[Json]) -> Layout:
    columns = max(math.ceil(math.sqrt(2 * len(links))), 16)
    places: dict[str, complex] = {}
    labels = []
    top = 0.0
    for name in sorted({link["class"] for link in links}):
        members = sorted((link["link"] for link in links if link["class"] == name), key=_natural_order)
        labels.append((complex(-columns / 8, top), name))
        for place, member in enumerate(members):
            places[member] = complex(place % columns, top + place // columns)
        top += math.ceil(len(members) / columns) + columns / 16
    strokes = [line(places[link["link"]], places[link["link"]]) for link in links]
    return Layout("classes", _CAPTION, strokes, [], labels, spacing=1.6)


def _natural_order(name: str) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), name)
