"""Whether the run would gain from more cores, or hardly lose with fewer."""

from collections.abc import Iterator

from ...analysis import Efficiency, Parallelism
from ...analysis.cores import core_count
from ...replay.applicability import Model, model_of
from ...replay.values import UNLIMITED
from ...store.errors import TracewindError
from ...store.units import counted
from .result import Resizing
from .trials import Changes, Trials

_MOST_DOUBLINGS = 3
_LEAST_SPEEDUP = 1.1  # for twice the cores to be worth naming
_MOST_SLOWDOWN = 1.1  # for half of them


def try_other_sizes(trials: Trials, parallelism: Parallelism | None) -> list[Resizing]:
    if trials.is_brief:
        return []
    return [*_fewer(trials), *(_more(trials) if parallelism and parallelism.tasks else ())]


def _fewer(trials: Trials) -> Iterator[Resizing]:
    baseline_ns = trials.baseline.elapsed_ns
    if (Efficiency.of(trials.run).parallel or 0) > _MOST_SLOWDOWN / 2:  # the work would not fit
        return
    if model_of(trials.run) is Model.MPI:
        found = _sharing_more(trials)
    else:
        found = _with_workers(trials, _workers(trials) // 2) if _workers(trials) > 1 else None
    if found and found.elapsed_ns <= _MOST_SLOWDOWN * baseline_ns:
        yield found


def _more(trials: Trials) -> Iterator[Resizing]:
    """Threads' shares of a loop are not divided anew, so only tasks and chares can use more cores."""
    before: Changes = {}
    before_ns = trials.baseline.elapsed_ns
    for doublings in range(1, _MOST_DOUBLINGS + 1) if trials.prediction.scenario.workers != UNLIMITED else ():
        found = _with_workers(trials, _workers(trials) << doublings)
        if not found or found.elapsed_ns * _LEAST_SPEEDUP >= before_ns:
            return
        if not trials.tells_apart(before, found.settings):
            return
        yield found
        before, before_ns = found.settings, found.elapsed_ns


def _workers(trials: Trials) -> int:
    return core_count(trials.run) // _pools(trials)


def _pools(trials: Trials) -> int:
    """OpenMP's workers are each rank's, and Charm++'s the job's."""
    return 1 if model_of(trials.run) is Model.CHARM else trials.run.manifest.ranks


def _with_workers(trials: Trials, workers: int) -> Resizing | None:
    changes = {"workers": str(workers)}
    return _tried(trials, f"With {counted(workers, 'worker')}", changes, workers * _pools(trials))


def _sharing_more(trials: Trials) -> Resizing | None:
    scenario = trials.prediction.scenario
    ranks = 2 * (scenario.ranks_per_core or 1)
    changes = {"ranks_per_core": str(ranks)}
    if scenario.ranks_per_node:
        changes["ranks_per_node"] = str(2 * scenario.ranks_per_node)
    try:
        cores = int(trials.prediction.changed(changes).placement.cores_in_use.sum())
    except TracewindError:
        return None
    change = f"With {ranks} ranks on each core"
    return _tried(trials, change, changes, cores) if cores < core_count(trials.run) else None


def _tried(trials: Trials, change: str, changes: Changes, cores: int) -> Resizing | None:
    try:
        trials.prediction.changed(changes)
    except TracewindError:  # the platform is too small
        return None
    elapsed_ns = trials.elapsed_ns(changes)
    if elapsed_ns is None:
        return None
    return Resizing(change, dict(changes), cores, elapsed_ns, trials.command_for(changes))
