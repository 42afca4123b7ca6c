"""Runs a charm4py program with the hooks in it, and assembles the archive."""

import os
from collections.abc import Callable
from pathlib import Path

from ...store.errors import ProgramFailedError, TracewindError
from .. import processes
from ..archive import ANCHOR
from ..launcher import Launch, fit_for_preload
from ..outcome import describe_status
from ..toolchain import find_otf2
from .archive import write_archive
from .inside import REFUSAL_FILE
from .job import Job, Processor, log_files, read_job

_SITE = Path(__file__).parent / "inside" / "site"


def record_charm(
    program: str,
    launch: Launch,
    directory: Path,
    parts: Path,
    *,
    clock: str,
    notify: Callable[[str], None],
    stdout: processes.Stream,
    cwd: Path | None,
) -> tuple[Path, str]:
    """Leaves the archive in `directory`, by way of `parts`. Returns its anchor file and the clock used.

    If the program ends badly, the error is raised after what it left has been made a truncated archive.
    """
    libotf2 = find_otf2().load()
    with fit_for_preload(_SITE) as site:  # PYTHONPATH is split at colons too
        python_path = os.pathsep.join(filter(None, [str(site), launch.environment.get("PYTHONPATH")]))
        settings = {"PYTHONPATH": python_path, "TRACEWIND_PARTS": str(parts), "TRACEWIND_CLOCK": clock}
        environment = {**launch.environment, **settings}
        status = processes.run(launch.command, environment=environment, cwd=cwd, stdout=stdout)
    if (parts / REFUSAL_FILE).exists():
        raise TracewindError((parts / REFUSAL_FILE).read_text())

    job = read_job(parts)
    failure = _early_end(program, status, job)
    if failure and status != 0 and not job.stints:
        raise failure
    _check_whole(program, job)
    write_archive(job, directory, libotf2, truncated=failure is not None)
    if failure:
        raise failure
    if remark := _clock_remark(job.processors[0], clock):
        notify(remark)
    return directory / ANCHOR, job.processors[0].clock


def holds_charm_remains(directory: Path) -> bool:
    return bool(log_files(directory / "parts"))


def assemble_charm_remains(directory: Path, into: Path) -> Path:
    try:
        job = read_job(directory / "parts")
        into.mkdir(parents=True, exist_ok=True)
    except (OSError, EOFError, ValueError) as error:
        raise TracewindError(f"Cannot salvage {directory}: {error}.") from error
    _check_whole(str(directory), job)
    write_archive(job, into, find_otf2().load(), truncated=True)
    return into / ANCHOR


def _early_end(program: str, status: int, job: Job) -> TracewindError | None:
    if status != 0:
        return ProgramFailedError(f"'{program}' {describe_status(status)}.")
    if job.exit_ns is None:
        return TracewindError(
            f"The recording is incomplete: '{program}' ended without exit() or charm.exit()."
        )
    return None


def _check_whole(program: str, job: Job) -> None:
    if not job.stints:
        raise TracewindError(
            f"Nothing was recorded: no process of '{program}' reached charm.start() with the hooks in it. Only "
            "charm4py programs can be recorded, not Charm++ in C++. Python must see PYTHONPATH and its site "
            "module, so leave out -E, -I and -S."
        )
    numbers = [processor.number for processor in job.processors]
    if len(set(numbers)) < len(numbers):
        raise TracewindError(
            f"'{program}' ran more than one Charm++ job. Capture one job at a time, with -n or charmrun."
        )
    if len(numbers) < job.processors[0].processors or len({each.host for each in job.processors}) > 1:
        raise TracewindError(
            f"Not all processors of '{program}' were recorded on this machine. Start charmrun with ++local."
        )


def _clock_remark(first: Processor, requested_clock: str) -> str | None:
    crowding = f"{first.processors} processors share {first.cores} core{'s' * (first.cores > 1)}"
    if requested_clock == "auto":
        is_cpu = first.clock == "cpu"
        return (
            f"Used the CPU clock, because {crowding}"
            if is_cpu
            else "Used the wall clock: each processor has a core"
        )
    if first.clock == "wall" and first.processors > first.cores:
        return f"Warning: {crowding}, so waiting for a core counts as computation. Try --clock cpu."
    return None
