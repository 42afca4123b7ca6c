"""Places a replay's links on a map that fits its topology. Only the part of the machine in use is drawn."""

from collections.abc import Sequence

from ..packing import Json
from .by_class import by_class
from .dragonfly import dragonfly
from .drawing import Layout, Machine, Vertex
from .fat_tree import fat_tree
from .graph import graph
from .torus import torus

__all__ = ["Machine", "Vertex", "lay_out"]

_LAYOUTS = {"torus": torus, "fattree": fat_tree, "dragonfly": dragonfly}


def lay_out(links: Sequence[Json], machine: Machine | None) -> Layout:
    if machine is None or machine.kind not in _LAYOUTS:
        return graph(links) or by_class(links)
    ends = [(machine.vertex_named(link["source"]), machine.vertex_named(link["target"])) for link in links]
    return _LAYOUTS[machine.kind](machine.sizes, ends)
