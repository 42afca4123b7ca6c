"""Fits times by size with a few straight lines.

The fit has the least sum of relative errors, not of their squares, so that a stray point does not bend it. Such
a line passes through two of the points, or through one and along a bound: so all of those are tried.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

_LEAST_POINTS = 3  # any two points lie on a line
_PIECE_PRICE = 0.1  # a further piece must save this much error, summed over its points


@dataclass(frozen=True)
class Line:
    """A time that grows with a message's size."""

    base_s: float
    per_byte_s: float

    def at(self, size_bytes: float) -> float:
        """In seconds."""
        return self.base_s + self.per_byte_s * size_bytes


@dataclass(frozen=True)
class Point:
    size_bytes: int
    time_s: float
    weight: float = 1


def fit_line(points: Sequence[Point], least_per_byte_s: float = 0) -> Line:
    """The best line whose base is not negative, and whose slope is no less than `least_per_byte_s`."""
    lines = _candidates(points, least_per_byte_s)
    return lines[int(_errors(lines, points).sum(axis=1).argmin())]


def split_into_pieces(points: Sequence[Point], least_per_byte_s: float = 0) -> list[Sequence[Point]]:
    """The runs of `points`, which are in order of size, that each deserve a line of their own."""
    errors = _errors(_candidates(points, least_per_byte_s), points)
    best: dict[int, tuple[float, list[Sequence[Point]]]] = {0: (0, [])}  # for the points before an index
    for end in range(min(_LEAST_POINTS, len(points)) or 1, len(points) + 1):
        options = [
            (cost + _PIECE_PRICE + errors[:, start:end].sum(axis=1).min(), [*pieces, points[start:end]])
            for start, (cost, pieces) in best.items()
            if start == 0 or end - start >= _LEAST_POINTS
        ]
        best[end] = min(options, key=lambda option: option[0])
    return best[len(points)][1]


def _candidates(points: Sequence[Point], least_per_byte_s: float) -> list[Line]:
    def through(point: Point, per_byte_s: float) -> Line:
        return Line(point.time_s - per_byte_s * point.size_bytes, per_byte_s)

    lines = [Line(0, least_per_byte_s)]
    lines += [through(point, least_per_byte_s) for point in points]
    lines += [Line(0, point.time_s / point.size_bytes) for point in points if point.size_bytes]
    lines += [
        through(one, (other.time_s - one.time_s) / (other.size_bytes - one.size_bytes))
        for one, other in combinations(points, 2)
    ]
    return [line for line in lines if line.base_s >= 0 and line.per_byte_s >= least_per_byte_s]


def _errors(lines: Sequence[Line], points: Sequence[Point]) -> NDArray[np.float64]:
    """A row for each line, and a column for each point."""
    times_s = np.array([point.time_s for point in points])
    fitted_s = np.array([[line.at(point.size_bytes) for point in points] for line in lines])
    weights = np.array([point.weight for point in points])
    return np.asarray(weights * np.abs(fitted_s - times_s) / np.maximum(times_s, 1e-9))
