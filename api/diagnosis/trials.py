"""Replays that differ from a baseline by a few settings. None of them enters the store."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from ...replay import Prediction
from ...store.catalog import Store
from ...store.errors import TracewindError
from ...store.run import Run
from ..reporter import Reporter
from .result import BaselineReplay, Gain

MOST_REPLAYS = 48
SEEDS = 4

Changes = Mapping[str, str]


class Trials:
    """`command` holds the words of the baseline's command, up to its settings."""

    def __init__(
        self, prediction: Prediction, platform: str, command: Sequence[str], scratch: Path, reporter: Reporter
    ) -> None:
        self.prediction = prediction
        self.count = 0
        self.omissions: list[str] = []
        self._command = command
        self._scratch = scratch
        self._reporter = reporter
        with Store(scratch).draft("baseline") as draft, self._working(f"on {platform}") as on_progress:
            self.run: Run = prediction.run(draft, on_progress)
        self._times_ns: dict[frozenset[tuple[str, str]], int | None] = {
            frozenset(): self.run.manifest.elapsed_ns
        }
        seeded_ns = self._under_seeds({})
        self.baseline = BaselineReplay(
            platform, self.run.manifest.elapsed_ns, max(seeded_ns) - min(seeded_ns), self.command_for({})
        )
        with self._working("on an ideal network") as on_progress:
            self.ideal_ns = prediction.on_ideal_network().elapsed_ns(scratch, on_progress)

    def elapsed_ns(self, changes: Changes) -> int | None:
        """None if it cannot be replayed, or the replays are used up. `omissions` then says so."""
        key = frozenset(changes.items())
        if key not in self._times_ns:
            self._times_ns[key] = self._replay(changes)
        return self._times_ns[key]

    def slowest_ns(self, changes: Changes) -> int:
        """Of a trial that ran: over the seeds, if it changes a placement or a routing to a random one."""
        is_redrawn = not {"placement", "routing"}.isdisjoint(changes)
        return max(self._under_seeds(changes)) if is_redrawn else self.elapsed_ns(changes) or 0

    def gain(self, change: str, changes: Changes, elapsed_ns: int, *, is_upper_bound: bool) -> Gain:
        saved_ns = self.baseline.elapsed_ns - elapsed_ns
        share = saved_ns / self.baseline.elapsed_ns
        return Gain(
            change, dict(changes), elapsed_ns, saved_ns, share, is_upper_bound, self.command_for(changes)
        )

    def command_for(self, changes: Changes) -> str:
        settings = {**self.prediction.scenario.settings, **changes}
        options = (("--phase", self.prediction.phases), ("--set", settings))
        words = (word for flag, pairs in options for pair in pairs.items() for word in (flag, "=".join(pair)))
        return shlex.join([*self._command, *words])

    def moves_traffic(self, changes: Changes) -> bool:
        """Whether the platform has this placement or routing, and it is not the baseline's."""
        try:
            trial, own = self.prediction.changed(changes), self.prediction
        except TracewindError:
            return False
        is_moved = bool((trial.placement.nodes != own.placement.nodes).any())
        return is_moved or trial.platform.network != own.platform.network

    def _under_seeds(self, changes: Changes) -> list[int]:
        """A seed that could not be replayed counts as the baseline's time."""
        trial = self.prediction.changed(changes)
        others = range(trial.scenario.seed + 1, trial.scenario.seed + SEEDS) if trial.is_random else ()
        times_ns = map(self.elapsed_ns, [changes, *({**changes, "seed": str(seed)} for seed in others)])
        return [self.run.manifest.elapsed_ns if each is None else each for each in times_ns]

    def _replay(self, changes: Changes) -> int | None:
        words = ", ".join(f"{key}={value}" for key, value in changes.items())
        if self.count >= MOST_REPLAYS:
            self.omissions.append(f"Not tried, after {MOST_REPLAYS} replays: {words}.")
            return None
        try:
            with self._working(f"with {words}") as on_progress:
                return self.prediction.changed(changes).elapsed_ns(self._scratch, on_progress)
        except TracewindError as error:
            self.omissions.append(f"{words} could not be tried. {str(error).splitlines()[0]}")
            return None

    def _working(self, what: str) -> AbstractContextManager[Callable[[float], None]]:
        self.count += 1
        return self._reporter.working(f"Replay {self.count}, {what}")
