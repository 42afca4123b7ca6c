"""A three-dimensional grid of doubles, and how ranks share it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...store.errors import TracewindError
from ...store.units import counted
from .parameters import AUTO, Parameter, Values, whole_number

Integers = NDArray[np.int64]
DOUBLE_BYTES = 8

# With these, no size in bytes comes near the end of 64 bits.
SIDE = whole_number(1, 1_000_000)
_LEVELS = whole_number(1, 10_000)

GRID = (
    Parameter("nx", SIDE, "28800", "The grid from west to east", "points", real_default="288"),
    Parameter("ny", SIDE, "14400", "The grid from south to north", "points", real_default="144"),
    Parameter("nz", _LEVELS, "256", "The grid's levels", "points", real_default="16"),
)
DECOMPOSITION = (
    Parameter("px", SIDE, AUTO, "Ranks along x; auto makes px x py as nearly square as it can", "ranks"),
    Parameter("py", SIDE, AUTO, "Ranks along y", "ranks"),
)


class Limit(NamedTuple):
    """The side of the grid that px or py may not exceed, since every rank must hold a part."""

    side: str
    points: int

    @classmethod
    def shortest(cls, values: Values, *sides: str) -> "Limit":
        side = min(sides, key=values.__getitem__)
        return cls(side, values[side])


def block_start(points: int, parts: int, block: Integers) -> Integers:
    """Blocks differ by at most a point. Past either end they go on periodically."""
    return block * points // parts


def block_sizes(points: int, parts: int) -> Integers:
    return np.diff(block_start(points, parts, np.arange(parts + 1)))


def largest_block(points: int, parts: int) -> int:
    return -(-points // parts)


def decompose(ranks: int, values: Values, x: Limit, y: Limit, *, prefers_wide: bool) -> dict[str, int]:
    """The most nearly square px x py that keeps those given. Of two alike, `prefers_wide` takes the larger px."""
    widths, heights = _allowed("px", values["px"], x), _allowed("py", values["py"], y)
    px = np.arange(widths.start, min(widths.stop, ranks + 1))
    px = px[(ranks % px == 0) & (ranks // px >= heights.start) & (ranks // px < heights.stop)]
    if not len(px):
        rules = (
            f"{key}={values[key]}" if values[key] else f"{key} at most {limit.side}={limit.points}"
            for key, limit in (("px", x), ("py", y))
        )
        raise TracewindError(
            f"{counted(ranks, 'rank')} cannot be laid out as px x py, with {' and '.join(rules)}. "
            f"{_nearest_ranks(ranks, widths, heights)}{_other_layouts(ranks, values, x, y)}"
        )
    best = min(px.tolist(), key=lambda each: (each + ranks // each, -each if prefers_wide else each))
    return {"px": best, "py": ranks // best}


def _allowed(key: str, given: int | None, limit: Limit) -> range:
    if given is not None and given > limit.points:
        raise TracewindError(
            f"{key}={given} exceeds {limit.side}={limit.points}, so some ranks would hold nothing. "
            f"Use {key}={limit.points} or less, or {limit.side}={given} or more."
        )
    return range(1, limit.points + 1) if given is None else range(given, given + 1)


def _nearest_ranks(ranks: int, widths: range, heights: range) -> str:
    px = np.arange(widths.start, widths.stop)
    counts = np.concatenate([px * np.clip(ranks // px + more, heights[0], heights[-1]) for more in (0, 1)])
    fewer, more = counts[counts < ranks], counts[counts > ranks]
    nearest = [f"-n {pick(side)}" for pick, side in ((np.max, fewer), (np.min, more)) if len(side)]
    return f"The nearest that {'work are' if len(nearest) > 1 else 'works is'} {' and '.join(nearest)}."


def _other_layouts(ranks: int, values: Values, x: Limit, y: Limit) -> str:
    """Where px or py was given, the layout of the same ranks that is nearest to it."""
    px = np.arange(1, min(x.points, ranks) + 1)
    px = px[(ranks % px == 0) & (ranks // px <= y.points)]
    if not len(px):
        return ""
    best = px[np.argmin(abs(px - values["px"]) if values["px"] else abs(ranks // px - values["py"]))]
    return f" Or keep the ranks, with px={best} and py={ranks // best}."
