"""The shapes of network that we route ourselves, read from SimGrid's `topo_parameters`."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from ..store.errors import TracewindError

MAX_NODES = 2**31 - 1


@dataclass(frozen=True)
class Shape:
    """`sizes` and the order of `link_classes` are those of the native topology of this `kind`."""

    kind: str
    description: str
    sizes: tuple[int, ...]
    nodes: int
    link_classes: dict[str, int]  # each with the number of parallel cables that act as one link


IDEAL = Shape("ideal", "ideal network", (), MAX_NODES, {"ideal": 1})


def _numbers(parameters: str, pattern: str) -> list[list[int]]:
    """The comma-separated numbers in each of the parts that semicolons separate."""
    compact = "".join(parameters.split())
    if not re.fullmatch(r"0*[1-9][0-9]{0,9}([,;]0*[1-9][0-9]{0,9})*", compact):
        raise _malformed(parameters, pattern)
    return [[int(number) for number in part.split(",")] for part in compact.split(";")]


def _malformed(parameters: str, pattern: str) -> TracewindError:
    return TracewindError(f'topo_parameters="{parameters}" is malformed. Write positive numbers: {pattern}.')


def _torus(parameters: str) -> Shape:
    pattern = 'the size of each dimension, like "16,8,8"'
    extents, *extra = _numbers(parameters, pattern)
    if extra:
        raise _malformed(parameters, pattern)
    classes = {f"dimension-{number}": 1 for number in range(len(extents))}
    return Shape("torus", f"{'x'.join(map(str, extents))} torus", tuple(extents), math.prod(extents), classes)


def _fat_tree(parameters: str) -> Shape:
    pattern = 'the levels, then for each level its children, parents and parallel links, like "2;4,4;1,2;1,2"'
    depth, *columns = _numbers(parameters, pattern)
    if len(depth) != 1 or [len(column) for column in columns] != depth * 3:
        raise _malformed(parameters, pattern)
    if math.prod(map(max, columns[0], columns[1])) > MAX_NODES:
        raise TracewindError(
            f"the tree is more than {MAX_NODES:,} nodes or switches wide. Describe a smaller one."
        )
    classes = {"node": 1} | {f"level-{level}": 1 for level in range(1, depth[0])}
    sizes = tuple(size for level in zip(*columns, strict=True) for size in level)
    return Shape("fattree", f"{depth[0]}-level fat-tree", sizes, math.prod(columns[0]), classes)


def _dragonfly(parameters: str) -> Shape:
    pattern = 'groups,links;chassis,links;routers,links;nodes on a router, like "16,4;1,1;16,1;4"'
    match _numbers(parameters, pattern):
        case [[groups, global_links], [chassis, chassis_links], [routers, local_links], [nodes]]:
            sizes = (groups, chassis, routers, nodes)
            classes = {"node": 1, "local": local_links, "chassis": chassis_links, "global": global_links}
            description = f"dragonfly of {groups} groups of {chassis * routers} routers"
            return Shape("dragonfly", description, sizes, math.prod(sizes), classes)
    raise _malformed(parameters, pattern)


SHAPE_READERS: dict[str, Callable[[str], Shape]] = {
    "TORUS": _torus,
    "FAT_TREE": _fat_tree,
    "DRAGONFLY": _dragonfly,
}
