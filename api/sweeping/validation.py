"""Finds the points that cannot be replayed, before any is."""

from collections import Counter
from collections.abc import Callable, Iterable

from ...replay import Prediction
from ...store.errors import TracewindError
from ...store.units import counted
from .fingerprints import digest
from .point import Point
from .study import Study

_MOST_FAULTS_SHOWN = 10


def validate(study: Study, points: Iterable[Point], count: int, on_progress: Callable[[float], None]) -> None:
    faults: Counter[str] = Counter()
    examples: dict[str, str] = {}
    plan_faults: dict[str, str | None] = {}
    for done, point in enumerate(points, start=1):
        if fault := _fault_of(point, plan_faults):
            faults[fault] += 1
            examples.setdefault(fault, str(point))
        on_progress(done / count)
    if not faults:
        return
    lines = [
        f"  {examples[fault]}{f', and {times - 1:,} more' if times > 1 else ''}: {fault}"
        for fault, times in faults.most_common(_MOST_FAULTS_SHOWN)
    ]
    if len(faults) > len(lines):
        lines.append(f"  And {counted(len(faults) - len(lines), 'other fault')}.")
    heading = (
        f"{study.file}: {faults.total():,} of {counted(study.size, 'point')} cannot be replayed, so none was."
    )
    raise TracewindError("\n".join([heading, *lines]))


def _fault_of(point: Point, plan_faults: dict[str, str | None]) -> str | None:
    """A plan takes the whole run to make, so it is made once for all points whose plans can fail alike."""
    try:
        prediction = point.prediction()
    except TracewindError as error:
        return str(error)
    kind = _kind_of_plan(prediction)
    if kind is None:
        return None
    if kind not in plan_faults:
        try:
            prediction.plan()
            plan_faults[kind] = None
        except TracewindError as error:
            plan_faults[kind] = str(error)
    return plan_faults[kind]


def _kind_of_plan(prediction: Prediction) -> str | None:
    """None if nothing is asked of the plan that it could refuse."""
    scenario, messaging = prediction.scenario, prediction.platform.messaging
    asked = (
        scenario.step_phase,
        scenario.steps,
        scenario.balanced,
        scenario.overlapped,
        scenario.is_balancing and {"is_sized": scenario.state_bytes is not None},
        scenario.task_spawn_s is not None,
        scenario.blocked_tasks is not None,
        scenario.algorithms,
        dict(messaging.algorithms),
        scenario.engine != "auto" and scenario.engine,
        scenario.detail != "auto" and scenario.detail,
        scenario.solver != "fast",
    )
    return digest(prediction.source.name, messaging.progress, *asked) if any(asked) else None
