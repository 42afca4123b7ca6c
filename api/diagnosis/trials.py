"""Replays that differ from a baseline by a few settings. None of them enters the store."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np

from ...analysis.precision import HOW_TO_SETTLE, Estimate, within_error
from ...replay import Prediction
from ...store.catalog import Store
from ...store.errors import TracewindError
from ...store.run import Run
from ..reporter import Reporter
from .result import BaselineReplay, Gain
from .wording import size

MOST_REPLAYS, SEEDS = 48, 4
MOST_BRIEF_REPLAYS, BRIEF_SEEDS = 12, 2
FEWEST_REPLAYS = 2  # the baseline, and the same on an ideal network
_MODEST_BYTES = 1_000_000_000

Changes = Mapping[str, str]


class Trials:
    """`command` holds the words of the baseline's command, up to its settings.

    A replay that is a summary can take minutes, so its trials are *brief*: few, and of the likeliest remedies.
    """

    def __init__(
        self,
        prediction: Prediction,
        platform: str,
        command: Sequence[str],
        scratch: Path,
        reporter: Reporter,
        most_replays: int | None = None,
    ) -> None:
        self.prediction = prediction
        self.is_brief = not prediction.method.keeps_rows
        self.seeds = BRIEF_SEEDS if self.is_brief else SEEDS
        self._most_replays = most_replays or (MOST_BRIEF_REPLAYS if self.is_brief else MOST_REPLAYS)
        self.is_limited = self.is_brief or most_replays is not None
        self.count = 0
        self.omissions: list[str] = []
        self._command = command
        self._scratch = scratch
        self._reporter = reporter
        if self.is_brief:
            reporter.note(
                f"This takes up to {self._most_replays} replays, each about as long as the first. "
                "--replays sets another limit, and 0 judges a stored replay without any."
            )
        with Store(scratch).draft("baseline") as draft, self._working(f"on {platform}") as on_progress:
            self.run: Run = prediction.run(draft, on_progress)
        self._times: dict[frozenset[tuple[str, str]], Estimate | None] = {frozenset(): Estimate.of(self.run)}
        with self._working("on an ideal network") as on_progress:
            self.ideal_ns = prediction.on_ideal_network().elapsed_ns(scratch, on_progress)
        manifest, seeded_ns = self.run.manifest, self._under_seeds({})
        noise_ns = max(seeded_ns) - min(seeded_ns)
        self.baseline = BaselineReplay(
            platform, manifest.elapsed_ns, noise_ns, self.command_for({}), manifest.precision
        )

    def elapsed_ns(self, changes: Changes) -> int | None:
        """None if it cannot be replayed, or the replays are used up. `omissions` then says so."""
        estimate = self._estimate(changes)
        return None if estimate is None else int(estimate.elapsed_ns)

    def tells_apart(self, before: Changes, after: Changes) -> bool:
        """Of two trials that ran: whether they differ beyond their precisions' error. If not, `omissions` says so."""
        first, second = self._estimate(before), self._estimate(after)
        if first and second and within_error(first, second):
            rival = _in_words(before) or "the baseline"
            doubt = f"{_in_words(after)} cannot be told apart from {rival} at this precision. {HOW_TO_SETTLE}"
            self.omissions += [doubt] * (doubt not in self.omissions)
            return False
        return True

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
        is_placed_alike = np.array_equal(trial.placement.nodes, own.placement.nodes)
        return not is_placed_alike or trial.platform.network != own.platform.network

    def _under_seeds(self, changes: Changes) -> list[int]:
        """A seed that could not be replayed counts as the baseline's time."""
        trial = self.prediction.changed(changes)
        others = range(trial.scenario.seed + 1, trial.scenario.seed + self.seeds) if trial.is_random else ()
        times_ns = map(self.elapsed_ns, [changes, *({**changes, "seed": str(seed)} for seed in others)])
        return [self.run.manifest.elapsed_ns if each is None else each for each in times_ns]

    def _estimate(self, changes: Changes) -> Estimate | None:
        key = frozenset(changes.items())
        if key not in self._times:
            self._times[key] = self._replay(changes)
        return self._times[key]

    def _replay(self, changes: Changes) -> Estimate | None:
        words = _in_words(changes)
        if self.count >= self._most_replays:
            self.omissions.append(f"Not tried, after {self._most_replays} replays: {words}.")
            return None
        try:
            trial = self.prediction.changed(changes)
            if self.is_brief:
                self._check_affordable(trial)
            with self._working(f"with {words}") as on_progress:
                return Estimate(trial.elapsed_ns(self._scratch, on_progress), trial.method.precision)
        except TracewindError as error:
            self.omissions.append(f"{words} could not be tried. {str(error).splitlines()[0]}")
            return None

    def _check_affordable(self, trial: Prediction) -> None:
        """Beforehand, so that a refusal uses up none of the few replays. Some keys unroll a skeleton."""
        needed_bytes = trial.likely_bytes()
        if needed_bytes > _MODEST_BYTES and needed_bytes > 2 * self.prediction.likely_bytes():
            raise TracewindError(
                f"It needs about {size(needed_bytes)} of memory, far more than the baseline."
            )
        trial.check()

    def _working(self, what: str) -> AbstractContextManager[Callable[[float], None]]:
        self.count += 1
        limit = f" of up to {self._most_replays}" if self.is_limited else ""
        return self._reporter.working(f"Replay {self.count}{limit}, {what}")


def _in_words(changes: Changes) -> str:
    return ", ".join(f"{key}={value}" for key, value in changes.items())
