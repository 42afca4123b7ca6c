"""What a sweep runs inside a Dask worker: a crew, and a store of its own through which runs pass."""

import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from distributed import get_worker
from distributed.core import Status

from ...store.catalog import Store
from ...store.errors import TracewindError
from ...store.manifest import Manifest
from ...store.run import Run
from .crew import AbandonedError, Crew
from .fingerprints import installation
from .point import Outcome, Point

Files = dict[str, bytes]  # a run's folder

_ENDING = (Status.closing, Status.closed, Status.failed)
_IDLE_S = 60  # after which a sweep that has not said goodbye is taken to be dead


@dataclass(frozen=True)
class Replayed:
    outcome: Outcome
    files: Files


@dataclass(frozen=True)
class NeedsSource:
    worker: str


@dataclass(frozen=True)
class Unfit:
    worker: str
    installation: str


def files_of(run: Run) -> Files:
    """Without a capture's archive, which no replay reads."""
    return {path.name: path.read_bytes() for path in run.directory.iterdir() if path.is_file()}


def write_files(files: Files, directory: Path) -> None:
    for name, content in files.items():
        (directory / Path(name).name).write_bytes(content)


class _Outpost:
    def __init__(self, worker: Any) -> None:
        self.directory = Path(tempfile.mkdtemp(prefix="tracewind-", dir=worker.local_directory))
        self.crew = Crew(worker.memory_manager.memory_limit or None)
        self.sources, self.results = Store(self.directory / "sources"), Store(self.directory / "results")
        self.users = 0
        self.timer: threading.Timer | None = None

    def find(self, source: Run) -> Run | None:
        """In place if the file system is shared, or else the copy that was sent."""
        for directory in (source.directory, self.sources.directory / source.name):
            with suppress(TracewindError):
                if Manifest.read(directory).identity == source.manifest.identity:
                    return replace(source, directory=directory)
        return None


_outposts: dict[tuple[str, str], _Outpost] = {}  # by worker and sweep
_lock = threading.Lock()


@contextmanager
def _outpost(worker: Any, sweep: str) -> Iterator[_Outpost]:
    with _lock:
        if (key := (worker.address, sweep)) not in _outposts:
            _outposts[key] = _Outpost(worker)
        outpost = _outposts[key]
        outpost.users += 1
        if outpost.timer:
            outpost.timer.cancel()
    try:
        yield outpost
    finally:
        with _lock:
            outpost.users -= 1
            if not outpost.users:
                outpost.timer = threading.Timer(_IDLE_S, leave, (sweep, worker), {"only_if_idle": True})
                outpost.timer.daemon = True
                outpost.timer.start()


def replay(sweep: str, point: Point, expected_installation: str) -> Replayed | NeedsSource | Unfit | None:
    """The task. None if it was cancelled."""
    worker = get_worker()
    if installation() != expected_installation:
        return Unfit(worker.address, installation())
    task = worker.state.tasks[worker.get_current_task()]

    def is_wanted() -> bool:
        return task.state != "cancelled" and worker.status not in _ENDING

    with _outpost(worker, sweep) as outpost, suppress(AbandonedError):
        if not (source := outpost.find(point.source)):
            return NeedsSource(worker.address)
        outcome = outpost.crew.replay(replace(point, source=source), outpost.results, is_wanted)
        if outcome.error:
            return Replayed(outcome, {})
        files = files_of(outpost.results.open(outcome.run_name))
        outpost.results.remove(outcome.run_name)
        return Replayed(outcome, files)
    return None


# Dask gives its worker to a parameter of this name.
def has_source(sweep: str, source: Run, dask_worker: Any) -> bool:
    with _outpost(dask_worker, sweep) as outpost:
        return outpost.find(source) is not None


def receive_source(sweep: str, source: Run, files: Files, dask_worker: Any) -> None:
    with _outpost(dask_worker, sweep) as outpost, outpost.sources.draft(source.name) as draft:
        write_files(files, draft.directory)
        draft.publish(source.manifest)


def leave(sweep: str, dask_worker: Any, *, only_if_idle: bool = False) -> None:
    with _lock:
        outpost = _outposts.get(key := (dask_worker.address, sweep))
        if outpost is None or (only_if_idle and outpost.users):
            return
        del _outposts[key]
    outpost.crew.close()
    shutil.rmtree(outpost.directory, ignore_errors=True)
