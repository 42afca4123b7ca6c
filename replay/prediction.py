"""One replay, from its checked inputs to its stored run."""

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from ..platforms import Messaging, Platform, load_platform
from ..store.catalog import Draft
from ..store.columns import Columns
from ..store.errors import TracewindError
from ..store.manifest import Manifest
from ..store.phases import PhaseRules, regrouped
from ..store.program import read_program
from ..store.run import Run
from ..store.writer import write_problems, write_table
from .aggregation import aggregation_for
from .applicability import Model, check_keys, model_of
from .assumptions import HELD_COMPUTATION, list_problems
from .charm.homes import processor_count
from .checkpoints import InterruptedResults, protection_for
from .child import ENGINE, diagnose, simulate
from .computation import compute_scales
from .deadlock import deadlock_error
from .machine_tables import link_batches, placed_locations
from .packing import placed
from .plan import Plan
from .results import Results
from .scenario import Scenario
from .skeleton import unrolled
from .stock_routes import network_among
from .stretches import Stretches
from .timeline import Array

# Each actor's stack takes two of the 65,530 memory mappings that Linux allows a process.
MOST_RANKS = 30_000


def check_replayable(source: Run, *, allow_incomplete: bool) -> None:
    ENGINE.require()
    if not 0 < source.manifest.ranks <= MOST_RANKS:
        raise TracewindError(
            f"The run '{source.name}' has {source.manifest.ranks:,} ranks, and a replay holds from 1 to "
            f"{MOST_RANKS:,}. Record it at another size."
        )
    if not (source.manifest.complete or allow_incomplete):
        reasons = "".join(f"  {each.message}\n" for each in source.problems() if each.severity == "error")
        raise TracewindError(
            f"The run '{source.name}' is incomplete, so a replay would give a wrong time.\n{reasons}"
            "--allow-incomplete replays what there is, and marks the result."
        )


def _ranks_in_replay(source: Run, scenario: Scenario) -> int:
    ranks = processor_count(source, scenario) if model_of(source) is Model.CHARM else source.manifest.ranks
    if ranks > MOST_RANKS and scenario.workers:
        raise TracewindError(
            f"workers asks for {ranks:,} processors, and a replay holds {MOST_RANKS:,}. Set fewer."
        )
    return ranks


class Prediction:
    """Making one checks that the run fits the platform. `run` does the slow work."""

    def __init__(self, source: Run, platform: Platform, scenario: Scenario, phases: PhaseRules) -> None:
        check_keys(source, scenario)
        if source.manifest.kind == "synthetic":
            source = unrolled(source, read_program(source))
        self.source = source
        self.phases = phases
        self._paths = regrouped(source.table("paths"), phases)
        self._given_platform = platform
        platform = scenario.applied_to(platform)
        self.scenario = scenario
        self.placement = placed(source, _ranks_in_replay(source, scenario), platform, scenario)
        nodes = self.placement.nodes
        self._aggregation = aggregation_for(source, scenario, platform.messaging, len(nodes))
        self._protection = protection_for(source, scenario, self._given_platform, self.placement)
        reached = self._protection.nodes_reached if self._protection else ()
        self.platform = replace(platform, network=network_among(platform.network, self.placement, reached))
        self._scales = compute_scales(source, self._paths, scenario, self.platform, self.placement)
        self._held_ns: Array | None = None

    @property
    def is_random(self) -> bool:
        """Whether it depends on the seed."""
        scenario = self.scenario
        return (
            scenario.placement == "random" or scenario.mtbf_s is not None or self.platform.network.is_random
        )

    def changed(self, settings: Mapping[str, object]) -> "Prediction":
        scenario = Scenario.from_settings({**self.scenario.settings, **settings})
        return Prediction(self.source, self._given_platform, scenario, self.phases)

    def on_ideal_network(self) -> "Prediction":
        """The same computation, protocols and algorithms, where a message costs nothing and nothing fails."""
        own, ideal = self.platform.messaging, copy(self)
        messaging = Messaging(
            eager_limit_bytes=own.eager_limit_bytes,
            buffered_limit_bytes=own.buffered_limit_bytes,
            algorithms=own.algorithms,
        )
        ideal.platform = replace(load_platform("ideal"), messaging=messaging)
        ideal.scenario = replace(self.scenario, solver="fast")
        ideal._protection = None
        return ideal

    def under_seeds(self, count: int) -> Iterator["Prediction"]:
        """Itself, and if anything in it is random, the same with the next seeds."""
        yield self
        if self.is_random:
            for seed in range(self.scenario.seed + 1, self.scenario.seed + count):
                yield self.changed({"seed": seed})

    def stretches(self) -> Stretches:
        return Stretches(self.plan())

    def holding(self, duration_ns: Array) -> "Prediction":
        """The same communication, around other computation: a duration for each position of `stretches`."""
        held = copy(self)
        held._held_ns = duration_ns
        return held

    def run(self, draft: Draft, on_progress: Callable[[float], None], study: str | None = None) -> Run:
        (draft.directory / "platform.xml").write_bytes(self.platform.xml)
        plan, found = self._simulate(draft.directory, on_progress)
        results = self._results(plan, found)
        for table, rows in results.tables(self.platform):
            write_table(draft.directory, table, rows)
        delays, loads = results.found["flow_delays"], results.found["link_loads"]
        loads["delay_ns"] = np.zeros_like(loads["bytes"])
        np.add.at(loads["delay_ns"], delays["link_id"], delays["delay_ns"])
        links = link_batches(self.platform.network, results.found, self.scenario.solver)
        write_table(draft.directory, "links", links)
        locations = results.layout.locations(self.source.table("locations"))
        write_table(draft.directory, "locations", placed_locations(locations, self.platform, self.placement))
        problems = list_problems(self.source, self.platform, self.placement, plan, found["flows"])
        problems += results.problems(self.platform)
        if self._aggregation:
            problems += self._aggregation.problems(found["aggregation"], self.platform.messaging)
        write_problems(draft.directory, problems if self._held_ns is None else [*problems, HELD_COMPUTATION])
        return draft.publish(self._manifest(results, study))

    def elapsed_ns(self, scratch: Path, on_progress: Callable[[float], None]) -> int:
        """Replays, and keeps only the time."""
        return self._results(*self._simulate(scratch, on_progress)).elapsed_ns

    def plan(self) -> Plan:
        """Checks what takes the whole run to check: steps, balance, overlap and algorithms."""
        plan = Plan(
            self.source,
            self._paths,
            self.scenario,
            self._scales,
            self.platform,
            self.placement,
            self._held_ns,
        )
        if not plan.lanes:
            raise TracewindError(f"The run '{self.source.name}' holds no calls to replay. Record it again.")
        if self.source.manifest.ranks + plan.algorithms.deputies > MOST_RANKS:
            raise TracewindError(
                f"SMPI's algorithms need {plan.algorithms.deputies:,} ranks beside the run's own, and a replay holds "
                f"{MOST_RANKS:,} in all. Choose algorithms that are not SMPI's."
            )
        return plan

    def _simulate(
        self, scratch: Path, on_progress: Callable[[float], None]
    ) -> tuple[Plan, dict[str, Columns]]:
        plan = self.plan()
        settings = {
            "fabric": self.platform.network.describe_fabric(),
            "node_of_rank": self.placement.nodes,
            "messaging": asdict(self.platform.messaging),
            "solver": self.scenario.solver,
            "aggregation": asdict(self._aggregation) if self._aggregation else None,
        }
        tables = plan.tables | ({"shipments": self._protection.shipments()} if self._protection else {})
        found = simulate(tables, settings, scratch, on_progress, plan.algorithms.read_log)
        if len(found["stuck"]["op"]):
            raise deadlock_error(plan, found["stuck"], self.platform.messaging)
        if self._aggregation:
            self._aggregation.check_use(found["aggregation"])
        return plan, found

    def _results(self, plan: Plan, found: dict[str, Columns]) -> Results:
        if self._protection:
            return InterruptedResults(plan, found, self._protection, self.source.table("locations"))
        return Results(plan, found)

    def _manifest(self, results: Results, study: str | None) -> Manifest:
        source = self.source.manifest
        return Manifest(
            kind="replayed",
            parent=self.source.name,
            platform=self.platform.name,
            ranks=len(self.placement.nodes),
            clock=source.clock,
            complete=source.complete,
            duration_ns=results.duration_ns,
            elapsed_ns=results.elapsed_ns,
            provenance={
                "source_identity": source.identity,
                **{
                    key: source.provenance[key]
                    for key in ("workload", "parameters")
                    if key in source.provenance
                },
                "machine": self.platform.network.description,
                "placement": str(self.placement),
                "scenario": dict(self.scenario.settings),
                "phases": list(self.phases.items()),  # their order counts, and a manifest sorts its keys
                "engine": diagnose().detail,
                **({"study": study} if study else {}),
            },
        )
