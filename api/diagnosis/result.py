"""What `analyze` finds. docs/analyze.md explains each field."""

from dataclasses import dataclass, field

import pyarrow as pa

from ...analysis import Efficiency, Parallelism, RegionParallelism, TimeSplit
from ...store.display import Display
from ...store.problems import Problem
from ...store.records import columns_of, records_table, table_of
from ...store.tabular import Tabular, problems_table, warnings_of


@dataclass(frozen=True)
class BaselineReplay:
    """The replay that each gain is measured against."""

    platform: str
    elapsed_ns: int
    noise_ns: int  # the range of its time over several seeds
    command: str
    precision: float = 0.0  # the share by which its time may be off


@dataclass(frozen=True)
class Gain:
    """A replay with `settings` added to the baseline's, which `command` repeats."""

    change: str
    settings: dict[str, str]
    elapsed_ns: int
    saved_ns: int
    saved_share: float
    is_upper_bound: bool
    command: str


@dataclass(frozen=True)
class Cause:
    """Its stake is what its best remedy saves or, with no `gains`, the time that a core loses to it."""

    kind: str
    title: str
    details: list[str]
    stake_ns: int
    phase: str | None = None
    ranks: list[int] = field(default_factory=list)
    link: str | None = None
    gains: list[Gain] = field(default_factory=list)


@dataclass(frozen=True)
class Sensitivity:
    """How much the time depends on the network's latency and bandwidth.

    Where the replays are approximate or summaries, the shares come from halving each, and the other two are None.
    """

    latency_share: float  # L (dT/dL) / T, for the links' latency
    bandwidth_share: float  # the same for their time per byte
    critical_latencies: float | None  # dT/dL: the messages whose latency the run pays in full
    tolerated_latency_ns: float | None  # added to each message, for 1% more time; None if there is no limit
    share_error: float = 0.0  # by how much the replays' precision may move each share


@dataclass(frozen=True)
class CoreUse:
    """How many cores the run has, and the three parts of its mean `wait_ns`, as in the view `cores`."""

    cores: int
    blocked_ns: float
    barrier_ns: float
    ready_ns: float


@dataclass(frozen=True)
class Resizing:
    """A replay on another number of `cores`: more that gain, or fewer that hardly lose. `command` repeats it."""

    change: str
    settings: dict[str, str]
    cores: int
    elapsed_ns: int
    command: str


@dataclass(frozen=True, repr=False)
class Diagnosis(Tabular):
    """Where a run loses its time, the largest cause first. docs/analyze.md explains each field."""

    run: str
    subject: str  # what was judged: the recording, or a replay of it
    elapsed_ns: int | None  # None where a recording's own times are not real, and there was no replay
    time: TimeSplit | None
    longest_phases: dict[str, float]  # a core's mean computation, in nanoseconds
    efficiency: Efficiency
    core_use: CoreUse | None  # None where each rank is one core, and runs no tasks
    parallelism: Parallelism | None  # None without tasks or threads
    causes: list[Cause]
    resizings: list[Resizing]
    sensitivity: Sensitivity | None
    baseline: BaselineReplay | None
    replays: int
    notes: list[str]
    problems: list[Problem]

    def tables(self) -> dict[str, pa.Table]:
        """`causes` and `gains`, which `cause` joins; `time`, `efficiency`, `sensitivity`, `core_use` and
        `parallelism`, each with one row if it is known; `regions`, `resizings`, `phases` (the longest) and
        `problems`."""
        numbered = list(enumerate(self.causes, start=1))
        causes = ({"cause": number, **vars(cause)} for number, cause in numbered)
        gains = ({"cause": number, **vars(gain)} for number, cause in numbered for gain in cause.gains)
        time = [{"elapsed_ns": self.elapsed_ns, **vars(self.time)}] if self.time else []
        phases = ({"phase": phase, "compute_ns": time_ns} for phase, time_ns in self.longest_phases.items())
        return {
            "causes": table_of(causes, {"cause": int, **columns_of(Cause)}),
            "gains": table_of(gains, {"cause": int, **columns_of(Gain)}),
            "time": table_of(time, {"elapsed_ns": int, **columns_of(TimeSplit)}),
            "efficiency": records_table([self.efficiency], Efficiency),
            "sensitivity": records_table([self.sensitivity] if self.sensitivity else [], Sensitivity),
            "core_use": records_table([self.core_use] if self.core_use else [], CoreUse),
            "parallelism": records_table([self.parallelism] if self.parallelism else [], Parallelism),
            "regions": records_table(self.parallelism.regions if self.parallelism else [], RegionParallelism),
            "resizings": records_table(self.resizings, Resizing),
            "phases": table_of(phases, {"phase": str, "compute_ns": float}),
            "problems": problems_table(self.problems),
        }

    def _display(self) -> Display:
        remarks = [
            *([] if self.causes else ["No cause stands out."]),
            *self.notes,
            *warnings_of(self.problems),
        ]
        return Display(self.subject, self.table().select(["cause", "stake_ns", "title"]), remarks)
