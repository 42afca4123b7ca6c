"""Writing a run out for other tools."""

import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from ..analysis.coverage import is_left_out
from ..analysis.library import open_library
from ..convert.export import ARROW_VIEWS, export_arrow, export_otf2, export_perfetto
from ..store.display import Display
from ..store.errors import TracewindError, suggest
from ..store.problems import Problem
from ..store.run import Run
from ..store.tabular import Tabular, problems_table
from .arguments import PathLike, RunLike, StoreLike, find_run
from .border import public
from .reporter import SILENT, Reporter


@dataclass(frozen=True, repr=False)
class Export(Tabular):
    """`path` is what to open: the anchor file, the trace, or the folder of tables. `problems` are what a reader of
    the export should know: the run's own warnings and errors, and any doubt about its times."""

    run: str
    format: str
    path: Path
    problems: list[Problem]

    def tables(self) -> dict[str, pa.Table]:
        """`problems`."""
        return {"problems": problems_table(self.problems)}

    def _display(self) -> Display:
        return Display(f"{self.run}, as {self.format} in {self.path}", self.table())


def _export_arrow(run: Run, output: Path, force: bool, on_progress: Callable[[float], None]) -> Path:
    views = [view for view in ARROW_VIEWS if not is_left_out(run, view)]
    with open_library([run]) as library:
        return export_arrow(run, library, views, output, force, on_progress)


_WRITERS = {"otf2": export_otf2, "perfetto": export_perfetto, "arrow": _export_arrow}
EXPORT_FORMATS = tuple(_WRITERS)
"""The formats that `export` writes."""


@public
def export(
    run: RunLike,
    format: str,
    output: PathLike,
    *,
    force: bool = False,
    store: StoreLike = None,
    reporter: Reporter = SILENT,
) -> Export:
    """Writes a run as `otf2` or `arrow` in the folder `output`, or as `perfetto` in that file.

    Only with `force` is an earlier export replaced, and then only once the new one is whole. Nothing else
    is ever replaced.
    """
    if format not in _WRITERS:
        raise TracewindError(
            f"There is no format '{format}'.{suggest(format, _WRITERS)} Choose from {', '.join(_WRITERS)}."
        )
    store, run = find_run(run, store)
    source = store.open(run)
    _check_exportable(source, format)
    problems = _doubts(source, format)
    if not os.fspath(output):
        raise TracewindError("The path to export to is empty. Name one with -o.")
    destination = Path(os.path.realpath(output))
    if any(destination.is_relative_to((store.directory / name).resolve()) for name in store.names()):
        raise TracewindError(
            f"{output} lies inside a stored run, which never changes. Choose another path with -o."
        )
    with reporter.working(f"Exporting {run}") as on_progress:
        return Export(run, format, _WRITERS[format](source, destination, force, on_progress), problems)


def _check_exportable(run: Run, format: str) -> None:
    again = f"tracewind replay {shlex.quote(run.name)} --platform NAME --set detail=full"
    if run.manifest.kind == "synthetic":
        raise TracewindError(
            f"'{run.name}' is a skeleton, which has no times. Export the replay from: {again}"
        )
    if run.manifest.is_summary and format != "arrow":
        raise TracewindError(
            f"'{run.name}' is a summary, which keeps no events. --format arrow exports its totals. "
            f"For {format}, export the replay from: {again}"
        )


def _doubts(run: Run, format: str) -> list[Problem]:
    problems = [problem for problem in run.problems() if problem.severity != "info"]
    if not run.manifest.times_are_real:
        message = (
            "This run was recorded on shared cores, so the waits and communication times in the export are not "
            "real. Export a replay of it to see them."
        )
        problems.append(Problem("cpu_clock", "warning", 1, message))
    if run.manifest.is_summary:
        message = (
            "This run is a summary, so the export has its totals, and no files of spans, messages or flows."
        )
        problems.append(Problem("exported_summary", "warning", 1, message))
    if format == "otf2" and run.row_count("tasks"):
        message = "The export shows when tasks ran, but not what they waited for. It can be viewed, but not replayed."
        problems.append(Problem("exported_tasks", "warning", 1, message))
    return problems
