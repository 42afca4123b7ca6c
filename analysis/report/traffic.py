"""A run's traffic matrix, with ranks in blocks where single cells would be too small to see."""

import math

import numpy as np

from .packing import Json, pack
from .source import Source

MOST_BLOCKS = 128


def traffic_matrix(source: Source) -> Json | None:
    ranks = source.run.manifest.ranks
    block = max(math.ceil(ranks / MOST_BLOCKS), 1)
    cells = source.table(
        f"""SELECT sender // {block} AS sender, receiver // {block} AS receiver,
                   sum(messages)::BIGINT AS messages, sum(bytes)::BIGINT AS bytes
            FROM traffic WHERE {{run}} AND sender >= 0 AND receiver >= 0 GROUP BY 1, 2"""
    )
    if not len(cells):
        return None
    side = math.ceil(ranks / block)
    matrix: Json = {"ranks_per_block": block, "side": side}
    for measure in ("messages", "bytes"):
        values = np.zeros((side, side), np.int64)
        values[cells["sender"].to_numpy(), cells["receiver"].to_numpy()] = cells[measure].to_numpy()
        matrix[measure] = pack(values)
    return matrix
