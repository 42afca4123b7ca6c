"""Sets a figure beside the baseline's: exactly if both are steady, and otherwise by Welch's t-test."""

import math
import statistics
from collections.abc import Iterator, Sequence

import numpy as np

from ...replay.timeline import Array
from .result import GateStatus, Gauge
from .snapshot import Computation, Totals
from .suite import Case

CONFIDENCE = 0.99
# A program may feel a change in the machine not at all, or twice as strongly as the yardstick.
_SENSITIVITIES = (0, 2)
_RESOLUTION_NS = 1_000_000  # less computation than this is lost among interrupts and page faults
_TRAFFIC = {
    "messages": ("messages", "count"),
    "message_bytes": ("bytes in messages", "bytes"),
    "collectives": ("collectives", "count"),
    "collective_bytes": ("bytes in collectives", "bytes"),
    "one_sided": ("one-sided operations", "count"),
    "one_sided_bytes": ("one-sided bytes", "bytes"),
}


def exact_gauges(case: Case, old: Totals, new: Totals) -> Iterator[Gauge]:
    name = "replayed time" if case.kind == "frozen" else "replayed time, computation held"
    yield _gauge(name, "ns", old.elapsed_ns, new.elapsed_ns, case.tolerance)
    for figure, (name, unit) in _TRAFFIC.items():
        was, now = getattr(old, figure), getattr(new, figure)
        if any(was) or any(now):
            yield _gauge(name, unit, was, now, case.traffic_tolerance)


def computation_gauges(old: Computation, new: Computation, tolerance: float) -> list[Gauge]:
    """The busiest rank shows work that has only moved between ranks."""
    gauges = []
    for name, was, now in (
        ("computation, mean rank", old.mean_ns, new.mean_ns),
        ("computation, busiest rank", old.busiest_ns, new.busiest_ns),
    ):
        ends = [
            end
            for sensitivity in _SENSITIVITIES
            for end in _interval(
                np.log1p(was) - sensitivity * np.log1p(old.yardstick_ns),
                np.log1p(now) - sensitivity * np.log1p(new.yardstick_ns),
            )
        ]
        resolvable = max(tolerance, _RESOLUTION_NS / max(_typical(was), 1))
        gauges.append(_measured(name, "ns", was, now, resolvable, (min(ends), max(ends))))
    return gauges


def _gauge(name: str, unit: str, was: Sequence[int], now: Sequence[int], tolerance: float) -> Gauge:
    if len(was) > 1 or len(now) > 1:
        return _measured(name, unit, was, now, tolerance, _interval(np.log1p(was), np.log1p(now)))
    [before], [after] = was, now
    is_past = abs(after - before) > tolerance * before
    status: GateStatus = "passed" if not is_past else "failed" if after > before else "improved"
    return Gauge(name, unit, before, after, tolerance, None, status)


def _measured(
    name: str,
    unit: str,
    was: Sequence[int],
    now: Sequence[int],
    tolerance: float,
    interval: tuple[float, float],
) -> Gauge:
    least, most = interval
    status: GateStatus
    if least > tolerance:
        status = "failed"
    elif most > tolerance:
        status = "inconclusive"
    else:
        status = "improved" if most < -tolerance else "passed"
    return Gauge(name, unit, _typical(was), _typical(now), tolerance, [least, most], status)


def _typical(samples: Sequence[int]) -> int:
    """The geometric mean, whose ratios the test is about."""
    return round(math.expm1(statistics.fmean(map(math.log1p, samples))))


def _interval(log_was: Array, log_now: Array) -> tuple[float, float]:
    """Of the relative change. A lone sample stands for captures that all agreed."""
    from scipy.stats import t  # slow to import

    noisy = [side for side in (log_was, log_now) if np.ptp(side) > 0]
    variances = [side.var(ddof=1) / len(side) for side in noisy]
    margin = 0
    if noisy:
        freedom = sum(variances) ** 2 / sum(
            v**2 / (len(side) - 1) for v, side in zip(variances, noisy, strict=True)
        )
        margin = t.ppf((1 + CONFIDENCE) / 2, freedom) * math.sqrt(sum(variances))
    change = log_now.mean() - log_was.mean()
    return math.expm1(change - margin), math.expm1(min(change + margin, 50))
