"""A scenario's checkpoints and failures, checked against the run and the platform."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...platforms import Placement, Platform, node_of
from ...store.columns import Columns
from ...store.errors import TracewindError
from ...store.run import Run
from ..scenario import Scenario
from .course import Failure
from .state import state_by_rank
from .storage import Buddies, Disk, Nowhere, Shipment, Storage, enough_gateways

HORIZON_NS = 2**62


@dataclass(frozen=True)
class Protection:
    scenario: Scenario
    storage: Storage
    nodes: Sequence[int]  # by rank
    set_failures: list[Failure]

    @property
    def nodes_reached(self) -> set[int]:
        return {each.to_node for each in self.storage.shipments}

    def shipments(self) -> Columns:
        rows = np.array(self.storage.shipments, np.int64).reshape(-1, len(Shipment._fields))
        columns = dict(zip(Shipment._fields, np.ascontiguousarray(rows.T), strict=True))
        return columns | {name: columns[name].astype(np.int32) for name in ("burst", "sender", "receiver")}

    def failures(self) -> Iterator[Failure]:
        """Those of `mtbf` depend on nothing but it, the seed and the nodes, so all periods meet the same ones."""
        yield from self.set_failures
        if (mtbf_s := self.scenario.mtbf_s) is not None:
            chance, nodes = random.Random(f"failures {self.scenario.seed}"), sorted(set(self.nodes))
            time_s = 0.0
            while True:
                time_s += chance.expovariate(1 / mtbf_s)
                yield Failure(to_ns(time_s), chance.choice(nodes))


def to_ns(time_s: float) -> int:
    return round(min(time_s * 1e9, HORIZON_NS))


def protection_for(
    source: Run, scenario: Scenario, platform: Platform, placement: Placement
) -> Protection | None:
    """None if the scenario has neither checkpoints nor failures.

    `platform` is as it was given: a scenario that changes its links does not change its gateways.
    """
    _check_keys(scenario)
    if scenario.checkpoint == "none" and not scenario.has_failures:
        return None
    if scenario.steps is not None:
        raise TracewindError(
            "Checkpoints and failures apply to a whole run, not to some of its steps. Drop steps."
        )
    nodes = placement.nodes.tolist()
    failures = sorted(
        Failure(to_ns(time_s), _node_of_job(platform, nodes, name)) for name, time_s in scenario.failures
    )
    return Protection(scenario, _storage(source, scenario, platform, nodes), nodes, failures)


def _check_keys(scenario: Scenario) -> None:
    """Where a key is written as none, those that serve it are taken too, so that a sweep can hold its baseline."""
    given, is_on = scenario.settings, scenario.checkpoint != "none"
    is_written = "checkpoint" in given
    may_have_disk = is_written and scenario.checkpoint != "buddy"
    may_fail = "fail" in given or "mtbf" in given
    needs = {
        "checkpoint_period": (is_written, "checkpoint=disk or checkpoint=buddy"),
        "disk_bandwidth": (may_have_disk, "checkpoint=disk"),
        "disk_nodes": (may_have_disk, "checkpoint=disk"),
        "detection_time": (may_fail, "fail or mtbf"),
        "restart_time": (may_fail, "fail or mtbf"),
        "state_bytes": (is_written or scenario.balancer is not None, "checkpoint or balancer"),
    }
    for key, (is_met, need) in needs.items():
        if key in given and not is_met:
            raise TracewindError(f"{key} applies only with {need}. Set that, or drop {key}.")
    if scenario.failures and scenario.mtbf_s is not None:
        raise TracewindError("fail sets the failures, and mtbf draws them. Keep one of the two.")
    if is_on and scenario.checkpoint_period_s is None and scenario.mtbf_s is None:
        raise TracewindError(
            f"checkpoint={scenario.checkpoint} needs a period. Set checkpoint_period to a time, like 10m, "
            "or set mtbf, from which Young's formula gives one."
        )


def _storage(source: Run, scenario: Scenario, platform: Platform, nodes: Sequence[int]) -> Storage:
    if scenario.checkpoint == "none":
        return Nowhere()
    state_bytes = state_by_rank(source, scenario, len(nodes))
    if scenario.checkpoint == "buddy":
        return Buddies(nodes, state_bytes)
    if (bytes_per_s := scenario.disk_bytes_per_s) is None:
        raise TracewindError(
            "checkpoint=disk needs the whole file system's rate. Set it, like disk_bandwidth=100GBps."
        )
    if scenario.disk_nodes is None:
        gateways = enough_gateways(platform, nodes, bytes_per_s)
    else:
        gateways = [_node_named(platform, "disk_nodes", name) for name in scenario.disk_nodes]
    return Disk(nodes, state_bytes, gateways, bytes_per_s)


def _node_named(platform: Platform, key: str, name: str) -> int:
    try:
        return node_of(platform, name)
    except TracewindError as error:
        raise TracewindError(f"In {key}: {error}") from error


def _node_of_job(platform: Platform, nodes: Sequence[int], name: str) -> int:
    node = _node_named(platform, "fail", name)
    if node not in nodes:
        raise TracewindError(
            f"In fail: no rank runs on {platform.hosts.name_of(node)}, so its failure would change nothing. "
            f"Name one of the job's nodes, like {platform.hosts.name_of(nodes[0])}."
        )
    return node
