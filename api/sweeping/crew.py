"""One machine's workers. It lets as many replay at once as the memory holds."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ...store.catalog import Draft, Store
from ...store.errors import TracewindError
from ...store.memory import available_bytes
from . import memory
from .point import Outcome, Point
from .worker import KILLED, REPORT_PERIOD_S, Report, Worker

_MARGIN = 1.25  # on a measured peak, which is sampled and differs from point to point
_RESERVE_SHARE = 0.1  # of the memory that there was at the start


class AbandonedError(Exception):
    """Nobody wants the point any more."""


@dataclass(eq=False)
class _Attempt:
    kind: str  # see memory.kind_of
    is_alone: bool
    is_wanted: Callable[[], bool]
    share: float = 0
    memory_bytes: int = 0


class Crew:
    """Any number of threads may call `replay`.

    A replay is taken to need the most that one of the same run has used, and until one has ended, at least a guess
    from the run's size. If the memory runs low all the same, the youngest replay gives way, and is done again alone.
    """

    def __init__(self, limit_bytes: int | None = None) -> None:
        self.most_at_once = 0
        self.was_held_back = False
        self._limit_bytes = limit_bytes
        self._changed = threading.Condition()
        self._waiting: deque[_Attempt] = deque()
        self._running: list[_Attempt] = []
        self._idle: list[Worker] = []
        self._guess_bytes: dict[str, int] = {}
        self._peak_bytes: dict[str, int] = {}
        self._is_closed = False
        self._reserve_bytes = _RESERVE_SHARE * self._room_bytes()

    @property
    def shares_under_way(self) -> float:
        with self._changed:
            return sum(attempt.share for attempt in self._running)

    def replay(self, point: Point, store: Store, is_wanted: Callable[[], bool] = lambda: True) -> Outcome:
        """Leaves the point's run in `store`, unless it fails."""
        name, kind = point.run_name, memory.kind_of(point)
        for is_alone in (False, True):
            try:
                if kind not in self._guess_bytes:
                    self._guess_bytes.setdefault(kind, memory.guess_bytes(point))
                with self._turn(_Attempt(kind, is_alone, is_wanted)) as attempt, store.draft(name) as draft:
                    last = self._follow(attempt, point, draft)
            except (TracewindError, OSError) as failure:
                last = Report(is_last=True, error=str(failure))
            if name in store:  # if not through us, then through another sweep
                return Outcome(name)
            if not (last.error == KILLED or last.lacked_memory):
                break
        return Outcome(name, last.error)

    def close(self) -> None:
        """Those who are in `replay` end their workers, and get an AbandonedError."""
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._running)
            self._dismiss_idle()

    @contextmanager
    def _turn(self, attempt: _Attempt) -> Iterator[_Attempt]:
        with self._changed:
            self._waiting.append(attempt)
            try:
                while not (self._waiting[0] is attempt and self._admits(attempt)):
                    self._check_wanted(attempt)
                    self._changed.wait(2 * REPORT_PERIOD_S)
                self._check_wanted(attempt)
            finally:
                self._waiting.remove(attempt)
                self._changed.notify_all()
            self._running.append(attempt)
            self.most_at_once = max(self.most_at_once, len(self._running))
        try:
            yield attempt
        finally:
            with self._changed:
                self._running.remove(attempt)
                self._changed.notify_all()

    def _admits(self, attempt: _Attempt) -> bool:
        if not self._running:
            if attempt.is_alone:
                self._dismiss_idle()
            return True
        if attempt.is_alone or self._running[0].is_alone:
            return False
        to_come = sum(
            max(self._need_bytes(each) - each.memory_bytes, 0) for each in (*self._running, attempt)
        )
        fits = to_come <= self._room_bytes() - self._reserve_bytes
        self.was_held_back |= not fits
        return fits

    def _follow(self, attempt: _Attempt, point: Point, draft: Draft) -> Report:
        """To the replay's end."""
        with self._changed:
            worker = self._idle.pop() if self._idle else Worker()
        is_reusable = False
        try:
            worker.start(point, draft)
            while True:
                report = worker.report()
                with self._changed:
                    if report:
                        self._learn(attempt, report)
                    if report and report.is_last:
                        is_reusable = report.error != KILLED and worker.is_alive
                        return report
                    self._check_wanted(attempt)
                    if self._must_give_way(attempt):
                        return Report(is_last=True, error=KILLED)
        finally:
            if is_reusable:
                self._idle.append(worker)
            else:
                worker.close()

    def _learn(self, attempt: _Attempt, report: Report) -> None:
        attempt.share, attempt.memory_bytes = report.share, report.memory_bytes
        self._peak_bytes[attempt.kind] = max(self._peak_bytes.get(attempt.kind, 0), report.memory_bytes)
        if report.is_last and not report.error:
            self._guess_bytes[attempt.kind] = 0

    def _must_give_way(self, attempt: _Attempt) -> bool:
        is_youngest = len(self._running) > 1 and self._running[-1] is attempt
        return is_youngest and self._room_bytes() < self._reserve_bytes / 2

    def _need_bytes(self, attempt: _Attempt) -> float:
        return max(self._guess_bytes[attempt.kind], _MARGIN * self._peak_bytes.get(attempt.kind, 0))

    def _room_bytes(self) -> int:
        available = available_bytes()
        if self._limit_bytes is None:
            return available
        return min(available, self._limit_bytes - sum(each.memory_bytes for each in self._running))

    def _check_wanted(self, attempt: _Attempt) -> None:
        if self._is_closed or not attempt.is_wanted():
            raise AbandonedError

    def _dismiss_idle(self) -> None:
        while self._idle:
            self._idle.pop().close()
