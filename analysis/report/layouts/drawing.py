"""What a layout is given, and what it gives. A point is a complex number, and y runs down."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Vertex(NamedTuple):
    """A node, on tier 0, or a switch, numbered as platforms/topology does."""

    tier: int
    number: int


Ends = tuple[Vertex, Vertex]  # a link's source and target; the same for a limit such as injection


@dataclass(frozen=True)
class Machine:
    """The shape of a replay's network. `sizes` means what it means to that `kind` in platforms/shapes."""

    kind: str
    sizes: tuple[int, ...]
    vertex_named: Callable[[str], Vertex]


class Stroke(NamedTuple):
    """A quadratic curve. One that ends where it starts is a dot."""

    start: complex
    control: complex
    end: complex


@dataclass(frozen=True)
class Layout:
    kind: str
    caption: str
    strokes: Sequence[Stroke]  # one for each link
    dots: Sequence[complex]
    labels: Sequence[tuple[complex, str]]  # each is centred on its point
    spacing: float  # between neighbours, which decides how thick to draw


def line(start: complex, end: complex) -> Stroke:
    return Stroke(start, (start + end) / 2, end)


def first_half(curve: Stroke) -> Stroke:
    """A link is drawn from its source to half way, which leaves the other half to the link back."""
    start, control, end = curve
    return Stroke(start, (start + control) / 2, (start + 2 * control + end) / 4)
