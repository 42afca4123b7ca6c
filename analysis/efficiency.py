"""POP's multiplicative efficiencies, over the ranks' main threads."""

from dataclasses import dataclass

from ..store.run import Run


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
        useful_ns = _useful_ns(run)
        mean_ns, most_ns = sum(useful_ns) / len(useful_ns), max(useful_ns)
        if run.manifest.kind == "recorded" and run.manifest.clock == "cpu":
            return cls(_ratio(mean_ns, most_ns))
        # A recording's ranks leave MPI_Init apart, and its MPI may buffer more than the replay's.
        elapsed_ns = max(run.manifest.elapsed_ns, most_ns)
        known = (_ratio(mean_ns, most_ns), _ratio(mean_ns, elapsed_ns), _ratio(most_ns, elapsed_ns))
        if ideal_ns is None:
            return cls(*known)
        ideal_ns = min(max(ideal_ns, most_ns), elapsed_ns)
        return cls(*known, _ratio(most_ns, ideal_ns), _ratio(ideal_ns, elapsed_ns))


def _useful_ns(run: Run) -> list[int]:
    locations, breakdown = run.table("locations").to_pylist(), run.table("breakdown")
    sums = breakdown.group_by("location").aggregate([("compute_ns", "sum")]).to_pydict()
    computed_ns = dict(zip(sums["location"], sums["compute_ns_sum"], strict=True))
    return [computed_ns.get(each["location"], 0) for each in locations if each["thread"] == 0] or [0]


def _ratio(part_ns: float, whole_ns: float) -> float:
    """Of no time at all, none is lost."""
    return part_ns / whole_ns if whole_ns else 1.0
