"""POP's multiplicative efficiencies, over a run's cores."""

from dataclasses import dataclass

from ..store.run import Run
from ..store.session import fetch
from .cores import core_count, core_locations, shared_cores, total_by_location
from .library import open_library

# A rank belongs to its first node until it has arrived on another.
_COMPUTED_ON_NODES = """
    SELECT coalesce(target_node, node) AS node, sum(s.end_ns - s.start_ns)::BIGINT AS compute_ns
    FROM (FROM stretches JOIN locations USING (run, location, rank) WHERE activity = 'compute' AND thread = 0) s
    ASOF LEFT JOIN migrations m ON s.rank = m.sender AND s.start_ns >= m.end_ns
    GROUP BY 1"""
_COMPUTED_IN_ALL = """
    SELECT node, sum(compute_ns)::BIGINT AS compute_ns FROM _core_charges JOIN locations USING (run, location)
    GROUP BY node"""


@dataclass(frozen=True)
class Efficiency:
    """Each lies in 0..1, and is None where it cannot be known.

    parallel = load_balance * communication, and communication = serialisation * transfer.
    """

    load_balance: float
    parallel: float | None = None
    communication: float | None = None
    serialisation: float | None = None
    transfer: float | None = None

    @classmethod
    def of(cls, run: Run, ideal_ns: int | None = None) -> "Efficiency":
        """`ideal_ns` is the time of the same computation, replayed on an ideal network."""
        mean_ns, most_ns = _useful_ns(run)
        if run.manifest.kind == "recorded" and run.manifest.clock == "cpu":
            return cls(_ratio(mean_ns, most_ns))
        # A recording's ranks leave MPI_Init apart, and its MPI may buffer more than the replay's.
        elapsed_ns = max(run.manifest.elapsed_ns, most_ns)
        known = (_ratio(mean_ns, most_ns), _ratio(mean_ns, elapsed_ns), _ratio(most_ns, elapsed_ns))
        if ideal_ns is None:
            return cls(*known)
        least_ns = min(max(ideal_ns, most_ns), elapsed_ns)
        return cls(*known, _ratio(most_ns, least_ns), _ratio(least_ns, elapsed_ns))


def node_loads_ns(run: Run) -> dict[str, float]:
    """Under ranks_per_core, the mean computation of each node's cores. Otherwise nothing."""
    cores = shared_cores(run)
    if not cores:
        return {}
    with open_library([run], views=("stretches", "locations", "migrations", "_core_charges")) as session:
        rows = fetch(session, _COMPUTED_IN_ALL if run.manifest.is_summary else _COMPUTED_ON_NODES).to_pylist()
    return dict.fromkeys(cores, 0.0) | {row["node"]: row["compute_ns"] / cores[row["node"]] for row in rows}


def _useful_ns(run: Run) -> tuple[float, float]:
    """A core's mean computation, and the longest. A node's shared cores count as evenly loaded as they can be."""
    breakdown, cores = run.table("breakdown"), core_locations(run)["location"].to_numpy()
    useful_ns = total_by_location(breakdown, breakdown["compute_ns"], cores)
    most_ns = max([int(useful_ns.max(initial=0)), *node_loads_ns(run).values()])
    return float(useful_ns.sum(dtype=float)) / max(core_count(run), 1), most_ns


def _ratio(part_ns: float, whole_ns: float) -> float:
    """Of no time at all, none is lost."""
    return part_ns / whole_ns if whole_ns else 1.0
