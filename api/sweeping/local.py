"""Replays points on this machine."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import islice

import psutil

from ...store.catalog import Store
from ..reporter import Reporter
from .crew import Crew
from .point import Outcome, Point

_PROGRESS_PERIOD_S = 0.25


class Local:
    def __init__(self, jobs: int | None, reporter: Reporter) -> None:
        self._jobs = jobs or _usable_cores()
        self._reporter = reporter
        self.description = f"up to {self._jobs:,} at once"

    def replay(
        self, points: Iterator[Point], store: Store, on_progress: Callable[[float], None]
    ) -> Generator[Outcome, None, None]:
        """`on_progress` is given how many points are done, with a part for each that is under way."""
        running: set[Future[Outcome]] = set()
        done = 0
        with ThreadPoolExecutor(self._jobs) as threads, closing(Crew()) as crew:
            while True:
                vacancies = self._jobs - len(running)
                running |= {threads.submit(crew.replay, point, store) for point in islice(points, vacancies)}
                if not running:
                    break
                ended, running = wait(running, _PROGRESS_PERIOD_S, FIRST_COMPLETED)
                yield from (future.result() for future in ended)
                done += len(ended)
                on_progress(done + crew.shares_under_way)
        if crew.was_held_back and crew.most_at_once < min(self._jobs, done):
            self._reporter.note(f"The memory held {crew.most_at_once:,} at once, and not {self._jobs:,}.")

    def close(self) -> None:
        """Nothing outlasts `replay`."""


def _usable_cores() -> int:
    """A batch job is bound to its own."""
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1
