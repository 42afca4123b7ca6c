"""The least bandwidth, one way, between two halves of a machine's nodes.

Finding it is NP-hard, so a shape gives the cheapest cut that it knows, and a floor that no cut can be under.
Floors come from spreading even traffic between any two halves, and seeing which link fills first.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple


class Bisection(NamedTuple):
    cut_bytes_per_s: float
    floor_bytes_per_s: float = 0

    @property
    def is_exact(self) -> bool:
        return math.isclose(self.cut_bytes_per_s, self.floor_bytes_per_s)

    def capped(self, bytes_per_s: float) -> "Bisection":
        return Bisection(*(min(each, bytes_per_s) for each in self))


class Axis(NamedTuple):
    """A dimension of a grid of switches."""

    extent: int
    line_cut_bytes_per_s: float  # what halving one line of switches along it severs


def severed(links: float, bytes_per_s: float) -> float:
    """No link is no bandwidth, even of an unlimited class."""
    return links * bytes_per_s if links else 0


def plane_cuts(axes: Sequence[Axis]) -> list[tuple[float, Axis]]:
    switches = math.prod(axis.extent for axis in axes)
    return [(switches // axis.extent * axis.line_cut_bytes_per_s, axis) for axis in axes if axis.extent > 1]


def halve_grid(axes: Sequence[Axis], switch_cut_bytes_per_s: float) -> float:
    """Cuts across one axis. If its extent is odd, the slab in the middle must be halved in turn."""
    cuts = plane_cuts(axes)
    if not cuts:
        return switch_cut_bytes_per_s
    cheapest, axis = min(cuts)
    if axis.extent % 2 == 0:
        return cheapest
    slab = list(axes)
    slab.remove(axis)
    stepped = cheapest + halve_grid(slab, switch_cut_bytes_per_s)
    return min([stepped, *(cut for cut, other in cuts if other.extent % 2 == 0)])
