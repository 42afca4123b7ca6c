"""Starts other programs, and leaves none of their processes behind when interrupted."""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any, TypeAlias

from ..store.errors import TracewindError

Stream: TypeAlias = IO[Any] | int | None

_SUPERVISOR = Path(__file__).with_name("supervisor.py")


def run(
    command: Sequence[str],
    *,
    environment: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    stdout: Stream = None,
    stderr: Stream = None,
    timeout_s: float | None = None,
) -> int:
    """Runs `command` to its end. Returns its exit status, or minus the signal that ended it.

    After `timeout_s` it ends all the command's processes, and raises subprocess.TimeoutExpired.
    """
    with tempfile.TemporaryFile() as report:
        supervisor = subprocess.Popen(
            [sys.executable, "-I", "-S", str(_SUPERVISOR), str(report.fileno()), *command],
            env=environment,
            cwd=cwd,
            stdout=stdout,
            stderr=stderr,
            pass_fds=[report.fileno()],
        )
        try:
            supervisor.wait(timeout_s)
        finally:
            _stop(supervisor)
        report.seek(0)
        match report.read().decode().split():
            case ["status", status]:
                return int(status)
            case ["errno", number]:
                raise TracewindError(
                    f"Cannot start '{command[0]}': {os.strerror(int(number))}. "
                    "It must be a program for this machine, or a script whose #! line names one."
                )
            case _:
                return supervisor.returncode


def run_tool(command: Sequence[str], *, failure: str, cwd: Path | None = None) -> None:
    """Runs a compiler or the like. If it fails, the error is `failure` and the start of what it printed."""
    with tempfile.TemporaryFile() as log:
        if run(command, cwd=cwd, stdout=log, stderr=log) != 0:
            log.seek(0)
            complaint = log.read().decode(errors="replace").splitlines()[:20]
            raise TracewindError("\n".join([failure, *complaint]))


def output_of(command: Sequence[str], given: str = "", timeout_s: float = 60) -> str | None:
    """What a short query prints for the input `given`; None if it is missing, fails or is too slow."""
    try:
        return subprocess.run(
            command,
            input=given,
            capture_output=True,
            text=True,
            errors="surrogateescape",
            timeout=timeout_s,
            check=True,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None


def _stop(supervisor: subprocess.Popen[bytes]) -> None:
    """Returns only when the supervisor has ended every process, however often the user presses Ctrl-C."""
    while supervisor.poll() is None:
        with contextlib.suppress(KeyboardInterrupt):
            supervisor.terminate()
            supervisor.wait()
