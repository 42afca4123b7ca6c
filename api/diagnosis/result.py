"""What `analyze` finds. docs/analyze.md explains each field."""

from dataclasses import dataclass, field

from ...analysis import Efficiency, TimeSplit
from ...store.problems import Problem


@dataclass(frozen=True)
class BaselineReplay:
    """The replay that each gain is measured against."""

    platform: str
    elapsed_ns: int
    noise_ns: int  # the range of its time over several seeds
    command: str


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
    """Its stake is what its best remedy saves or, with no `gains`, the time that a rank loses to it."""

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
    latency_share: float  # L (dT/dL) / T, for the links' latency
    bandwidth_share: float  # the same for their time per byte
    critical_latencies: float  # dT/dL: the messages whose latency the run pays in full
    tolerated_latency_ns: float | None  # added to each message, for 1% more time; None if there is no limit


@dataclass(frozen=True)
class Diagnosis:
    run: str
    subject: str  # what was judged: the recording, or a replay of it
    elapsed_ns: int | None  # None where a recording's own times are not real, and there was no replay
    time: TimeSplit | None
    longest_phases: dict[str, float]  # a rank's mean computation, in nanoseconds
    efficiency: Efficiency
    causes: list[Cause]
    sensitivity: Sensitivity | None
    baseline: BaselineReplay | None
    replays: int
    notes: list[str]
    problems: list[Problem]
