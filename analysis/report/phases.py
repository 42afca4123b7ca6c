"""The phases of all runs in one order, which gives each its colour, and each run's time in them."""

from collections import defaultdict
from collections.abc import Sequence

from ..cores import core_locations, has_tasks
from .packing import Json
from .source import Source

COLOURED_PHASES = 7  # as many colours as the colour-blind can tell apart; web/theme.css has them
NAMED_PHASES = 300  # the rest count as one
PARTS = ("compute", "wait", "transfer", "congestion", "overhead", "idle", "hidden")

_IDLE_WEIGHT = 1e-6
_SUMS = ", ".join(f"sum({part}_ns)::DOUBLE AS {part}" for part in PARTS)
_CORES = "SELECT location FROM _cores WHERE {run}"
_ON_CORES = f"SELECT phase, {_SUMS} FROM _core_charges WHERE {{run}} GROUP BY phase"
# A replay's breakdown leaves out the threads and streams that do not communicate.
_OTHER_LOCATIONS = (
    f"SELECT location FROM locations WHERE {{run}} AND location NOT IN ({_CORES}) AND kind != 'metric'"
)
_OTHERS_TIME = f"""
    SELECT phase, sum(end_ns - start_ns)::DOUBLE AS time_ns FROM stretches
    WHERE {{run}} AND activity != 'idle' AND location IN ({_OTHER_LOCATIONS}) GROUP BY phase"""


def mean_times(source: Source) -> dict[str, Json]:
    """Each phase's parts, as means over the ranks or their cores. A part that the run does not truly know is None."""
    known = PARTS if source.run.manifest.times_are_real else ("compute",)
    cores = max(len(core_locations(source.run)), 1)
    return {
        row["phase"]: {
            part: row[part] / cores if part in known and row[part] is not None else None for part in PARTS
        }
        for row in source.rows(_ON_CORES)
    }


def rank_phases(sources: Sequence[Source], means: Sequence[dict[str, Json]]) -> list[str]:
    """The longest first. Each run has the same say, however long it is."""
    weights: dict[str, float] = defaultdict(float)
    for source, mean in zip(sources, means, strict=True):
        cores = len(core_locations(source.run))
        times_ns = {phase: _total_ns(parts) * cores for phase, parts in mean.items()}
        if has_tasks(source.run):  # whose timeline leaves idle time blank, so that needs no colour
            for phase, parts in mean.items():
                times_ns[phase] -= (1 - _IDLE_WEIGHT) * (parts["idle"] or 0) * cores
        if source.run.manifest.times_are_real and source.rows(f"{_OTHER_LOCATIONS} LIMIT 1"):
            for row in source.rows(_OTHERS_TIME):
                times_ns[row["phase"]] = times_ns.get(row["phase"], 0) + row["time_ns"]
        total_ns = sum(times_ns.values())
        for phase, time_ns in times_ns.items():
            if time_ns:
                weights[phase] += time_ns / total_ns
    return sorted(weights, key=lambda phase: (-weights[phase], phase))[:NAMED_PHASES]


def times_by_phase(means: dict[str, Json], phases: Sequence[str]) -> list[Json | None]:
    """An entry for each of `phases`, and a last one for all others. None where the run has none."""
    others = [parts for phase, parts in means.items() if phase not in phases and _total_ns(parts)]
    return [*(means.get(phase) for phase in phases), added(others) if others else None]


def added(times: Sequence[Json]) -> Json:
    known = {part: [each[part] for each in times if each[part] is not None] for part in PARTS}
    return {part: sum(values) if values else None for part, values in known.items()}


def _total_ns(parts: Json) -> float:
    return float(sum(parts[part] or 0 for part in PARTS if part != "hidden"))
