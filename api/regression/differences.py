"""Where two snapshots of a case differ."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from .result import CallChange, TimeMove, TrafficChange
from .snapshot import Computation, Snapshot, TimeByPhase, Volume

_Figure = TypeVar("_Figure")


def time_moves(old: TimeByPhase, new: TimeByPhase) -> list[TimeMove]:
    return [TimeMove(*difference) for difference in _differing(old, new, 0)]


def computation_moves(old: Computation, new: Computation) -> list[TimeMove]:
    was, now = ({"computation": side.by_phase_ns} for side in (old, new))
    return [TimeMove(phase, component, *times) for component, phase, *times in _differing(was, now, 0)]


def traffic_changes(old: Snapshot, new: Snapshot) -> list[TrafficChange]:
    changes = [
        TrafficChange(phase, operation, was.count, now.count, was.bytes, now.bytes)
        for phase, operation, was, now in _differing(old.traffic, new.traffic, Volume(0, 0))
        if _gap(was.count, now.count) or _gap(was.bytes, now.bytes)
    ]
    return sorted(changes, key=lambda each: -_gap(each.baseline_bytes, each.current_bytes))


def call_changes(old: Snapshot, new: Snapshot) -> list[CallChange]:
    changes = [
        CallChange(phase, call, was, now)
        for phase, call, was, now in _differing(old.calls, new.calls, 0)
        if was is not None and now is not None
    ]
    return sorted(changes, key=lambda each: -_gap(each.baseline, each.current))


def _gap(was: int | None, now: int | None) -> int:
    return 0 if was is None or now is None else abs(now - was)


def _differing(
    old: Mapping[str, Mapping[str, _Figure]], new: Mapping[str, Mapping[str, _Figure]], absent: _Figure
) -> Iterator[tuple[str, str, _Figure, _Figure]]:
    for outer in sorted(old.keys() | new.keys()):
        before, after = old.get(outer, {}), new.get(outer, {})
        for inner in sorted(before.keys() | after.keys()):
            was, now = before.get(inner, absent), after.get(inner, absent)
            if was != now:
                yield outer, inner, was, now
