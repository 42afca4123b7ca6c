"""Suspects in how work meets cores: OpenMP's threads and tasks, chares, and ranks that share cores."""

from collections.abc import Iterator
from dataclasses import replace

from ...analysis.efficiency import node_loads_ns
from ...replay.applicability import Model
from ...store.units import counted
from .evidence import Evidence
from .result import Cause
from .suspect import Depth, Remedy, Suspect
from .trials import Trials
from .wording import duration, listed, ranks_named

_MOST_REGIONS = 2
_MOST_NODES = 3
_NOTABLE_SHARE = 0.1  # of the span
_BALANCERS = ("greedy", "refine")


def suspects(evidence: Evidence, trials: Trials | None) -> list[Suspect]:
    if evidence.model is Model.OPENMP:
        return [
            *_serial_code(evidence),
            *_starved_regions(evidence),
            *_locks(evidence),
            *_uneven_ranks(evidence),
            *_blocked_tasks(evidence, trials),
        ]
    if evidence.model is Model.CHARM:
        return [*_chain(evidence), *_uneven_processors(evidence, trials)]
    return list(_uneven_nodes(evidence, trials))


def caveats(evidence: Evidence) -> Iterator[str]:
    """A loop recorded on few threads would otherwise pass for a program without parallelism."""
    if evidence.model is not Model.OPENMP or not (evidence.parallelism and evidence.parallelism.span_ns):
        return
    undivided_ns = evidence.undivided_ns()
    if undivided_ns >= _NOTABLE_SHARE * evidence.parallelism.span_ns:
        yield (
            f"A thread works for up to {duration(undivided_ns)} in parallel regions but outside tasks, as in loops. "
            "The span and other numbers of workers keep each recorded thread's share whole, so a real run on "
            "more threads may be faster. Record it with that many to see."
        )


def _serial_code(evidence: Evidence) -> Iterator[Suspect]:
    summary, phases = evidence.summary, evidence.serial_computation()
    if not (phases and evidence.parallelism):
        return
    serial_ns = evidence.parallelism.serial_ns / summary.ranks
    phase = phases[0]
    detail = (
        f"A rank works for {duration(serial_ns)} outside parallel regions, most in '{phase['phase']}': "
        f"{duration(phase['compute_ns'])}."
    )
    stake_ns = round(serial_ns * (1 - 1 / summary.threads))
    yield Suspect(
        Cause("serial", "Serial code leaves cores idle", [detail], stake_ns, phase["phase"]), Depth.ROOT
    )


def _starved_regions(evidence: Evidence) -> Iterator[Suspect]:
    regions = evidence.parallelism.regions if evidence.parallelism else []
    for region in sorted(regions, key=lambda each: -each.starved_ns)[:_MOST_REGIONS]:
        if region.starved_ns < evidence.least_ns:
            return
        starved = evidence.starved_instances(region.name)
        work_ns, span_ns = starved["work_ns"], starved["span_ns"]
        chain = "Its longest chain of tasks" if starved["has_tasks"] else "Its slowest thread"
        details = [
            f"{chain} takes {duration(span_ns)} of its {duration(work_ns)} of work, which is enough for "
            f"{work_ns / span_ns:.3g} of a rank's {starved['cores']:.3g} cores."
        ]
        if starved["count"] < starved["total"]:
            some = f"{starved['count']:,} of its {starved['total']:,} instances on all ranks"
            details.append(f"That counts {some}. The rest have enough to do.")
        if starved["least_span_ns"] < span_ns:
            doubt = "The trace has no dependences, so that is in the recorded order. It may be as short as"
            details.append(f"{doubt} {duration(starved['least_span_ns'])}.")
        title = f"'{region.name}' cannot keep its cores busy"
        cause = Cause("parallelism", title, details, round(region.starved_ns), ranks=starved["ranks"])
        yield Suspect(cause, Depth.ROOT)


def _locks(evidence: Evidence) -> Iterator[Suspect]:
    waits = [wait for wait in evidence.waits if wait["pattern"] == "wait_for_lock"]
    if waits:
        wait_ns, phase = sum(wait["wait_ns"] for wait in waits) / evidence.summary.threads, waits[0]["phase"]
        detail = f"A core waits {duration(wait_ns)} for locks and critical sections, most in '{phase}'."
        yield Suspect(Cause("lock", "Threads wait for locks", [detail], round(wait_ns), phase), Depth.ROOT)


def _uneven_ranks(evidence: Evidence) -> Iterator[Suspect]:
    """No replay can balance threads and tasks, so the stake is an estimate, and at most what the ranks wait.

    Only what they wait longer than the busiest counts: if that one waits too, it is not what holds them up.
    """
    loads_ns = evidence.core_load_by_rank()
    stake_ns = max(loads_ns) - sum(loads_ns) / len(loads_ns)
    if evidence.summary.times_are_real:
        waited_ns = evidence.waiting_for_ranks_ns()
        stake_ns = min(stake_ns, sum(waited_ns) / len(waited_ns) - waited_ns[loads_ns.index(max(loads_ns))])
    yield Suspect(_uneven("The ranks are imbalanced", loads_ns, stake_ns, " on each core"), Depth.ROOT)


def _blocked_tasks(evidence: Evidence, trials: Trials | None) -> Iterator[Suspect]:
    blocked_ns = evidence.time_in_mpi_within("task") or 0
    if trials and blocked_ns >= evidence.least_ns and trials.prediction.scenario.blocked_tasks != "yield":
        detail = f"They do so for {duration(blocked_ns)} on the mean rank, while other tasks may be ready."
        remedy = Remedy("With tasks that give up their cores in MPI", {"blocked_tasks": "yield"})
        cause = Cause("blocked_tasks", "Tasks hold their cores while they wait in MPI", [detail], 0)
        yield Suspect(cause, Depth.DISGUISE, ((remedy,),))


def _chain(evidence: Evidence) -> Iterator[Suspect]:
    found, cores = evidence.parallelism, evidence.summary.cores
    if found and found.span_ns:
        detail = (
            f"The longest takes {duration(found.span_ns)} of {duration(found.work_ns)} of work, which is enough for "
            f"{found.parallelism:.3g} of the {counted(cores, 'processor')}."
        )
        stake_ns = round(found.span_ns - found.work_ns / cores)
        yield Suspect(Cause("parallelism", "Entry methods wait in a chain", [detail], stake_ns), Depth.ROOT)


def _uneven_processors(evidence: Evidence, trials: Trials | None) -> Iterator[Suspect]:
    """A load that moves hardly shows in the totals, so balancers are tried wherever processors idle."""
    loads_ns = evidence.core_load_by_rank()
    span_ns = evidence.parallelism.span_ns if evidence.parallelism else 0
    stake_ns = max(loads_ns) - max(sum(loads_ns) / len(loads_ns), span_ns or 0)
    cause = _uneven("The processors are imbalanced", loads_ns, stake_ns)
    if not evidence.calls_at_sync():
        cause = _with_detail(cause, "No chare calls AtSync, so no balancer can move them.")
    elif trials and max(stake_ns, evidence.time.idle_ns) >= evidence.least_ns:
        yield Suspect(cause, Depth.ROOT, (_balancers(trials),))
        cause = _with_detail(cause, "No balancer that was tried gains.")
    yield Suspect(cause, Depth.ROOT)


def _uneven_nodes(evidence: Evidence, trials: Trials | None) -> Iterator[Suspect]:
    """Under ranks_per_core. A balancer needs a step_phase, and adding one would cut the run."""
    loads_ns = node_loads_ns(evidence.run)
    if not (trials and loads_ns):
        return
    mean_ns, most_ns = evidence.busy_ns, max(loads_ns.values())
    if most_ns - mean_ns < evidence.least_ns:
        return
    nodes = [node for node, load_ns in loads_ns.items() if load_ns >= (mean_ns + most_ns) / 2]
    names = nodes[:_MOST_NODES] + [f"{len(nodes) - _MOST_NODES:,} more"] * (len(nodes) > _MOST_NODES)
    details = [
        f"A core of {listed(names)} computes up to {duration(most_ns)}, against a mean of {duration(mean_ns)}."
    ]
    scenario = trials.prediction.scenario
    dealing = Remedy("With ranks dealt out in turn", {"placement": "cyclic"})
    remedies: list[tuple[Remedy, ...]] = [(dealing,)] if trials.moves_traffic(dealing.settings) else []
    if scenario.step_phase:
        remedies.append(_balancers(trials, is_upper_bound=scenario.state_bytes is None))
    else:
        details.append("With step_phase set, balancers are tried too.")
    cause = Cause("imbalance", "The nodes are imbalanced", details, round(most_ns - mean_ns))
    yield Suspect(cause, Depth.ROOT, tuple(remedies))
    yield Suspect(cause, Depth.ROOT)


def _balancers(trials: Trials, *, is_upper_bound: bool = False) -> tuple[Remedy, ...]:
    return tuple(
        Remedy(f"With the balancer {name}", {"balancer": name}, is_upper_bound)
        for name in _BALANCERS
        if name != trials.prediction.scenario.balancer
    )


def _uneven(title: str, loads_ns: list[float], stake_ns: float, where: str = "") -> Cause:
    mean_ns, most_ns = sum(loads_ns) / len(loads_ns), max(loads_ns)
    ranks = [rank for rank, each in enumerate(loads_ns) if each >= min((mean_ns + most_ns) / 2, most_ns)]
    verb = "compute up to" if len(ranks) > 1 else "computes"
    detail = f"{ranks_named(ranks)} {verb} {duration(most_ns)}{where}, against a mean of {duration(mean_ns)}."
    return Cause("imbalance", title, [detail], round(stake_ns), ranks=ranks)


def _with_detail(cause: Cause, detail: str) -> Cause:
    return replace(cause, details=[*cause.details, detail])
