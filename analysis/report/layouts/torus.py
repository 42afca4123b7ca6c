"""A torus or mesh of any dimension, as grids: two dimensions make a plane, and each plane in use is a tile."""

import cmath
import math
from collections.abc import Sequence

from .drawing import Ends, Layout, Stroke, Vertex, line

_SLANTS_DEGREES = (-45, 45, -22, 68, -68, 22)  # of the links that leave a plane, by dimension
_ASPECT = 1  # the map's width over its height, as nearly as whole tiles allow
_MOST_LABELS = 40
Place = tuple[int, ...]


class _Grids:
    def __init__(self, sizes: Sequence[int], links: Sequence[Ends]) -> None:
        self._nodes_per_switch, self._extents, self._wraps = sizes[0], sizes[1::2], sizes[2::2]
        self.used = sorted({self._coordinates(vertex) for ends in links for vertex in ends})
        values = [sorted(set(column)) for column in zip(*self.used, strict=True)]
        varying = [dimension for dimension, each in enumerate(values) if len(each) > 1] or [0]
        self._axes = sorted(sorted(varying, key=lambda dimension: -len(values[dimension]))[:2])
        self._across = [dimension for dimension in varying if dimension not in self._axes]
        self._low = [values[axis][0] for axis in self._axes]
        self._size = self._in_plane(tuple(each[-1] for each in values))
        self._planes = {plane: tile for tile, plane in enumerate(sorted(set(map(self._plane, self.used))))}
        self._margin = 1 + max(self._size.real, self._size.imag, 4) / 12 * math.sqrt(len(self._planes))
        pitch = self._size + complex(2, 1 + self._margin)
        self._columns = max(round(math.sqrt(_ASPECT * len(self._planes) * pitch.imag / pitch.real)), 1)
        self._pitch = pitch

    def point(self, place: Place) -> complex:
        return self._corner(self._plane(place)) + self._in_plane(place)

    def stroke(self, source: Vertex, target: Vertex) -> Stroke:
        here, there = self._coordinates(source), self._coordinates(target)
        start = self.point(here)
        for dimension, extent in enumerate(self._extents):
            if step := there[dimension] - here[dimension]:
                wraps_round = self._wraps[dimension] and extent > 2 and abs(step) == extent - 1
                forward = (step > 0) != bool(wraps_round)
                return line(start, start + self._reach(dimension) * (1 if forward else -1))
        return line(start, start)

    def labels(self) -> list[tuple[complex, str]]:
        above = complex(self._size.real / 2, -0.5 - 0.4 * self._margin)
        return [
            (self._corner(plane) + above, self._name(plane))
            for plane in self._planes
            if self._across and len(self._planes) <= _MOST_LABELS
        ]

    def caption(self) -> str:
        ways = zip(self._axes, ("across", "down"), strict=False)
        text = " and ".join(f"dimension {axis} runs {way}" for axis, way in ways).capitalize() + "."
        if self._across:
            others = ", ".join(map(str, self._across))
            text += f" Each grid is a plane, and slanted links lead to another, along dimension {others}."
        return f"{text} A line is the link that leaves the dot next to it. A coloured dot is its worst node link."

    def _coordinates(self, vertex: Vertex) -> Place:
        switch = vertex.number if vertex.tier else vertex.number // max(self._nodes_per_switch, 1)
        return tuple(
            switch // math.prod(self._extents[:dimension]) % extent
            for dimension, extent in enumerate(self._extents)
        )

    def _in_plane(self, place: Place) -> complex:
        return complex(*(place[axis] - low for axis, low in zip(self._axes, self._low, strict=True)))

    def _plane(self, place: Place) -> Place:
        """The slowest dimension first."""
        return tuple(place[dimension] for dimension in reversed(self._across))

    def _name(self, plane: Place) -> str:
        return ", ".join(f"d{each} = {at}" for each, at in zip(self._across, reversed(plane), strict=True))

    def _corner(self, plane: Place) -> complex:
        row, column = divmod(self._planes[plane], self._columns)
        return complex(column * self._pitch.real, row * self._pitch.imag)

    def _reach(self, dimension: int) -> complex:
        if dimension in self._axes:
            return (0.47, 0.47j)[self._axes.index(dimension)]
        slant = _SLANTS_DEGREES[self._across.index(dimension) % len(_SLANTS_DEGREES)]
        return cmath.rect(0.44, math.radians(slant))


def torus(sizes: Sequence[int], links: Sequence[Ends]) -> Layout:
    grids = _Grids(sizes, links)
    strokes = [grids.stroke(*ends) for ends in links]
    dots = list(map(grids.point, grids.used))
    return Layout("torus", grids.caption(), strokes, dots, grids.labels(), spacing=0.6)
