"""A scenario: the what-if settings of a replay."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..store.errors import TracewindError, suggest
from ..store.units import BYTES, BYTES_PER_SECOND, SECONDS

_LARGEST_FACTOR = 1e9


def _whole_number(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch("[0-9]{1,18}", text) or int(text) < least:
            raise TracewindError(f"'{text}' does not fit. Write a whole number from {least}.")
        return int(text)

    return parse


def _one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text not in choices:
            raise TracewindError(f"'{text}' is unknown.{suggest(text, choices)} Use {' or '.join(choices)}.")
        return text

    return parse


def _factor(text: str) -> float:
    try:
        factor = float(text)
    except ValueError:
        factor = math.nan
    if not 0 <= factor <= _LARGEST_FACTOR:
        raise TracewindError(f"'{text}' is not a factor. Write a number from 0 to a billion, like 0.5 or 2.")
    return factor


def _bandwidth(text: str) -> float:
    bytes_per_s = BYTES_PER_SECOND.parse(text)
    if bytes_per_s == 0:
        raise TracewindError("with a bandwidth of zero nothing could be sent. Write one like 25GBps.")
    return bytes_per_s


def _size(text: str) -> int:
    return min(math.ceil(BYTES.parse(text, unit_optional=True)), 2**62)


class _Key(NamedTuple):
    field: str
    parse: Callable[[str], Any]


_KEYS = {
    "placement": _Key("placement", str),
    "ranks_per_node": _Key("ranks_per_node", _whole_number(least=1)),
    "seed": _Key("seed", _whole_number(least=0)),
    "bandwidth": _Key("bytes_per_s", _bandwidth),
    "latency": _Key("latency_s", SECONDS.parse),
    "eager_limit": _Key("eager_limit_bytes", _size),
    "compute_scale": _Key("compute_scale", _factor),
    "engine": _Key("engine", _one_of("auto", "smpi")),
    "solver": _Key("solver", _one_of("fast", "simgrid")),
}


@dataclass(frozen=True)
class Scenario:
    """None leaves a setting to the platform. docs/replay.md explains each key."""

    placement: str = "block"
    ranks_per_node: int | None = None
    seed: int = 0
    bytes_per_s: float | None = None
    latency_s: float | None = None
    eager_limit_bytes: int = 64 * 1024
    compute_scale: float = 1.0
    engine: str = "auto"
    solver: str = "fast"
    settings: Mapping[str, str] = field(default_factory=dict, compare=False)  # as the user wrote them

    @classmethod
    def from_settings(cls, settings: Mapping[str, object]) -> "Scenario":
        texts = {key: str(value).strip() for key, value in settings.items()}
        values = {}
        for key, text in texts.items():
            if key not in _KEYS:
                raise TracewindError(
                    f"'{key}' is not a scenario key.{suggest(key, _KEYS)} The keys are {', '.join(_KEYS)}."
                )
            try:
                values[_KEYS[key].field] = _KEYS[key].parse(text)
            except TracewindError as error:
                raise TracewindError(f"In {key}={text}: {error}") from error
        return cls(**values, settings=texts)
