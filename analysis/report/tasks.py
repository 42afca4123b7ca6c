"""What the page says of a run with tasks: its work and span, its cores' time, and the phases that overlap."""

from dataclasses import asdict

from ..parallelism import find_parallelism
from .packing import Json
from .source import Source

_MOST_REGIONS = 8
_MOST_PAIRS = 5

_CORES = "SELECT avg(COLUMNS('_ns$')) FROM cores WHERE {run}"
_PAIRS = f"""
    SELECT phase, other_phase, together_ns FROM phase_overlap WHERE {{run}} AND phase < other_phase
    ORDER BY together_ns DESC, phase, other_phase LIMIT {_MOST_PAIRS}"""


def describe_tasks(source: Source) -> Json | None:
    found = find_parallelism(source.session, source.run)
    if found is None:
        return None
    return asdict(found) | {
        "regions": list(map(asdict, found.regions[:_MOST_REGIONS])),
        "other_regions": len(found.regions[_MOST_REGIONS:]),
        "core_time": source.rows(_CORES)[0],
        "overlaps": source.rows(_PAIRS),
    }
