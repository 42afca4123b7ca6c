"""When the measured computation of a fresh case can be believed."""

import statistics
from collections.abc import Iterator, Sequence

from ...store.run import Run
from .gauges import computation_gauges, exact_gauges
from .result import worst
from .snapshot import Computation, Snapshot
from .suite import Case
from .yardstick import processor_name

_MOST_OTHER_LOAD_PERCENT = 10
_NOTABLE_DRIFT = 0.03
# The warnings which say that the clock missed some of the program's time.
_MISSED_TIME = ("time_asleep", "failed_poll")


def is_precise(case: Case, computation: Computation) -> bool:
    """For a baseline, which should leave half of the tolerance to the runs that it is compared with."""
    return case.compute_tolerance is None or noise_of(computation, case.compute_tolerance) <= 1 / 2


def is_decided(case: Case, old: Snapshot, new: Snapshot) -> bool:
    """Whether more captures would be wasted."""
    gauges = list(exact_gauges(case, old.totals, new.totals))
    was, now, tolerance = old.computation, new.computation, case.compute_tolerance
    if was and now and tolerance is not None and not any(obstacles(old, now)):
        gauges += computation_gauges(was, now, tolerance)
    return worst([gauge.status for gauge in gauges]) != "inconclusive"


def noise_of(computation: Computation, tolerance: float) -> float:
    """How much of the tolerance a comparison of these captures with themselves would take."""
    gauges = computation_gauges(computation, computation, tolerance)
    return max(gauge.interval[1] / gauge.tolerance for gauge in gauges if gauge.interval)


def obstacles(baseline: Snapshot, new: Computation) -> Iterator[str]:
    """What no number of repeats would overcome."""
    if baseline.provenance.processor != processor_name():
        yield (
            f"The baseline's computation was measured on {baseline.provenance.processor}, and this is "
            f'{processor_name()}. Update the baseline on this kind of machine, or set compute_tolerance = "off".'
        )
    for when, side in (("the baseline's", baseline.computation), ("these", new)):
        load_percent = statistics.fmean(side.other_load_percent) if side else 0
        if baseline.provenance.clock == "wall" and load_percent > _MOST_OTHER_LOAD_PERCENT:
            yield (
                f"Other processes took {load_percent:.0f}% of the machine during {when} captures, and the wall clock "
                'counts that as computation. Use an idle machine, or clock = "cpu".'
            )


def missed_time(baseline: Snapshot, recordings: Sequence[Run]) -> Iterator[str]:
    warned = [{each.code for each in run.problems() if each.severity != "info"} for run in recordings]
    for code in _MISSED_TIME:
        if code not in baseline.warnings and all(code in codes for codes in warned):
            yield (
                f"Each capture has the warning {code}, which the baseline's lack: the program now spends time that "
                "its recording misses. If that is meant, accept it with --update."
            )


def noise_advice(old: Computation, new: Computation) -> str:
    drift = statistics.geometric_mean(new.yardstick_ns) / statistics.geometric_mean(old.yardstick_ns) - 1
    machine = (
        f" A fixed piece of work took {drift:+.0%} against the baseline's."
        if abs(drift) > _NOTABLE_DRIFT
        else ""
    )
    return (
        f"{len(new.mean_ns)} captures do not show on which side of its tolerance the computation lies.{machine} "
        "Run it again on a quieter machine, or raise repeats or compute_tolerance."
    )
