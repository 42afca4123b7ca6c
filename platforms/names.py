"""Spells the names of millions of nodes or links at once, with Arrow's kernels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_Mask = NDArray[np.bool_]


def spelled(*parts: str | pa.Array | NDArray[Any], where: _Mask | None = None) -> pa.Array:
    """Each row's parts, one after another. A `str` is the same in every row."""
    import pyarrow.compute as pc  # the engine's process reads platforms too, and starts sooner without it

    def text(column: pa.Array) -> pa.Array:
        return (column if where is None or where.all() else column.filter(where)).cast(pa.string())

    texts = (part if isinstance(part, str) else text(pa.array(part)) for part in parts)
    return pc.binary_join_element_wise(*texts, "")


def interleaved(groups: Sequence[tuple[_Mask, pa.Array]]) -> pa.Array:
    """Puts each group's names in the rows that it marks. Each row has just one mark."""
    if len(groups) <= 1:
        return groups[0][1] if groups else pa.array([], pa.string())
    rows = np.concatenate([np.flatnonzero(marks) for marks, _ in groups])
    order = np.empty(len(rows), np.int32)
    order[rows] = np.arange(len(rows), dtype=np.int32)
    return pa.concat_arrays([names for _, names in groups]).take(order)
