"""Which algorithm each collective runs by. docs/collectives.md explains the keys and their values."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..store.columns import NONE, Columns
from ..store.errors import TracewindError, suggest
from ..store.problems import Problem
from .child import ENGINE
from .timeline import Array

# In the order of CollectiveOp in engine/plan.hpp. The operations of one entry share their algorithms.
_ENGINE_OPS = (
    "barrier fence",
    "bcast",
    "gather",
    "gatherv",
    "scatter",
    "scatterv",
    "allgather",
    "allgatherv",
    "alltoall",
    "alltoallv alltoallw",
    "allreduce",
    "reduce",
    "reduce_scatter reduce_scatter_block",
    "scan exscan",
    "setup",
    "listed",  # each part sends what `pair_sizes` lists for it, all at once
)
OP_NUMBERS = {name: number for number, names in enumerate(_ENGINE_OPS) for name in names.split()}
KEYS = tuple(names.split()[0] for names in _ENGINE_OPS[: OP_NUMBERS["setup"]])
AUTO = "auto"


class _Choice(NamedTuple):
    key: str  # of the collective that runs by it
    text: str
    algorithm: int  # its place in the engine's menu
    radix: int = 0
    needs_power_of_two: bool = False

    def __str__(self) -> str:
        return f"{self.key}={self.text}"


def checked(key: str, text: str) -> str:
    """Refuses a value that names no algorithm of this collective."""
    if text != AUTO:
        _own_choice(key, text)
    return text


class Algorithms:
    """A v form's own key comes first, then its family's, then the platform's default."""

    def __init__(self, asked: Mapping[str, str], defaults: Mapping[str, str]) -> None:
        self.problems: list[Problem] = []
        self._asked = asked
        self._choices: list[_Choice] = []
        for key in KEYS:
            text = asked.get(key) or asked.get(_family(key)) or defaults.get(key, AUTO)
            if text != AUTO:
                self._choices.append(_own_choice(key, text))

    def assign(self, ops: Array, ranks: Array, is_across: Array) -> Array:
        """For each collective, its row in `columns`. Those across an intercommunicator get none."""
        assigned = np.full(len(ops), NONE, np.int32)
        for row, choice in enumerate(self._choices):
            is_named = ops == OP_NUMBERS[choice.key]
            assigned[is_named & ~is_across] = row
            _check_fit(choice, ranks[assigned == row])
            self._warn(
                int((is_named & is_across).sum()),
                f"{choice} does not apply on an intercommunicator, and is left out there.",
            )
        for key, text in self._asked.items():
            covered = [
                each for each in KEYS if each == key or (_family(each) == key and each not in self._asked)
            ]
            is_used = np.isin(ops, [OP_NUMBERS[each] for each in covered]).any()
            self._warn(
                int(text != AUTO and not is_used),
                f"{key}={text} changes nothing: the replay has no {' or '.join(covered)}.",
            )
        return assigned

    def columns(self) -> Columns:
        return {
            "op": np.array([OP_NUMBERS[choice.key] for choice in self._choices], np.int8),
            "is_smpi": np.zeros(len(self._choices), bool),
            "algorithm": np.array([choice.algorithm for choice in self._choices], np.int32),
            "radix": np.array([choice.radix for choice in self._choices], np.int64),
        }

    def _warn(self, count: int, message: str) -> None:
        if count:
            self.problems.append(Problem("unapplied_algorithm", "warning", count, message))


def _family(key: str) -> str:
    return key.removesuffix("v")


def _own_choice(key: str, text: str) -> _Choice:
    ENGINE.require()
    from ._engine import algorithms

    names = [AUTO]
    for place, (collective, name, least_radix, needs_power_of_two) in enumerate(algorithms()):
        if collective != _family(key):
            continue
        names.append(f"{name}-K" if least_radix else name)
        if not least_radix and text == name:
            return _Choice(key, text, place, needs_power_of_two=needs_power_of_two)
        if least_radix and text.partition("-")[0] == name:
            radix = text.partition("-")[2]
            if not re.fullmatch("[0-9]{1,18}", radix) or int(radix) < least_radix:
                raise TracewindError(
                    f"{name}-K needs a whole number from {least_radix} for K, like {name}-4."
                )
            return _Choice(key, text, place, int(radix))
    raise TracewindError(f"{key} has no algorithm '{text}'.{suggest(text, names)} Use {', '.join(names)}.")


def _check_fit(choice: _Choice, ranks: Array) -> None:
    unfit = ranks[ranks & (ranks - 1) != 0]
    if choice.needs_power_of_two and len(unfit):
        raise TracewindError(
            f"{choice} needs a power of two, but the run calls it on {unfit[0]} ranks. Choose another algorithm."
        )
