"""A fat-tree by levels, with the nodes at the bottom."""

from collections.abc import Sequence

from .drawing import Ends, Layout, first_half, line

_CAPTION = "Each row is a level. The half of a line next to a node or switch is the link that leaves it."
_HEIGHT = 0.55  # of a map that is 1 wide


def fat_tree(sizes: Sequence[int], links: Sequence[Ends]) -> Layout:
    used = sorted({vertex for ends in links for vertex in ends})
    tiers = {tier: [vertex for vertex in used if vertex.tier == tier] for tier, _ in used}
    rise = _HEIGHT / max(*tiers, 2)
    # The numbering keeps each subtree together, on every level.
    places = {
        vertex: complex((place + 0.5) / len(row), -tier * rise)
        for tier, row in tiers.items()
        for place, vertex in enumerate(row)
    }
    strokes = [first_half(line(places[source], places[target])) for source, target in links]
    labels = [(complex(-0.05, -tier * rise), f"level {tier}" if tier else "nodes") for tier in tiers]
    spacing = 1 / max(map(len, tiers.values()))
    return Layout("fattree", _CAPTION, strokes, list(places.values()), labels, spacing)
