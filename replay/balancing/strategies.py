"""Ways to map units of work, ranks or chares, to places, nodes or processors."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..timeline import Array

TOLERANCE = 0.02  # an imbalance below this share of the time is left alone
_LEAST_SLOWNESS = 1e-12  # rank_scale may be 0


@dataclass(frozen=True)
class Places:
    nodes: Array
    cores: Array
    slowness: Array  # what multiplies computation there

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def pace(self) -> Array:
        """The time that each takes for a unit of load."""
        pace: Array = np.maximum(self.slowness, _LEAST_SLOWNESS) / self.cores
        return pace

    def times(self, loads: Array, place_of: Array) -> Array:
        times: Array = np.bincount(place_of, loads, len(self)) * self.pace
        return times

    def longest_time(self, loads: Array, place_of: Array) -> float:
        """No unit runs on two cores at once."""
        return float(max(self.times(loads, place_of).max(), (loads * self.slowness[place_of]).max()))

    def even_time(self, loads: Array) -> float:
        return float(loads.sum() / (1 / self.pace).sum())


def greedy(places: Places, loads: Array, place_of: Array, is_movable: Array) -> Array:
    """Deals the units out anew, the heaviest first, each to the place that would finish it soonest."""
    is_dealt = is_movable & (loads > 0)
    times = places.times(loads * ~is_dealt, place_of).tolist()
    heaps: dict[float, list[tuple[float, int]]] = {}  # of like places, by their pace
    for place in np.argsort(times, kind="stable").tolist():
        heaps.setdefault(float(places.pace[place]), []).append((times[place], place))
    dealt, units = place_of.copy(), np.flatnonzero(is_dealt)
    units = units[np.argsort(-loads[units], kind="stable")]
    for unit, load in zip(units.tolist(), loads[units].tolist(), strict=True):
        time, place, pace = min((heap[0][0] + load * pace, heap[0][1], pace) for pace, heap in heaps.items())
        heapq.heapreplace(heaps[pace], (time, place))
        dealt[unit] = place
    return dealt


def refine(places: Places, loads: Array, place_of: Array, is_movable: Array) -> Array:
    """Moves one unit at a time from the busiest place to the idlest, while that helps. None moves twice."""
    times, pace = places.times(loads, place_of), places.pace
    enough = places.even_time(loads) * (1 + TOLERANCE)
    units = np.flatnonzero(is_movable)
    units = units[np.argsort(place_of[units], kind="stable")]
    staying = np.split(units, np.searchsorted(place_of[units], np.arange(1, len(places))))
    refined = place_of.copy()
    while times[busiest := times.argmax()] > enough and len(offered := staying[busiest]):
        idlest = ((enough - times) / pace).argmax()  # with room for the most load
        relieved = times[busiest] - loads[offered] * pace[busiest]
        burdened = times[idlest] + loads[offered] * pace[idlest]
        # The heaviest that fits takes the fewest moves. If none fits, the one that evens the two out best.
        fits = (burdened <= enough) & (loads[offered] > 0)
        best = (
            np.where(fits, relieved, np.inf).argmin()
            if fits.any()
            else np.maximum(relieved, burdened).argmin()
        )
        if max(relieved[best], burdened[best]) >= times[busiest]:
            break
        times[busiest], times[idlest] = relieved[best], burdened[best]
        refined[offered[best]] = idlest
        staying[busiest] = np.delete(offered, best)
    return refined


Strategy = Callable[[Places, Array, Array, Array], Array]
STRATEGIES: dict[str, tuple[Strategy, ...]] = {
    "greedy": (greedy,),
    "refine": (refine,),
    "auto": (refine, greedy),
}
