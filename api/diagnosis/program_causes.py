"""Suspects in the program: imbalance, exchanges that block, file access, pauses, and ranks that take turns."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from ...replay.applicability import Model
from ...store.units import counted
from .evidence import Evidence
from .result import Cause
from .suspect import Depth, Remedy, Suspect
from .trials import Changes, Trials
from .wording import duration, listed, ranks_named, size

_MOST_IMBALANCES = 3
_MOST_PHASES_TOGETHER = 20
_LEAST_PART = 0.1  # of the worst phase's imbalance, for another to be balanced with it
_MOST_EXCHANGES = 2
_MOST_LISTED_RANKS = 1_000  # of a summary
_LEAST_UNEXPLAINED_SHARE = 0.05
_EXPLAIN_WAITING = ("imbalance", "eager_limit", "serial", "parallelism", "lock", "blocked_tasks")


def imbalances(evidence: Evidence, trials: Trials | None) -> list[Suspect]:
    """Totals show an imbalance that stays on its ranks, and delay costs one that moves."""
    caused_ns = evidence.waiting_caused_by_phase
    stakes_ns = {
        phase: max(each, caused_ns.get(phase, 0)) for phase, each in evidence.excess_by_phase().items()
    }
    phases = sorted(stakes_ns, key=stakes_ns.__getitem__, reverse=True)
    alone = [phase for phase in phases[:_MOST_IMBALANCES] if stakes_ns[phase] >= evidence.least_ns]
    least_ns = _LEAST_PART * max(stakes_ns.values(), default=0)
    together = [phase for phase in phases[:_MOST_PHASES_TOGETHER] if stakes_ns[phase] > least_ns]
    stake_ns = sum(stakes_ns[phase] for phase in together)
    if trials and stake_ns >= evidence.least_ns and _is_spread(together, alone, trials, evidence.least_ns):
        return [_imbalance(evidence, together, stake_ns)]
    return [_imbalance(evidence, [phase], stakes_ns[phase]) for phase in alone]


def _is_spread(together: list[str], alone: list[str], trials: Trials, least_ns: float) -> bool:
    """Whether no phase holds half of what balancing them all saves, and those tried alone leave some of it."""

    def saved_ns(*phases: str) -> int:
        elapsed_ns = trials.elapsed_ns(_balancing(phases))
        return 0 if elapsed_ns is None else max(trials.baseline.elapsed_ns - elapsed_ns, 0)

    if len(together) <= max(len(alone), 1):
        return False
    each_ns = [saved_ns(phase) for phase in alone]
    return saved_ns(*together) >= max(2 * max(each_ns, default=0), sum(each_ns) + least_ns)


def _balancing(phases: Iterable[str]) -> Changes:
    return {f"balance.{phase}": "true" for phase in phases}


def _imbalance(evidence: Evidence, phases: list[str], stake_ns: float) -> Suspect:
    computed_ns = evidence.computation_by_rank(*phases)
    mean_ns, most_ns = float(computed_ns.mean()), int(computed_ns.max())
    them = "them" if phases[1:] else "it"
    ranks_per_core = evidence.summary.ranks / evidence.summary.cores
    if (most_ns - mean_ns) * ranks_per_core >= stake_ns / 2:
        slow = np.flatnonzero(computed_ns >= (mean_ns + most_ns) / 2)
        are_listed = not evidence.is_summary or len(slow) <= _MOST_LISTED_RANKS
        ranks = slow.tolist() if are_listed else []
        who = ranks_named(ranks) if are_listed else counted(len(slow), "rank")
        verb = "compute up to" if len(slow) > 1 else "computes"
        detail = f"{who} {verb} {duration(most_ns)} in {them}, against a mean of {duration(mean_ns)}."
    else:
        ranks = []
        detail = (
            f"The slowest rank changes from {'phase to phase, or ' if phases[1:] else ''}step to step: "
            f"the longest total is {duration(most_ns)}, against a mean of {duration(mean_ns)}."
        )
    names = [f"'{phase}'" for phase in phases[:_MOST_IMBALANCES]]
    if others := len(phases) - len(names):
        names.append(counted(others, "other phase"))
    title = f"{listed(names)} {'are' if phases[1:] else 'is'} imbalanced"
    cause = Cause("imbalance", title, [detail], round(stake_ns), phases[0], ranks)
    return Suspect(
        cause, Depth.ROOT, ((Remedy(f"With {them} balanced", _balancing(phases)),),), is_evident=True
    )


def exposed_exchanges(evidence: Evidence, trials: Trials | None) -> Iterator[Suspect]:
    if evidence.model is Model.CHARM or evidence.time_in_mpi_within("thread") is not None:
        return  # overlap.PHASE would be refused
    phases = evidence.phases
    is_recording = evidence.summary.kind == "recorded"
    needs_progress = trials and trials.prediction.platform.messaging.progress == "in_mpi"
    exchanging = sorted(evidence.exchanging_phases() & phases.keys())
    for phase in sorted(exchanging, key=lambda each: -phases[each].network_ns)[:_MOST_EXCHANGES]:
        stake_ns = min(phases[phase].network_ns, evidence.time.compute_ns)
        if stake_ns < evidence.least_ns:
            return
        detail = f"A rank is blocked for {duration(phases[phase].network_ns)} after its partners have arrived"
        if started := evidence.exchanges.get(phase):
            each = counted(math.ceil(started["count"] / evidence.summary.ranks), started["what"])
            detail += f": {each}"
            if started["mean_bytes"]:
                detail += f" of {size(started['mean_bytes'])} on average"
        settings = {f"overlap.{phase}": "true"} | ({"progress": "async"} if needs_progress else {})
        yield Suspect(
            Cause(
                "overlap", f"The exchange in '{phase}' is not hidden", [f"{detail}."], round(stake_ns), phase
            ),
            Depth.DISGUISE,
            ((Remedy("Hidden behind the computation that follows", settings, is_upper_bound=True),),),
            most_ns=evidence.whole_ns - trials.ideal_ns if trials else math.inf,
            is_measured=is_recording,
            is_evident=True,
        )


def pauses(evidence: Evidence) -> Iterator[Suspect]:
    paused_ns = evidence.paused_ns
    if (stake_ns := sum(paused_ns.values())) >= evidence.least_ns:
        parts = listed([f"{duration(time_ns)} in '{kind}'" for kind, time_ns in paused_ns.items()])
        title = "Checkpoints or failures stop the job"
        cause = Cause("pauses", title, [f"It spends {parts}."], stake_ns, next(iter(paused_ns)))
        yield Suspect(cause, Depth.REMAINDER)


def overheads(evidence: Evidence) -> Iterator[Suspect]:
    phases = {
        name: split for name, split in evidence.summary.phases.items() if name not in evidence.paused_ns
    }
    overhead_ns = sum(split.overhead_ns for split in phases.values())
    if overhead_ns >= evidence.least_ns:
        phase = max(phases, key=lambda each: phases[each].overhead_ns)
        detail = f"The largest part is in '{phase}': {duration(phases[phase].overhead_ns)} for each {_unit(evidence)}."
        is_plain = evidence.model is Model.MPI and evidence.summary.cores == evidence.summary.ranks
        title = f"File access or {'MPI' if is_plain else 'the runtime'}'s own work takes time"
        # A recording's ranks may start before its elapsed time does, at the last exit from MPI_Init.
        stake_ns = overhead_ns * min(evidence.whole_ns / evidence.summary.time.total_ns, 1)
        yield Suspect(Cause("overhead", title, [detail], round(stake_ns), phase), Depth.REMAINDER)


def slow_communication(evidence: Evidence, trials: Trials | None, found: list[Cause]) -> Iterator[Suspect]:
    """A recording's network cannot be changed by a replay, so it is named where most of its cost cannot be hidden."""
    if evidence.summary.kind != "recorded":
        return
    if evidence.model is Model.CHARM:
        yield from _slow_scheduler(evidence, trials)
        return
    time = evidence.time
    stake_ns = evidence.whole_ns - trials.ideal_ns if trials else time.network_ns
    if evidence.model is Model.OPENMP:  # whose replay also saves the runtime's time
        stake_ns = min(stake_ns, time.network_ns)
    hidable_ns = min(sum(cause.stake_ns for cause in found if cause.kind == "overlap"), time.compute_ns)
    if stake_ns < max(2 * hidable_ns, _LEAST_UNEXPLAINED_SHARE * evidence.whole_ns, 1):
        return
    phases = evidence.phases
    phase = max(phases, key=lambda each: phases[each].network_ns)
    details = [
        "Its network or its MPI was slow, or its ranks shared cores. "
        f"The largest part is in '{phase}': {duration(phases[phase].network_ns)} for each rank."
    ]
    if trials:
        details.append(
            f"The same computation takes {duration(trials.baseline.elapsed_ns)} on {trials.baseline.platform}, "
            f"and {duration(trials.ideal_ns)} on an ideal network."
        )
    title = "Communication was slow where this was recorded"
    yield Suspect(Cause("communication", title, details, round(stake_ns), phase), Depth.REMAINDER)


def _slow_scheduler(evidence: Evidence, trials: Trials | None) -> Iterator[Suspect]:
    """A Charm++ recording cannot tell a message's way from the scheduler's own work."""
    stake_ns = evidence.whole_ns - trials.ideal_ns if trials else 0
    if trials and stake_ns >= max(_LEAST_UNEXPLAINED_SHARE * evidence.whole_ns, 1):
        detail = (
            "Its start-up, its scheduler, its balancer or its messages were slow. Without their time the same entry "
            f"methods take {duration(trials.ideal_ns)}."
        )
        title = "The runtime was slow where this was recorded"
        yield Suspect(Cause("communication", title, [detail], stake_ns), Depth.REMAINDER)


def unexplained_waiting(evidence: Evidence, trials: Trials | None, found: list[Cause]) -> Iterator[Suspect]:
    """The waiting that neither the network nor a cause already `found` accounts for."""
    time = evidence.time
    # A rank that waits for a shared core loses nothing as long as that core is busy.
    stake_ns = min(time.wait_ns + time.idle_ns, evidence.summary.time.total_ns - evidence.busy_ns)
    if trials:
        stake_ns = min(stake_ns, trials.ideal_ns - evidence.busy_ns)
    stake_ns -= sum(cause.stake_ns for cause in found if cause.kind in _EXPLAIN_WAITING)
    if evidence.model is Model.CHARM:  # the rest is imbalance, even if no balancer removes it all
        stake_ns = min(stake_ns, evidence.whole_ns - max(evidence.core_load_by_rank()))
    if stake_ns < max(_LEAST_UNEXPLAINED_SHARE * evidence.whole_ns, 1):
        return
    unit = _unit(evidence)
    details = ["They depend on one another in a chain, or the imbalance is spread over many phases."]
    if evidence.is_summary:
        details.append("Or the slowest rank changes from step to step, which a summary does not show.")
        if not trials:
            details.append("Or the network delays some more than others, which only a replay can tell.")
    for wait in [wait for wait in evidence.waits if wait["pattern"] != "wait_for_core"][:1]:
        wait_ns = wait["wait_ns"] / evidence.summary.threads
        if evidence.model is not Model.MPI and wait_ns < _LEAST_PART * stake_ns:
            break  # its cores idle, and hardly wait
        details.append(
            f"The longest wait is {wait['pattern']} in '{wait['phase']}': {duration(wait_ns)} for each {unit}."
        )
    details += [
        f"Most waiting goes back to '{phase}'." for phase in list(evidence.waiting_caused_by_phase)[:1]
    ]
    title = f"{unit.capitalize()}s wait for one another" + (", even on an ideal network" if trials else "")
    yield Suspect(Cause("serialisation", title, details, round(stake_ns)), Depth.REMAINDER)


def _unit(evidence: Evidence) -> str:
    return "core" if evidence.summary.threads > 1 else "rank"
