"""The course of a job: when it works, saves its state, fails and starts again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from ...store.columns import NONE
from ...store.errors import TracewindError
from ...store.units import counted, format_duration


class Kind(StrEnum):
    """All but work are pauses, and the names of their phases."""

    WORK = "work"
    CHECKPOINT = "checkpoint"
    LOST_WORK = "lost_work"
    DETECTION = "detection"
    RESTART = "restart"


class Failure(NamedTuple):
    time_ns: int
    node: int


class Cost(NamedTuple):
    """How long a spell takes, and the burst of flows that starts `lead_ns` into it."""

    duration_ns: int
    burst: int = NONE
    lead_ns: int = 0


@dataclass
class Spell:
    kind: Kind
    start_ns: int
    cost: Cost
    node: int | None = None  # whose failure caused it

    @property
    def end_ns(self) -> int:
        return self.start_ns + self.cost.duration_ns


@dataclass(frozen=True)
class Rules:
    period_ns: int | None  # of work between two checkpoints; None without any
    checkpoint: Cost
    detection: Cost
    fresh_start: Cost
    restart_after: Callable[[int], Cost]  # that node's failure, from a checkpoint
    loses_state: Callable[[set[int]], bool]  # whether these nodes held every copy of some of it


class Course:
    """`spells` follow one another from 0, and those of work add up to `work_ns`. Failures come in order of time."""

    def __init__(self, work_ns: int, rules: Rules, failures: Iterator[Failure], most_spells: int) -> None:
        self.spells: list[Spell] = []
        self.failures: list[Failure] = []
        self.checkpoints_lost = 0
        self._work_ns, self._rules, self._most_spells = work_ns, rules, most_spells
        self._coming = failures
        self._next_failure = next(failures, None)
        self._saved_ns = 0
        self._first_kept = self._first_unsaved = 0  # of the spells
        while self._saved_ns < work_ns:
            if not self._advance():
                self._recover()

    @property
    def end_ns(self) -> int:
        return self.spells[-1].end_ns if self.spells else 0

    def _advance(self) -> bool:
        """Works up to the next checkpoint or the end, unless a failure comes first."""
        left_ns = self._work_ns - self._saved_ns
        stretch_ns = min(self._rules.period_ns or left_ns, left_ns)
        if not self._spend(Kind.WORK, Cost(stretch_ns)):
            return False
        if stretch_ns < left_ns and not self._spend(Kind.CHECKPOINT, self._rules.checkpoint):
            return False
        self._saved_ns += stretch_ns
        self._first_unsaved = len(self.spells)
        return True

    def _recover(self) -> None:
        """A further failure starts the recovery anew."""
        rules, down = self._rules, set()
        self._discard(self._first_unsaved, Kind.WORK, Kind.CHECKPOINT)
        while True:
            node = self.failures[-1].node
            down.add(node)
            if self._saved_ns and rules.loses_state(down):
                self._discard(self._first_kept, Kind.WORK)
                self._saved_ns, self._first_kept = 0, len(self.spells)
                self.checkpoints_lost += 1
            restart = rules.restart_after(node) if self._saved_ns else rules.fresh_start
            if self._spend(Kind.DETECTION, rules.detection, node) and self._spend(
                Kind.RESTART, restart, node
            ):
                self._first_unsaved = len(self.spells)
                return

    def _discard(self, first: int, *kinds: Kind) -> None:
        for spell in self.spells[first:]:
            if spell.kind in kinds:
                spell.kind, spell.node = Kind.LOST_WORK, self.failures[-1].node

    def _spend(self, kind: Kind, cost: Cost, node: int | None = None) -> bool:
        """Whether it came to its end."""
        if len(self.spells) >= self._most_spells:
            raise self._too_long()
        now_ns, failure = self.end_ns, self._next_failure
        if failure is None or failure.time_ns >= now_ns + cost.duration_ns:
            self.spells.append(Spell(kind, now_ns, cost, node))
            return True
        self.spells.append(Spell(kind, now_ns, Cost(failure.time_ns - now_ns), node))
        self.failures.append(failure)
        self._next_failure = next(self._coming, None)
        return False

    def _too_long(self) -> TracewindError:
        checkpoints = sum(spell.kind == Kind.CHECKPOINT for spell in self.spells)
        remedy = (
            "Raise checkpoint_period"
            if checkpoints > len(self.failures)
            else "Raise mtbf, or take checkpoints that are cheaper or more frequent"
        )
        return TracewindError(
            f"After {counted(checkpoints, 'checkpoint')} and {counted(len(self.failures), 'failure')}, which is all "
            f"that a replay of this size holds, the job has saved {format_duration(self._saved_ns)} of its "
            f"{format_duration(self._work_ns)} of work. {remedy}."
        )
