"""Decides after each step whether to balance, and how. Like a real balancer, it knows only the past."""

import math
from functools import cached_property

import numpy as np

from ...platforms import Platform
from ...store.problems import Problem
from ...store.units import counted
from ..scenario import Scenario
from ..stock_routes import find_route
from ..timeline import Array
from . import trees
from .strategies import STRATEGIES, TOLERANCE, Places


class LoadBalancer:
    """`place_of` holds each unit's place now, and `size_bytes` what moves with it. `members` meet in its tree."""

    def __init__(
        self,
        scenario: Scenario,
        platform: Platform,
        places: Places,
        place_of: Array,
        size_bytes: Array,
        members: int,
    ) -> None:
        self.place_of = place_of
        self._platform, self._places, self._size_bytes, self._members = platform, places, size_bytes, members
        self._name, self._strategies = scenario.balancer, STRATEGIES[str(scenario.balancer)]
        self._picks_moment = "auto" in (scenario.balancer, scenario.balance_period)
        self._period = scenario.balance_period if isinstance(scenario.balance_period, int) else 1
        self._loads = np.zeros(len(place_of))  # since it last balanced
        self._steps = self._balancings = self._moves = 0

    def balances_after(self, loads_ns: Array, is_movable: Array) -> bool:
        """Takes in a step's computation. If it balances now, `place_of` is the new map."""
        self._loads += loads_ns
        self._steps += 1
        if self._steps % self._period or (mapped := self._new_map(is_movable)) is None:
            return False
        self._balancings += 1
        self._moves += int((mapped != self.place_of).sum())
        self.place_of, self._loads = mapped, np.zeros(len(mapped))
        return True

    def problems(self, unit: str, place: str) -> list[Problem]:
        if len(self._places) == 1:
            remedy = "ranks_per_node" if place == "node" else "workers"
            message = (
                f"All {unit}s are on one {place}, so balancer={self._name} can move nothing. Set {remedy}."
            )
            return [Problem("nothing_to_balance", "warning", 1, message)]
        if self._steps < self._period:
            message = (
                f"The run has {counted(self._steps, 'moment')} at which to balance, so with "
                f"balance_period={self._period} the balancer never ran. Choose a shorter period."
            )
            return [Problem("nothing_to_balance", "warning", 1, message)]
        message = (
            f"balancer={self._name} balanced at {self._balancings:,} of {counted(self._steps, 'moment')}, and made "
            f"{counted(self._moves, 'migration')}. Deciding, packing and unpacking take no time."
        )
        return [Problem("load_balancing", "info", 1, message)]

    def _new_map(self, is_movable: Array) -> Array | None:
        """Left to pick the moment, it balances once imbalance has wasted more than balancing would cost.

        Where the waste grows by m in each step, that is after about sqrt(2 cost / m) steps: the Meta-Balancer's period.
        """
        places, loads = self._places, self._loads
        if not self._picks_moment:
            return self._strategies[0](places, loads, self.place_of, is_movable)
        taken_ns = places.longest_time(loads, self.place_of)
        if taken_ns - places.even_time(loads) <= TOLERANCE * taken_ns:
            return None
        best, best_gain_ns = None, 0.0
        for strategy in self._strategies:
            mapped = strategy(places, loads, self.place_of, is_movable)
            wasted_ns = taken_ns - places.longest_time(loads, mapped)
            if (
                wasted_ns > TOLERANCE * taken_ns
                and (gain_ns := wasted_ns - self._cost_ns(mapped)) > best_gain_ns
            ):
                best, best_gain_ns = mapped, gain_ns
        return best

    def _cost_ns(self, mapped: Array) -> float:
        """Up and down the tree, and then the bytes of the node that sends or receives most."""
        latency_s, bytes_per_s = self._route
        moved = mapped != self.place_of
        _, node_of = np.unique(self._places.nodes, return_inverse=True)
        most_bytes = max(
            float(np.bincount(node_of[side[moved]], self._size_bytes[moved]).max())
            for side in (self.place_of, mapped)
        )
        return 1e9 * ((2 * trees.depth(self._members) + 1) * latency_s + most_bytes / bytes_per_s)

    @cached_property
    def _route(self) -> tuple[float, float]:
        """The latency and bandwidth from the first place to the middle one, which stand for those of any two."""
        nodes = np.unique(self._places.nodes).tolist()
        links = [link.link_class for link in find_route(self._platform, nodes[0], nodes[len(nodes) // 2])]
        latency_s = sum(link.latency_s for link in links) + self._platform.messaging.extra_latency_s
        return latency_s, min((link.bytes_per_s for link in links), default=math.inf)
