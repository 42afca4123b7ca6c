"""How a summary's time differs from rank to rank, which a timeline would otherwise show."""

import math

from .packing import Json
from .phases import PARTS
from .source import Source

MOST_BANDS = 128

_CAUSES = [part for part in PARTS if part != "hidden"]
_SUMS = ", ".join(f"sum({part}_ns) AS {part}" for part in _CAUSES)
_MEANS = ", ".join(f"avg({part}) AS {part}" for part in _CAUSES)
_BANDS = f"""
    SELECT min(rank) AS first_rank, max(rank) AS last_rank, {_MEANS}, max(by_core.compute)::DOUBLE AS most_compute
    FROM (
      SELECT rank, by_location.*
      FROM (SELECT run, location, {_SUMS} FROM _core_charges WHERE {{run}} GROUP BY run, location) by_location
      JOIN locations USING (run, location)) by_core
    GROUP BY rank // $ranks_per_band ORDER BY first_rank"""


def rank_bands(source: Source) -> list[Json]:
    """For each band of neighbouring ranks, the mean of each part of the time, and the longest computation."""
    return source.rows(_BANDS, {"ranks_per_band": math.ceil(source.run.manifest.ranks / MOST_BANDS)})
