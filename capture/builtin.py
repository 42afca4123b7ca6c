"""The built-in back end: runs a command with Tracewind's own recorder, and assembles the archive."""

from collections.abc import Callable
from pathlib import Path

from ..store.errors import TracewindError
from . import processes
from .archive import assemble
from .archive.journal import read_journals
from .build import recorder_library
from .launcher import Launch, preloaded
from .outcome import remarks, whole_job
from .toolchain import find_otf2


def record_builtin(
    program: str,
    launch: Launch,
    directory: Path,
    parts: Path,
    *,
    clock: str,
    window: tuple[float, float | None] | None,
    notify: Callable[[str], None],
    stdout: processes.Stream,
    cwd: Path | None,
) -> tuple[Path, str]:
    """Leaves the archive in `directory`, by way of `parts`. Returns its anchor file and the clock used."""
    if window is not None:
        raise TracewindError("The built-in recorder records whole runs only. Leave out --window.")
    otf2 = find_otf2()
    libotf2 = otf2.load()
    settings = {"TRACEWIND_PARTS": str(parts), "TRACEWIND_CLOCK": clock}
    with preloaded(launch, recorder_library(otf2, notify), settings) as launch:
        status = processes.run(launch.command, environment=launch.environment, cwd=cwd, stdout=stdout)
    job = whole_job(program, status, read_journals(parts))
    try:
        anchor = assemble(job, directory, libotf2)
    except OSError as error:
        raise TracewindError(f"Cannot write the archive in {directory}: {error}.") from error
    for remark in remarks(job, clock):
        notify(remark)
    return anchor, job[0].clock
