"""A network that costs nothing: one unlimited link, and as many nodes as are asked for."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from .bisection import Bisection
from .shape import MAX_NODES, Method, Routing, Shape


@dataclass(frozen=True)
class Ideal(Shape):
    kind = "ideal"
    description = "ideal network"
    sizes = ()
    nodes = MAX_NODES
    switches = 0
    most_links = 1
    diameter_hops = 1
    routings: ClassVar[Mapping[str, Routing]] = {
        method.name.lower(): Routing(Method.MINIMAL, "the one route that there is") for method in Method
    }

    @property
    def link_classes(self) -> dict[str, int]:
        return {"ideal": 1}

    def bisection(self, bytes_per_s: Mapping[str, float]) -> Bisection:
        return Bisection(math.inf, math.inf)

    def switch_prefix(self, tier: int) -> str:
        return "network"
