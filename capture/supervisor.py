"""Runs a command so that all its processes can be ended, however deep they are and whoever their parent was.

Launchers put ranks in process groups of their own, and shells leave orphans. This script adopts every orphan
below it, and ends them all on SIGTERM, when the command fails, or when Tracewind itself dies. It stays in
Tracewind's process group, so the command keeps the terminal. It imports nothing from the package.

    python supervisor.py STATUS_DESCRIPTOR COMMAND...

It writes to the descriptor `status N` (negative for a signal), or `errno N` if the command could not start.
"""

import contextlib
import ctypes
import os
import signal
import sys
import time
from collections import defaultdict
from pathlib import Path

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
# A launcher needs a second or two to end its ranks and remove their shared memory.
_GRACE_S = 4.0


def main(status_descriptor: int, command: list[str]) -> None:
    os.set_inheritable(status_descriptor, False)
    awaited = {signal.SIGCHLD, signal.SIGTERM}
    signal.pthread_sigmask(signal.SIG_BLOCK, {*awaited, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT})
    libc = ctypes.CDLL(None)
    libc.prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    libc.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGTERM))

    try:
        child = os.posix_spawnp(
            command[0],
            command,
            _given_environment(),
            setsigmask=(),
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
        )
    except OSError as error:
        os.write(status_descriptor, f"errno {error.errno}".encode())
        return

    status = None
    while status is None and signal.sigwait(awaited) == signal.SIGCHLD:
        status = _reap().get(child)
    if status != 0:
        _end_descendants()
    os.write(status_descriptor, f"status {-signal.SIGTERM if status is None else status:d}".encode())


def _given_environment() -> dict[bytes, bytes]:
    """The environment as it was handed over: Python may have added a locale to its own."""
    settings = (setting.partition(b"=") for setting in Path("/proc/self/environ").read_bytes().split(b"\0"))
    return {name: value for name, _, value in settings if name}


def _reap() -> dict[int, int]:
    """The statuses of the children that have ended, by process id."""
    statuses = {}
    with contextlib.suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            statuses[ended[0]] = os.waitstatus_to_exitcode(ended[1])
    return statuses


def _end_descendants() -> None:
    # Ctrl-C at a terminal has reached the launcher already, and a second signal makes it skip its clean-up.
    if signal.SIGINT not in signal.sigpending():
        _signal_descendants(signal.SIGTERM)
    deadline = time.monotonic() + _GRACE_S
    while _descendants():
        if time.monotonic() > deadline:
            _signal_descendants(signal.SIGKILL)
        signal.sigtimedwait({signal.SIGCHLD}, 0.1)
        _reap()


def _signal_descendants(number: signal.Signals) -> None:
    for process in _descendants():
        with contextlib.suppress(ProcessLookupError):
            os.kill(process, number)


def _descendants() -> list[int]:
    children = defaultdict(list)
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, IndexError):
            parent = (folder / "stat").read_bytes().rpartition(b")")[2].split()[1]
            children[int(parent)].append(int(folder.name))
    found = children.pop(os.getpid(), [])
    for process in found:
        found.extend(children.pop(process, []))
    return found


if __name__ == "__main__":
    with contextlib.suppress(BrokenPipeError):
        main(int(sys.argv[1]), sys.argv[2:])
