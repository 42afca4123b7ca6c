"""What a gate found."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

import pyarrow as pa

from ...store.display import Display
from ...store.problems import Problem
from ...store.records import columns_of, records_table, table_of
from ...store.tabular import Tabular, warnings_of

GateStatus = Literal["passed", "improved", "updated", "inconclusive", "failed", "error"]
"""How a case ended, from the best to the worst. An `error` is a case that could not be run or compared."""

_EXIT_STATUSES = {"error": 2, "failed": 1, "inconclusive": 3}


@dataclass(frozen=True)
class Gauge:
    """A gated figure. `tolerance` is a share of the baseline's, and `unit` is ns, bytes or count.

    `interval` holds the ends of the 99% confidence interval of the relative change, or None if the figure is exact.
    Where replays used a precision, it is widened by their errors.
    """

    name: str
    unit: str
    baseline: int
    current: int
    tolerance: float
    interval: list[float] | None
    status: GateStatus


@dataclass(frozen=True)
class TimeMove:
    """A component of a phase's time, as a mean over the ranks."""

    phase: str
    component: str
    baseline_ns: int
    current_ns: int


@dataclass(frozen=True)
class TrafficChange:
    """A phase's messages, or one kind of its collectives or one-sided operations. None varies between captures."""

    phase: str
    operation: str
    baseline_count: int | None
    current_count: int | None
    baseline_bytes: int | None
    current_bytes: int | None


@dataclass(frozen=True)
class CallChange:
    """How often all ranks together call an MPI function in a phase."""

    phase: str
    call: str
    baseline: int
    current: int


@dataclass(frozen=True)
class InputChange:
    """An input that differs from the baseline's."""

    what: Literal["program", "platform", "scenario", "tracewind"]
    detail: str


@dataclass(frozen=True)
class CaseResult:
    """One case, of the `kind` frozen or fresh. `moves` come largest first, and `runs` names those that were kept."""

    name: str
    kind: str
    status: GateStatus
    gauges: list[Gauge] = field(default_factory=list)
    changes: list[InputChange] = field(default_factory=list)
    moves: list[TimeMove] = field(default_factory=list)
    traffic: list[TrafficChange] = field(default_factory=list)
    calls: list[CallChange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    captures: int = 0
    runs: list[str] = field(default_factory=list)
    error: str | None = None


_PARTS_OF_CASE = {
    "gauges": Gauge,
    "changes": InputChange,
    "moves": TimeMove,
    "traffic": TrafficChange,
    "calls": CallChange,
    "problems": Problem,
}


@dataclass(frozen=True, repr=False)
class Regression(Tabular):
    """A suite's results. `unused` names the baseline's cases that the suite no longer has."""

    suite: Path
    baseline: Path
    cases: list[CaseResult]
    unused: list[str]

    @property
    def status(self) -> GateStatus:
        """That of the worst case."""
        return worst([case.status for case in self.cases])

    @property
    def exit_status(self) -> int:
        """0 if the gate is passed, 1 for a regression, 2 for an error, and 3 if noise left it undecided."""
        return _EXIT_STATUSES.get(self.status, 0)

    def tables(self) -> dict[str, pa.Table]:
        """`cases`, and with a `case` column their `gauges`, `changes`, `moves`, `traffic`, `calls` and `problems`."""
        return {"cases": records_table(self.cases, CaseResult)} | {
            name: table_of(
                ({"case": case.name, **vars(each)} for case in self.cases for each in getattr(case, name)),
                {"case": str, **columns_of(record)},
            )
            for name, record in _PARTS_OF_CASE.items()
        }

    def _display(self) -> Display:
        remarks = [
            f"{case.name}: {text}" for case in self.cases for text in (case.error, *case.notes) if text
        ]
        remarks += warnings_of(problem for case in self.cases for problem in case.problems)
        return Display(
            f"{self.suite}: {self.status}", self.table().select(["name", "kind", "status"]), remarks
        )


def worst(statuses: list[GateStatus]) -> GateStatus:
    return max(statuses, key=get_args(GateStatus).index)
