"""The HTML report."""

import re
from collections.abc import Sequence
from pathlib import Path

from ..analysis.comparison import check_timed
from ..analysis.report import Machine, Vertex, gather_content, render_page
from ..platforms.reading import read_platform
from ..platforms.shaped_network import ShapedNetwork
from ..store.errors import TracewindError
from ..store.phases import PhaseRules
from ..store.run import Run
from ..store.units import SECONDS, format_duration
from .arguments import PathLike, RunLike, StoreLike, find_runs
from .border import public
from .html_file import replacing
from .reporter import SILENT, Reporter

MOST_RUNS = 16
_FORCE = "Choose another name, or replace it with --force."
_SWITCH = re.compile(r"(switch|router|slot)-(?:([0-9]+)\.)?([0-9]+)")  # as platforms/shapes names them


@public
def report(
    runs: RunLike | Sequence[RunLike],
    output: PathLike,
    *,
    phases: PhaseRules | None = None,
    window: str | None = None,
    force: bool = False,
    store: StoreLike = None,
    reporter: Reporter = SILENT,
) -> Path:
    """Writes one HTML file that compares `runs`. `window`, like "10ms:12ms", limits its timelines.

    An earlier report at `output` is replaced, and any other file only with `force`.
    """
    store, names = find_runs(runs, store)
    names = list(dict.fromkeys(names))
    if not 1 <= len(names) <= MOST_RUNS:
        raise TracewindError(
            f"A report holds from 1 to {MOST_RUNS} runs, and {len(names)} are named. `compare` takes any number."
        )
    opened = list(map(store.open, names))
    for run in opened:
        check_timed(run)
    window_ns = None if window is None else _read_window(window, opened)
    machines = {run.name: _machine_of(run, reporter) for run in opened if run.manifest.kind == "replayed"}
    with replacing(Path(output), force=force, remedy=_FORCE) as file, reporter.working("Writing the report"):
        file.write(render_page(gather_content(opened, machines, phases=phases, window_ns=window_ns)))
    return Path(output)


def _read_window(text: str, runs: Sequence[Run]) -> tuple[int, int]:
    first, colon, last = text.partition(":")
    if not colon:
        raise TracewindError(f"The window '{text}' has no colon. Write START:END, like 10ms:12ms.")
    longest_ns = max(run.manifest.elapsed_ns for run in runs)
    first_ns = round(min(SECONDS.parse(first or "0") * 1e9, longest_ns))
    last_ns = round(min(SECONDS.parse(last) * 1e9, longest_ns)) if last else longest_ns
    if first_ns >= last_ns:
        raise TracewindError(
            f"The window '{text}' holds no time. "
            f"Let it start before its end, and before that of the longest run, at {format_duration(longest_ns)}."
        )
    return first_ns, last_ns


def _machine_of(replay: Run, reporter: Reporter) -> Machine | None:
    """None unless the replay's platform is of a shape that Tracewind routes itself."""
    path = replay.directory / "platform.xml"
    try:
        platform = read_platform(replay.name, path.read_bytes(), str(path))
    except (OSError, TracewindError):
        reporter.note(f"{path} cannot be read, so the links of '{replay.name}' are drawn by class.")
        return None
    if not isinstance(platform.network, ShapedNetwork):
        return None

    def vertex_named(name: str) -> Vertex:
        if (node := platform.hosts.node_named(name)) is not None:
            return Vertex(0, node)
        if switch := _SWITCH.fullmatch(name):
            return Vertex(int(switch[2] or switch[1] != "slot"), int(switch[3]))
        raise TracewindError(f"{path} has no '{name}', which the replay used. Make the replay again.")

    return Machine(platform.network.shape.kind, platform.network.shape.sizes, vertex_named)
