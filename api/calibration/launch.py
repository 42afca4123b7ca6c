"""Compiles the probe for the user's MPI, and runs it through their launcher."""

import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ...capture import compile_program, processes
from ...capture.linkage import launchers_tool
from ...store.errors import TracewindError
from .measurements import MARK, Measurements, read_measurements

_SOURCE = Path(__file__).with_name("probe.c")
_QUOTED_LINES = 15
_EXAMPLE = "like: mpirun -n 2 --map-by node"


def run_probe(launcher: Sequence[str], shared: Path, timeout_s: float) -> Measurements:
    """`shared` is a folder that all nodes see."""
    if not launcher:
        raise TracewindError(f"There is no launcher. Give one after '--', {_EXAMPLE}")
    if not shutil.which(launcher[0]):
        raise TracewindError(
            f"The launcher '{launcher[0]}' was not found. Load your MPI's module, or give the launcher's path."
        )
    with _scratch_in(shared) as scratch, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as log:
        probe = Path(scratch, "tracewind-probe")
        compile_program(_SOURCE, probe, launchers_tool("mpicc", launcher))
        try:
            status = processes.run([*launcher, str(probe)], stdout=out, stderr=log, timeout_s=timeout_s)
        except subprocess.TimeoutExpired:
            status = None
        out.seek(0)
        log.seek(0)
        printed, complaints = (stream.read().decode(errors="replace") for stream in (out, log))
    measurements = read_measurements(printed)
    if fault := _fault(measurements, status, timeout_s, shared):
        said = [line for line in (complaints + printed).splitlines() if line.strip("- ") and MARK not in line]
        quote = [f"{shlex.join(launcher)} said:", *said[:_QUOTED_LINES]] if said else []
        raise TracewindError("\n  ".join([fault, *quote]))
    return measurements


def _scratch_in(folder: Path) -> tempfile.TemporaryDirectory[str]:
    try:
        return tempfile.TemporaryDirectory(prefix=".tracewind-probe-", dir=folder)
    except OSError as error:
        raise TracewindError(f"Cannot write to {folder}: {error.strerror}. Choose another folder.") from error


def _fault(measurements: Measurements, status: int | None, timeout_s: float, shared: Path) -> str | None:
    if measurements.jobs > 1:
        return (
            f"The launcher started {measurements.jobs} separate jobs, not one: the MPI compiler is probably of "
            "another MPI. Set MPICC to the C compiler wrapper of the launcher's MPI."
        )
    if measurements.ranks == 1:
        return f"The launcher started one rank, and a network takes two or more. Give it a count, {_EXAMPLE}"
    if measurements.is_whole:
        return None
    if status is None:
        return f"The launcher was stopped after {timeout_s:g} s. " + (
            "Its ranks had started but not finished: check that they reach one another, or raise --timeout."
            if measurements.jobs
            else "Its ranks had not come together: if it waits in a queue, raise --timeout; "
            "else check that it runs other MPI programs."
        )
    if status == 0:
        return (
            "The launcher ended without giving the measurements. It must run the program that is appended to "
            f"it, wait for it and pass on its output, {_EXAMPLE}"
        )
    ending = f"exit status {status}" if status > 0 else f"signal {-status}"
    return f"The launcher failed with {ending}. " + (
        "Its ranks had started: check that they reach one another."
        if measurements.jobs
        else f"Check its options, and that every node sees {shared}, where the measuring program is put."
    )
