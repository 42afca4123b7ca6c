"""The built-in back end: runs a command with Tracewind's own recorder, and assembles the archive."""

import math
from collections.abc import Callable
from pathlib import Path

from ..store.errors import TracewindError
from ..store.problems import Problem
from . import processes
from .archive import ANCHOR, assemble
from .archive.journal import read_journals
from .build import encoder_program, recorder_library
from .launcher import Launch, preloaded
from .linkage import linked_tool
from .openmp import Choice, openmp_problems, with_truer_clock
from .outcome import early_end, job_of, remarks
from .toolchain import find_mpi_compiler, find_otf2

_LONGEST_RUN_S = 1e9  # which keeps a window's end within 64 bits of nanoseconds


def record_builtin(
    program: str,
    launch: Launch,
    directory: Path,
    parts: Path,
    *,
    clock: str,
    openmp: Choice,
    window: tuple[float, float | None] | None,
    notify: Callable[[str], None],
    stdout: processes.Stream,
    cwd: Path | None,
) -> tuple[Path, str, list[Problem]]:
    """Leaves the archive in `directory`, by way of `parts`. Returns its anchor file, the clock
    used, and the problems that it holds.

    If the program ends badly, the error is raised after what it left has been made a truncated archive.
    """
    settings = {
        "TRACEWIND_PARTS": str(parts),
        "TRACEWIND_CLOCK": clock,
        "TRACEWIND_WINDOW_NS": _window_setting(window),
        **openmp.settings,
    }
    otf2 = find_otf2()
    libotf2 = otf2.load()
    compiler = find_mpi_compiler(linked_tool("mpicc", launch.command, cwd or Path.cwd()))
    library, encoder = recorder_library(compiler, otf2, notify), encoder_program(otf2)
    if openmp.obstacle:
        notify(f"OpenMP will not be recorded. {openmp.obstacle}")
    with preloaded(launch, [library, *filter(None, [openmp.libomp])], settings, parts) as launch:
        status = processes.run(launch.command, environment=launch.environment, cwd=cwd, stdout=stdout)

    journals = read_journals(parts)
    failure = early_end(program, status, journals)
    if not journals and failure is None and (openmp.obstacle or openmp.is_off):
        reason = openmp.obstacle or "--openmp is off."
        raise TracewindError(f"Nothing was recorded: no process of '{program}' called MPI_Init. {reason}")
    try:
        job = job_of(program, journals, truncated=failure is not None)
        job, problems = with_truer_clock(job) if clock == "auto" else (job, [])
        problems += openmp_problems(job)
        encoding = assemble(job, problems, directory, libotf2, encoder)
    except TracewindError as error:
        if failure is None or any(journal.failure for journal in journals):
            raise
        raise failure from error
    if failure is not None:
        raise failure
    if encoding is None:
        has_openmp = any(journal.openmp.runtime for journal in journals)
        raise TracewindError(
            f"Nothing was recorded: '{program}' made no MPI call in the window {job.window}. "
            "Choose an earlier one with --window; 0s: is the whole run."
            + " A window holds only the parallel regions that begin in it."
            * has_openmp
        )
    for remark in remarks(job, encoding, clock):
        notify(remark)
    for problem in problems:
        notify(problem.message if problem.severity == "info" else f"Warning: {problem.message}")
    return directory / ANCHOR, job.clock.name, problems


def _window_setting(window: tuple[float, float | None] | None) -> str:
    if window is None:
        return ""
    start_s, end_s = window
    if not 0 <= start_s < (math.inf if end_s is None else end_s):
        raise TracewindError("A window must start at 0 or later, and end after its start, as in 2s:5s.")
    return ":".join(str(round(min(time_s, _LONGEST_RUN_S) * 1e9)) for time_s in window if time_s is not None)
