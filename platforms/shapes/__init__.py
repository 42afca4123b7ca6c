"""The shapes of network that we route ourselves.

A new one is a module here, named in SHAPE_READERS, and a Topology in ../topology, named in `make_topology`.
"""

from collections.abc import Callable

from ..cluster_element import ClusterElement
from .dragonfly import read_dragonfly
from .fat_tree import read_fat_tree
from .ideal import Ideal
from .shape import MAX_NODES, Shape
from .torus import read_torus

SHAPE_READERS: dict[str, Callable[[ClusterElement], Shape]] = {
    "TORUS": read_torus,
    "FAT_TREE": read_fat_tree,
    "DRAGONFLY": read_dragonfly,
}

__all__ = ["MAX_NODES", "SHAPE_READERS", "Ideal", "Shape"]
