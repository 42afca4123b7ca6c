"""The results of a replay in which the program is paused by checkpoints and failures."""

import math
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from ...platforms import Platform
from ...store.columns import Columns, with_columns
from ...store.errors import TracewindError
from ...store.problems import Problem
from ...store.schema import TABLES
from ..plan import Plan
from ..results import Results
from ..scenario import Scenario
from .assumptions import list_assumptions
from .bursts import Bursts
from .charges import Charges
from .clock import Clock
from .course import Cost, Course, Kind, Rules
from .flow_totals import flow_totals
from .protection import HORIZON_NS, Protection, to_ns
from .storage import SAVING
from .stretches import moved_time

_MOST_SPELLS = 1_000_000
_MOST_SPELLS_OF_ALL_LOCATIONS = 10_000_000  # a pause has rows for each location
_PAUSES: list[Kind] = [kind for kind in Kind if kind != Kind.WORK]
_INTERVALS = ("waits", "wakeups")  # like stalls, their lengths must add up to parts of the breakdown


class InterruptedResults(Results):
    def __init__(self, plan: Plan, found: dict[str, Columns], protection: Protection) -> None:
        super().__init__(plan, found)
        self._protection = protection
        self._locations = self.locations()
        self._bursts = Bursts(protection.shipments(), found)
        self._rules = _rules(protection, self._bursts)
        most_spells = min(_MOST_SPELLS, _MOST_SPELLS_OF_ALL_LOCATIONS // len(self._locations))
        self._course = Course(self.elapsed_ns, self._rules, protection.failures(), most_spells)
        if self._course.end_ns >= HORIZON_NS:
            raise TracewindError(
                "The predicted time runs to centuries. Check state_bytes, disk_bandwidth and the times of a failure."
            )
        self._pauses = [each for each in self._course.spells if each.kind != Kind.WORK]
        self.duration_ns += self._course.end_ns - self.elapsed_ns
        self.elapsed_ns = self._course.end_ns

    def problems(self, platform: Platform) -> list[Problem]:
        network_ns = self._bursts.duration_ns(SAVING)
        migrations = len(self._plan.migrations.table(self.found))
        return list_assumptions(self._protection, self._rules, self._course, network_ns, migrations, platform)

    def tables(self, platform: Platform) -> Iterator[tuple[str, pa.Table]]:
        pauses = [each for each in self._pauses if each.cost.duration_ns]
        clock, first_path = Clock(pauses), len(self._plan.timeline.paths)
        paths = np.array([first_path + _PAUSES.index(each.kind) for each in pauses], np.int32)
        costs = np.array([each.cost for each in pauses], np.int64).reshape(-1, len(Cost._fields))
        _, bursts, lead_ns = costs.T
        has_flows = np.isin(bursts, list(self._bursts.last_flow))
        own_flows = len(self._bursts.found["flows"]["bytes"])
        self.found, last_flows = self._bursts.added(
            bursts[has_flows], (clock.start_ns + lead_ns)[has_flows], paths[has_flows]
        )
        tables = dict(super().tables(platform))
        charges = Charges(tables["breakdown"], clock, paths, self.found, last_flows)
        yield "pauses", self._pauses_table(platform)
        yield "moved_time", moved_time(tables, self._locations, clock, paths)
        del tables["moved_time"]
        yield "paths", _joined(tables.pop("paths"), _pause_paths(first_path))
        yield "breakdown", _joined(tables.pop("breakdown"), charges.breakdown()).sort_by("location")
        stalls = _joined(clock.split(tables.pop("stalls")), charges.stalls())
        yield "stalls", stalls.sort_by([("location", "ascending"), ("start_ns", "ascending")])
        flows = tables.pop("flows")
        flows = _joined(_frozen(flows[:own_flows], clock), flows[own_flows:])
        yield "flows", flows
        yield "flow_totals", flow_totals(flows)
        del tables["flow_totals"]
        for name, table in tables.items():
            yield name, clock.split(table) if name in _INTERVALS else clock.shifted(table)

    def _pauses_table(self, platform: Platform) -> pa.Table:
        rows = [
            {
                "kind": each.kind.value,
                "start_ns": each.start_ns,
                "end_ns": each.end_ns,
                "node": None if each.node is None else platform.hosts.name_of(each.node),
            }
            for each in self._pauses
        ]
        return pa.Table.from_pylist(rows, TABLES["pauses"])


def _rules(protection: Protection, bursts: Bursts) -> Rules:
    scenario, storage = protection.scenario, protection.storage
    restart_ns = to_ns(scenario.restart_s)

    def moving_state(burst: int, lead_ns: int) -> Cost:
        return Cost(lead_ns + max(bursts.duration_ns(burst), storage.least_ns), burst, lead_ns)

    checkpoint = moving_state(SAVING, 0)
    return Rules(
        period_ns=None if scenario.checkpoint == "none" else _period_ns(scenario, checkpoint.duration_ns),
        checkpoint=checkpoint,
        detection=Cost(to_ns(scenario.detection_s)),
        fresh_start=Cost(restart_ns),
        restart_after=lambda node: moving_state(storage.restoring(node), restart_ns),
        loses_state=storage.loses_state,
    )


def _period_ns(scenario: Scenario, checkpoint_ns: int) -> int:
    if scenario.checkpoint_period_s is None and checkpoint_ns == 0:
        raise TracewindError(
            "A checkpoint takes no time here, so Young's formula gives no period. Set checkpoint_period."
        )
    youngs_s = math.sqrt(2 * checkpoint_ns / 1e9 * (scenario.mtbf_s or 0))
    return max(to_ns(scenario.checkpoint_period_s or youngs_s), 1)


def _pause_paths(first_path: int) -> pa.Table:
    rows = [
        {"path": path, "name": kind.value, "kind": "runtime", "phase": kind.value, "activity": "io"}
        for path, kind in enumerate(_PAUSES, start=first_path)
    ]
    return pa.Table.from_pylist(rows, TABLES["paths"])


def _frozen(flows: pa.Table, clock: Clock) -> pa.Table:
    """A flow stands still with the program, and would have done so alone too."""
    shifted = clock.shifted(flows)
    before_ns, after_ns = (
        each["end_ns"].to_numpy() - each["start_ns"].to_numpy() for each in (flows, shifted)
    )
    return with_columns(shifted, ideal_ns=flows["ideal_ns"].to_numpy() + after_ns - before_ns)


def _joined(table: pa.Table, more: pa.Table) -> pa.Table:
    return pa.concat_tables([table, more], promote_options="permissive")
