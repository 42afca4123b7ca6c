"""A process that replays one point after another, and its handle. It ends when its owner does, however that ends."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe

import psutil

from ...replay import EngineKilledError, NotEnoughMemoryError, engine_kept_loaded
from ...replay.engine_server import EngineServer
from ...store.catalog import Draft
from ...store.errors import TracewindError
from ...store.memory import release_unused_memory
from .point import Point

REPORT_PERIOD_S = 0.1
KILLED = "The replay ran out of memory, or was killed. Free memory, or record a shorter run."
_MAIN = f"from {__name__} import serve; serve()"


@dataclass(frozen=True)
class Report:
    """A worker sends them while it replays."""

    share: float = 0
    memory_bytes: int = 0
    is_last: bool = False
    error: str | None = None
    lacked_memory: bool = False  # so it was not started, though it may fit alone


class Worker:
    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            # In a process group of its own, Ctrl-C reaches it only through us.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _MAIN, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                process_group=0,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def start(self, point: Point, draft: Draft) -> None:
        # At once, since a draft that is still empty when its owner is killed is never cleared away.
        (draft.directory / "platform.xml").write_bytes(point.platform.content)
        with suppress(OSError):  # `report` tells of a worker that is gone
            self._connection.send((point, draft))

    def report(self) -> Report | None:
        """None if the worker has been silent for a while."""
        try:
            return self._connection.recv() if self._connection.poll(2 * REPORT_PERIOD_S) else None
        except (EOFError, OSError):
            status = self._process.wait()
            return Report(
                is_last=True, error=KILLED if status < 0 else f"Its worker ended with status {status}."
            )

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._connection.close()


class _Service:
    def __init__(self, connection: Connection, engines: EngineServer) -> None:
        self._connection = connection
        self._engines = engines
        self._sending = threading.Lock()
        self._share: float | None = None  # None between points
        threading.Thread(target=self._keep_reporting, daemon=True).start()

    def replay(self, point: Point, draft: Draft) -> None:
        self._share, error, lacked_memory = 0, None, False
        try:
            point.replay(draft, self._advance)
        except (EngineKilledError, MemoryError):
            error = KILLED
        except (TracewindError, OSError) as failure:
            error, lacked_memory = str(failure), isinstance(failure, NotEnoughMemoryError)
        with self._sending:
            self._share = None
            self._send(
                Report(1, self._memory_bytes(), is_last=True, error=error, lacked_memory=lacked_memory)
            )
        release_unused_memory()

    def _advance(self, share: float) -> None:
        self._share = share

    def _keep_reporting(self) -> None:
        while True:
            time.sleep(REPORT_PERIOD_S)
            with self._sending:
                if self._share is not None:
                    self._send(Report(self._share, self._memory_bytes()))

    def _send(self, report: Report) -> None:
        try:
            self._connection.send(report)
        except OSError:
            os._exit(1)

    def _memory_bytes(self) -> int:
        total = 0
        for pid in filter(None, (os.getpid(), self._engines.pid, self._engines.engine_pid)):
            with suppress(psutil.Error):
                total += psutil.Process(pid).memory_info().rss
        return total


def serve() -> None:
    with Connection(int(sys.argv[1])) as connection, engine_kept_loaded() as engines:
        service = _Service(connection, engines)
        with suppress(EOFError, ConnectionError):
            while True:
                service.replay(*connection.recv())
