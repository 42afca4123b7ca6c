"""All that the page shows, within a budget that keeps the file under 10 MB."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from itertools import combinations

from ...store.run import Run
from ..cores import core_count
from ..library import open_library
from ..precision import HOW_TO_SETTLE, Estimate, within_error
from .congestion import congestion, slowdowns
from .layouts import Machine
from .packing import Json, size_of
from .phases import COLOURED_PHASES, added, mean_times, rank_phases, times_by_phase
from .ranks import rank_bands
from .source import Source
from .tasks import describe_tasks
from .timeline import Timeline, share_out
from .traffic import traffic_matrix

CONTENT_BYTES = 4_800_000  # Plotly and our scripts take nearly 5 MB
MAPPED_LINKS = 20_000  # over all runs
_LEAST_TIMELINE_BYTES = 1_000_000


def gather_content(
    runs: Sequence[Run],
    machines: Mapping[str, Machine | None],
    *,
    phases: Mapping[str, str] | None = None,
    window_ns: tuple[int, int] | None = None,
) -> Json:
    """`machines` holds each replay's shape, by the run's name. `window_ns` limits the timelines alone."""
    with open_library(runs, phases=phases) as session:
        sources = [Source(session, run) for run in runs]
        means = list(map(mean_times, sources))
        ranked = rank_phases(sources, means)
        most_links = MAPPED_LINKS // max(len(machines), 1)
        described = [
            _describe(source)
            | {"time": added(list(mean.values())), "phases": times_by_phase(mean, ranked)}
            | _communication(source, machines.get(source.run.name), most_links)
            for source, mean in zip(sources, means, strict=True)
        ]
        timelines = {
            place: timeline
            for place, source in enumerate(sources)
            if source.run.manifest.times_are_real
            and not source.run.manifest.is_summary
            and not (timeline := Timeline(source, ranked, window_ns)).is_empty
        }
    content = {
        "version": version("tracewind"),
        "phases": ranked,
        "coloured_phases": COLOURED_PHASES,
        "regrouped": dict(phases or {}),
        "window_ns": window_ns,
        "runs": described,
        "too_close": [
            (one.name, other.name)
            for one, other in combinations(runs, 2)
            if within_error(Estimate.of(one), Estimate.of(other))
        ],
        "how_to_settle": HOW_TO_SETTLE,
    }
    budget_bytes = max(CONTENT_BYTES - size_of(content), _LEAST_TIMELINE_BYTES)
    for place, fitted in zip(timelines, share_out(list(timelines.values()), budget_bytes), strict=True):
        described[place]["timeline"] = fitted
    return content


def _describe(source: Source) -> Json:
    return asdict(source.run.manifest) | {
        "name": source.run.name,
        "cores": core_count(source.run),
        "tasks": describe_tasks(source),
        "bands": rank_bands(source) if source.run.manifest.is_summary else None,
        "precision": source.run.manifest.precision,
        "times_are_real": source.run.manifest.times_are_real,
        "problems": [asdict(problem) for problem in source.run.problems()],
    }


def _communication(source: Source, machine: Machine | None, most_links: int) -> Json:
    is_replay = source.run.manifest.kind == "replayed"
    return {
        "traffic": traffic_matrix(source),
        "congestion": congestion(source, machine, most_links) if is_replay else None,
        "slowdowns": slowdowns(source) if is_replay else [],
    }
