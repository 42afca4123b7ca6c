"""A dragonfly by groups: each is an arc of one circle, with its nodes outside."""

import cmath
import math
from collections.abc import Sequence
from itertools import groupby

from .drawing import Ends, Layout, Stroke, Vertex, first_half, line

_CAPTION = (
    "Routers stand on a circle, group by group, with their nodes outside. "
    "The half of a line next to a node or router is the link that leaves it."
)
_NODE_RADIUS = 1.24
_LABEL_RADIUS = 1.38
_MOST_LABELS = 24


def dragonfly(sizes: Sequence[int], links: Sequence[Ends]) -> Layout:
    _, chassis, routers_per_chassis, nodes_per_router, _ = sizes

    def router_of(vertex: Vertex) -> int:
        return vertex.number if vertex.tier else vertex.number // nodes_per_router

    used = {vertex for ends in links for vertex in ends}
    routers = sorted(set(map(router_of, used)))
    groups = {
        group: list(members)
        for group, members in groupby(routers, lambda router: router // (chassis * routers_per_chassis))
    }
    gap = max(0.12 * len(routers) / len(groups), 0.5) if len(groups) > 1 else 0
    slots = len(routers) + gap * len(groups)
    slot_of: dict[int, float] = {}
    for place, members in enumerate(groups.values()):
        slot_of |= {router: slot + place * gap for slot, router in enumerate(members, start=len(slot_of))}

    def on_circle(slot: float, radius: float) -> complex:
        return cmath.rect(radius, math.tau * (slot + (1 + gap) / 2) / slots - math.pi / 2)

    def place_of(vertex: Vertex) -> complex:
        slot = slot_of[router_of(vertex)]
        if vertex.tier:
            return on_circle(slot, 1)
        aside = (vertex.number % nodes_per_router + 0.5) / nodes_per_router - 0.5
        return on_circle(slot + aside * min(0.85, slots / 5), _NODE_RADIUS)

    def stroke(source: Vertex, target: Vertex) -> Stroke:
        start, end = place_of(source), place_of(target)
        if source == target or not (source.tier and target.tier):
            return first_half(line(start, end))
        # The further apart, the nearer the centre it passes.
        return first_half(Stroke(start, (start + end) / 2 * (1 - abs(end - start) / 2), end))

    labels = [
        (on_circle((slot_of[members[0]] + slot_of[members[-1]]) / 2, _LABEL_RADIUS), f"group {group}")
        for group, members in list(groups.items())[:: math.ceil(len(groups) / _MOST_LABELS)]
    ]
    caption = _CAPTION
    if len(groups) == 1:
        labels, caption = [], f"These links all lie in group {min(groups)}. {_CAPTION}"
    strokes = [stroke(*ends) for ends in links]
    spacing = math.tau / slots / nodes_per_router
    return Layout("dragonfly", caption, strokes, list(map(place_of, sorted(used))), labels, spacing)
