"""Replays points on the workers of a Dask scheduler. Only this module and `remote` import Dask."""

import logging
import pickle
import time
import uuid
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any

import dask.config
from dask.utils import parse_timedelta
from distributed import Client, KilledWorker
from distributed.comm.core import CommClosedError

from ...store.catalog import Store
from ...store.errors import TracewindError
from ...store.manifest import Manifest
from ...store.run import Run
from ...store.units import counted
from ..reporter import Reporter
from . import remote
from .fingerprints import installation
from .point import Outcome, Point

_POINTS_PER_THREAD = 2  # so that none waits for its next
_POLL_S = 0.5
_REPLACEMENT_S = 600  # how long a sweep waits for new workers once all are gone
_RESUME = "The finished points are stored, so the same command goes on from here."


@dataclass(frozen=True)
class _Call:
    """Unpickling it makes the call.

    Dask unpickles a task as it arrives, and a worker that lacks Tracewind dies of that without a word to us. Sent as
    the bytes of a `_Call`, only the task fails.
    """

    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, self.arguments


class Cluster:
    """Making one connects, and checks the workers."""

    def __init__(self, address: str, reporter: Reporter) -> None:
        self._address, self._reporter = address, reporter
        self._sweep = uuid.uuid4().hex
        self._running: dict[Any, Point] = {}  # by future
        self._ended: SimpleQueue[Any] = SimpleQueue()
        patience_s = parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
        self._client = _connect(address)
        try:
            with self._while_connected():
                self._check_scheduler()
                self._wait_for_threads(patience_s)
                self.description = f"on {counted(self._check_workers(), 'Dask worker')}"
        except BaseException:
            self._client.close()
            raise

    def replay(
        self, points: Iterator[Point], store: Store, on_progress: Callable[[float], None]
    ) -> Generator[Outcome, None, None]:
        """`on_progress` is given how many points are done."""
        done, threads, counted_s = 0, 0, -_POLL_S
        with self._while_connected():
            while True:
                if time.monotonic() - counted_s >= _POLL_S:
                    threads, counted_s = self._wait_for_threads(_REPLACEMENT_S), time.monotonic()
                for point in islice(points, max(_POINTS_PER_THREAD * threads - len(self._running), 0)):
                    self._submit(point)
                if not self._running:
                    return
                with suppress(Empty):
                    if outcome := self._collect(self._ended.get(timeout=_POLL_S), store):
                        done += 1
                        yield outcome
                on_progress(done)

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(Exception):  # the workers also tidy up by themselves, a little later
                self._client.cancel(list(self._running))
                self._client.run(remote.leave, self._sweep, on_error="ignore")
        # A client that is looking for a lost scheduler logs a backtrace as it closes.
        log = logging.getLogger("distributed.client")
        was_disabled, log.disabled = log.disabled, True
        try:
            self._client.close()
        finally:
            log.disabled = was_disabled

    def _submit(self, point: Point) -> None:
        key = f"{point.run_name}-{uuid.uuid4().hex}"
        task = pickle.dumps(_Call(remote.replay, (self._sweep, point, installation())))
        future = self._client.submit(pickle.loads, task, key=key)
        self._running[future] = point
        future.add_done_callback(self._ended.put)

    def _collect(self, future: Any, store: Store) -> Outcome | None:
        """None if the point is under way again."""
        point = self._running.pop(future)
        if future.status == "error":
            error = future.exception()
            if not isinstance(error, KilledWorker):
                self._check_workers()  # one may have joined since the start
            return Outcome(point.run_name, _failure(error))
        # A result is lost with its worker, and to ask for it then would wait for as long as there is no other.
        answer = None if future.status == "lost" else future.result()
        future.release()
        match answer:
            case remote.Replayed(outcome, files):
                if files:
                    _store(files, outcome.run_name, store)
                return outcome
            case remote.Unfit(worker, theirs):
                raise _unfit(f"worker {worker}", theirs)
            case remote.NeedsSource(worker):
                self._send(point.source, worker)
        self._submit(point)
        return None

    def _send(self, source: Run, worker: str) -> None:
        """If the worker has died meanwhile, the next to take the point will ask again."""
        answers = self._client.run(
            remote.has_source, self._sweep, source, workers=[worker], on_error="ignore"
        )
        if answers.get(worker) is not False:
            return
        self._reporter.note(f"Sending {source.name} to {worker}, which cannot see the store.")
        files = remote.files_of(source)
        answers = self._client.run(
            remote.receive_source, self._sweep, source, files, workers=[worker], on_error="return"
        )
        if answers.get(worker) is not None and worker in self._client.nthreads():
            raise TracewindError(
                f"The Dask worker {worker} cannot keep {source.name}: {answers[worker]} "
                "Start it with a --local-directory that has room."
            )

    def _wait_for_threads(self, patience_s: float) -> int:
        deadline_s = time.monotonic() + patience_s
        has_said = False
        while not (threads := sum(self._client.nthreads().values())):
            if time.monotonic() > deadline_s:
                raise TracewindError(
                    f"The scheduler {self._address} has had no workers for {patience_s:g} s. "
                    f"Start some with `dask worker {self._address}`, and sweep again."
                )
            if not has_said:
                self._reporter.note(f"The scheduler has no workers. Waiting up to {patience_s:g} s for one.")
                has_said = True
            time.sleep(_POLL_S)
        return int(threads)

    def _check_scheduler(self) -> None:
        """The workers' answers and errors pass through it."""
        try:
            theirs = self._client.run_on_scheduler(version, "tracewind")
        except PackageNotFoundError:
            theirs = "no Tracewind"
        if theirs != version("tracewind"):
            raise _unfit(f"scheduler {self._address}", theirs)

    def _check_workers(self) -> int:
        """Versions come first, since another version may lack what is asked next. Each task checks again."""
        questions: list[tuple[tuple[Any, ...], str]] = [
            ((version, "tracewind"), version("tracewind")),
            ((installation,), installation()),
        ]
        for question, ours in questions:
            answers = self._client.run(*question, on_error="return")
            for worker, theirs in answers.items():
                if theirs != ours and not isinstance(theirs, OSError):  # that one has just died
                    is_missing = isinstance(theirs, Exception)
                    raise _unfit(
                        f"worker {worker}", f"no Tracewind that works ({theirs})" if is_missing else theirs
                    )
        return len(answers)

    @contextmanager
    def _while_connected(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            is_lost = self._client.status != "running" or isinstance(error, CancelledError | CommClosedError)
            if isinstance(error, TracewindError) or not is_lost:
                raise
            raise TracewindError(f"The scheduler {self._address} was lost. {_RESUME}") from error


def _connect(address: str) -> Any:
    try:
        return Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, RuntimeError) as error:
        raise TracewindError(
            f"Cannot reach a Dask scheduler at {address}: {error}. "
            "Give the address that `dask scheduler` prints, like tcp://HOST:8786."
        ) from error


def _failure(error: BaseException) -> str:
    if isinstance(error, KilledWorker):
        return "Each Dask worker that took it died. Give the workers more memory."
    return f"Its Dask worker failed: {error!r}."


def _unfit(member: str, theirs: str) -> TracewindError:
    theirs = f"Tracewind {theirs}" if theirs[:1].isdigit() else theirs
    return TracewindError(
        f"The Dask {member} has {theirs}, and this machine has {installation()}. "
        "Install the same on both, so that all points are computed alike."
    )


def _store(files: remote.Files, name: str, store: Store) -> None:
    try:
        with store.draft(name) as draft:
            remote.write_files(files, draft.directory)
            draft.publish(Manifest.read(draft.directory))
    except TracewindError:
        if name not in store:  # or else another sweep was quicker
            raise
