"""A process that has loaded the engine but never starts it, and forks a copy of itself for each replay.

Starting Python and its imports costs a small replay more than all the rest. Each line on its stdin names a
folder. It answers with `started PID`, the engine's own lines of progress, and `ended STATUS`.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

STARTED, ENDED = "started", "ended"


def worker_command(*arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", f"{__package__}.worker", str(os.getpid()), *arguments]


def worker_environment() -> dict[str, str]:
    """Huge pages spare a large replay many cache misses, and the threads of NumPy's BLAS would only spin."""
    tunables = filter(None, ("glibc.malloc.hugetlb=1", os.environ.get("GLIBC_TUNABLES")))  # the last one wins
    return os.environ | {"GLIBC_TUNABLES": ":".join(tunables), "OPENBLAS_NUM_THREADS": "1"}


class EngineServer:
    """Serves the thread that made it, and dies with that thread."""

    def __init__(self) -> None:
        self.engine_pid: int | None = None
        self._process = subprocess.Popen(
            worker_command(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            process_group=0,
            text=True,
            env=worker_environment(),
        )

    @property
    def pid(self) -> int:
        return self._process.pid

    def run(self, directory: Path, on_progress: Callable[[float], None]) -> int | None:
        """The engine's exit status, or None if the server was gone before it could start one."""
        try:
            with suppress(BrokenPipeError):
                print(json.dumps(str(directory.absolute())), file=self._process.stdin, flush=True)
            for line in self._process.stdout or ():
                word, _, number = line.partition(" ")
                if word == ENDED:
                    return int(number)
                if word == STARTED:
                    self.engine_pid = int(number)
                else:
                    on_progress(float(line))
            return self._process.wait() if self.engine_pid else None
        except BaseException:
            self._process.kill()
            raise
        finally:
            self.engine_pid = None

    def close(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()
