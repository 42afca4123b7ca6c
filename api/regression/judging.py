"""A case's verdict, with the evidence for it."""

from collections.abc import Iterator
from dataclasses import replace

from .differences import call_changes, computation_moves, time_moves, traffic_changes
from .doubts import missed_time, noise_advice, noise_of, obstacles
from .gauges import computation_gauges, exact_gauges
from .measuring import Measurement
from .provenance import changed_inputs
from .result import CaseResult, Gauge, InputChange, TimeMove, worst
from .snapshot import Computation, Snapshot
from .suite import Case


def judge(case: Case, old: Snapshot, measurement: Measurement) -> CaseResult:
    new = measurement.snapshot
    gauges = list(exact_gauges(case, old.totals, new.totals))
    moves = time_moves(old, new) if old.totals.elapsed_ns != new.totals.elapsed_ns else []
    changes = list(changed_inputs(old.provenance, new.provenance, case.kind))
    changes += _unrecorded_changes(old, measurement, gauges, changes)
    notes = []
    if any(gauge.status == "inconclusive" for gauge in gauges):
        notes.append(
            "The captures differ too much in their communication to decide. Raise repeats or the tolerance."
        )
    if old.computation and new.computation and case.compute_tolerance is not None:
        measured = computation_gauges(old.computation, new.computation, case.compute_tolerance)
        measured, doubts = _weighed(measured, old, old.computation, new.computation, measurement)
        gauges, notes = [*gauges, *measured], [*notes, *doubts]
        if any(gauge.status in ("failed", "improved") for gauge in measured):
            moves += computation_moves(old.computation, new.computation)
            changes.append(InputChange("program", "its computation differs"))
    status = worst([gauge.status for gauge in gauges])
    return replace(
        _outline(case, measurement),
        status=status,
        gauges=gauges,
        changes=changes,
        moves=sorted(moves, key=_size, reverse=True),
        traffic=traffic_changes(old, new),
        calls=call_changes(old, new),
        notes=notes if status == "inconclusive" else [],
    )


def accept(case: Case, measurement: Measurement) -> CaseResult:
    """For a snapshot that becomes the baseline."""
    new, notes = measurement.snapshot, []
    if new.computation and case.compute_tolerance is not None:
        notes = list(obstacles(new, new.computation))
        if noise_of(new.computation, case.compute_tolerance) > 1:
            notes.append(
                "These captures are too noisy for compute_tolerance, so later runs will often be inconclusive. "
                "Update on a quieter machine, or raise repeats or compute_tolerance."
            )
    return replace(
        _outline(case, measurement), gauges=list(exact_gauges(case, new.totals, new.totals)), notes=notes
    )


def _outline(case: Case, measurement: Measurement) -> CaseResult:
    captures = len(measurement.recordings) if case.kind == "fresh" else 0
    return CaseResult(case.name, case.kind, "updated", problems=measurement.problems, captures=captures)


def _weighed(
    gauges: list[Gauge], old: Snapshot, was: Computation, now: Computation, measurement: Measurement
) -> tuple[list[Gauge], list[str]]:
    """The gauges of computation, less the verdicts that cannot be believed, and the reasons for doubt."""
    doubts = list(obstacles(old, now))
    # Time that was missed could only add to a failure.
    if not any(gauge.status == "failed" for gauge in gauges):
        doubts += missed_time(old, measurement.recordings)
    if doubts:
        return [replace(gauge, status="inconclusive") for gauge in gauges], doubts
    return gauges, [noise_advice(was, now)] if any(gauge.status == "inconclusive" for gauge in gauges) else []


def _unrecorded_changes(
    old: Snapshot, measurement: Measurement, gauges: list[Gauge], known: list[InputChange]
) -> Iterator[InputChange]:
    """Those that only the results show."""
    new = measurement.snapshot
    for site, (was, now) in measurement.shifts.items():
        between = f"between {site.start} and {site.end}"
        yield InputChange("program", f"{was:.0%} of its computation lay {between}, and now {now:.0%} does")
    if known or measurement.shifts:
        return
    if old.provenance.source_sha256 and new.provenance.source_sha256:
        if old.totals != new.totals and all(gauge.interval is None for gauge in gauges):
            yield InputChange(
                "tracewind", "no input differs, so its model does, though its version is the same"
            )
    elif (
        traffic_changes(old, new) or call_changes(old, new) or any(each.status == "failed" for each in gauges)
    ):
        yield InputChange("program", "its communication differs")


def _size(move: TimeMove) -> int:
    return abs(move.current_ns - move.baseline_ns)
