"""Sets runs side by side: where each one's time goes, in all and by phase, and its busiest links."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from ..store.phases import PhaseRules
from ..store.problems import Problem
from ..store.run import Run
from ..store.session import fetch
from .library import open_library
from .spread import Spread, too_close_to_rank

BUSIEST_LINKS = 3


@dataclass(frozen=True)
class TimeSplit:
    """Means over the ranks' main threads. A recording knows neither its congestion nor what was hidden."""

    compute_ns: float = 0
    wait_ns: float = 0
    transfer_ns: float = 0
    congestion_ns: float | None = 0
    overhead_ns: float = 0
    idle_ns: float = 0
    hidden_ns: float | None = 0  # a part of compute_ns

    @property
    def network_ns(self) -> float:
        return self.transfer_ns + (self.congestion_ns or 0)

    @property
    def total_ns(self) -> float:
        return self.compute_ns + self.wait_ns + self.network_ns + self.overhead_ns + self.idle_ns


@dataclass(frozen=True)
class LinkLoad:
    link: str
    link_class: str
    bytes: int
    flows: int
    busy_ns: int


@dataclass(frozen=True)
class RunSummary:
    run: str
    kind: str
    parent: str | None
    platform: str | None
    machine: str | None
    placement: str | None
    scenario: dict[str, str]
    ranks: int
    clock: str
    complete: bool
    elapsed_ns: int
    time: TimeSplit
    phases: dict[str, TimeSplit]
    busiest_links: list[LinkLoad]
    problems: list[Problem]
    times_are_real: bool


@dataclass(frozen=True)
class Comparison:
    runs: list[RunSummary]
    spreads: list[Spread] = field(
        default_factory=list
    )  # one for each of `runs`, if several seeds were asked for
    too_close: list[tuple[str, str]] = field(
        default_factory=list
    )  # pairs of `runs` that cannot be told apart


_MEANS = ", ".join(f"sum({part.name}) / any_value(ranks) AS {part.name}" for part in fields(TimeSplit))
_SPLITS = f"""
    SELECT run, phase, {_MEANS}
    FROM breakdown JOIN locations USING (run, location) JOIN runs USING (run)
    WHERE thread = 0
    GROUP BY GROUPING SETS ((run), (run, phase))
    ORDER BY phase"""
_LINKS = f"""
    SELECT run, link, class AS link_class, bytes, flows, busy_ns FROM links
    WHERE class != 'loopback' AND bandwidth IS NOT NULL
    QUALIFY row_number() OVER (PARTITION BY run ORDER BY busy_ns DESC, bytes DESC, link) <= {BUSIEST_LINKS}
    ORDER BY busy_ns DESC, bytes DESC, link"""


def compare_runs(runs: Sequence[Run], phases: PhaseRules | None = None) -> Comparison:
    distinct = list({run.name: run for run in runs}.values())
    with open_library(distinct, phases, views=("breakdown", "links", "locations", "runs")) as session:
        splits, links = fetch(session, _SPLITS).to_pylist(), fetch(session, _LINKS).to_pylist()
    return Comparison([_summarise(run, _rows_of(run, splits), _rows_of(run, links)) for run in distinct])


def compare_over_seeds(replays: Sequence[Sequence[Run]], phases: PhaseRules | None = None) -> Comparison:
    """Each of `replays` differs only by its seed. They contend with those of the same recording, if there are any."""
    spreads = [Spread.of(seeded) for seeded in replays]
    by_name = {run.name: run for seeded in replays for run in seeded}
    contests: dict[str | None, list[Spread]] = {}
    for spread in spreads:
        contests.setdefault(by_name[spread.run].manifest.parent, []).append(spread)
    rivals = list(contests.values()) if len(contests) < len(spreads) else [spreads]
    too_close = [pair for contest in rivals for pair in too_close_to_rank(contest)]
    medians = [by_name[spread.run] for spread in spreads]
    return Comparison(compare_runs(medians, phases).runs, spreads, too_close)


def _rows_of(run: Run, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {key: value for key, value in row.items() if key != "run"} for row in rows if row["run"] == run.name
    ]


def _summarise(run: Run, splits: list[dict[str, Any]], links: list[dict[str, Any]]) -> RunSummary:
    manifest = run.manifest
    phases = {split.pop("phase"): TimeSplit(**split) for split in splits}
    return RunSummary(
        run=run.name,
        kind=manifest.kind,
        parent=manifest.parent,
        platform=manifest.platform,
        machine=manifest.provenance.get("machine"),
        placement=manifest.provenance.get("placement"),
        scenario=manifest.provenance.get("scenario", {}),
        ranks=manifest.ranks,
        clock=manifest.clock,
        complete=manifest.complete,
        elapsed_ns=manifest.elapsed_ns,
        time=phases.pop(None, TimeSplit()),
        phases=phases,
        busiest_links=[LinkLoad(**link) for link in links],
        problems=run.problems(),
        times_are_real=manifest.times_are_real,
    )
