"""How much a prediction depends on the seed, and which predictions that leaves too close to rank."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from ..store.run import Run
from .precision import Estimate, within_error

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Spread:
    """One replay under several seeds. Where nothing in it is random it was made only once."""

    run: str  # the one in the middle, which stands for them all
    runs: list[str]
    elapsed_ns: list[int]
    mean_ns: float
    stdev_ns: float
    precision: float = 0.0  # the coarsest among them

    @classmethod
    def of(cls, replays: Sequence[Run]) -> "Spread":
        elapsed_ns = [replay.manifest.elapsed_ns for replay in replays]
        middle = replays[elapsed_ns.index(statistics.median_low(elapsed_ns))]
        stdev_ns = statistics.stdev(elapsed_ns) if len(replays) > 1 else 0
        names, precision = [each.name for each in replays], max(each.manifest.precision for each in replays)
        return cls(middle.name, names, elapsed_ns, statistics.fmean(elapsed_ns), stdev_ns, precision)


def can_be_told_apart(first: Spread, second: Spread) -> bool:
    """By Welch's t-test, on as much of the means' difference as their precisions cannot explain."""
    estimates = [Estimate(each.mean_ns, each.precision) for each in (first, second)]
    if within_error(*estimates):
        return False
    if first.stdev_ns == second.stdev_ns == 0:
        return first.mean_ns != second.mean_ns
    from scipy.stats import ttest_ind_from_stats  # slow to import

    # A time with no spread is known exactly, whatever its count.
    samples = [(each.stdev_ns, max(len(each.runs), 2)) for each in (first, second)]
    gap_ns = abs(first.mean_ns - second.mean_ns) - sum(each.error_ns for each in estimates)
    test = ttest_ind_from_stats(gap_ns, *samples[0], 0, *samples[1], equal_var=False)
    return bool(test.pvalue < 1 - CONFIDENCE)


def too_close_to_rank(rivals: Sequence[Spread]) -> list[tuple[str, str]]:
    return [(a.run, b.run) for a, b in combinations(rivals, 2) if not can_be_told_apart(a, b)]
