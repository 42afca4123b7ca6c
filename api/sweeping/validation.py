"""Finds the points that cannot be replayed, before any is."""

from collections.abc import Callable, Iterable

from ...replay import Prediction
from ...store.errors import TracewindError
from ...store.units import counted
from .faults import Faults
from .fingerprints import digest
from .point import Point
from .study import Study


def validate(study: Study, points: Iterable[Point], count: int, on_progress: Callable[[float], None]) -> None:
    faults = Faults()
    plan_faults: dict[str, str | None] = {}
    for done, point in enumerate(points, start=1):
        if fault := _fault_of(point, plan_faults):
            faults.add(fault, point.labels)
        on_progress(done / count)
    if faults:
        raise faults.error(
            f"{study.file}: {len(faults):,} of {counted(study.size, 'point')} cannot be replayed, so none was."
        )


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
            prediction.check()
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
    )
    # Of the method's keys only `engine` can fail in a plan, and only beside an algorithm.
    return digest(prediction.source.name, messaging.progress, scenario.engine, *asked) if any(asked) else None
