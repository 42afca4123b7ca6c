"""Suspects in the program: imbalance, exchanges that block, file access, and ranks that take turns."""

import math
from collections.abc import Iterator

from ...store.units import counted
from .evidence import Evidence
from .result import Cause
from .suspect import Depth, Remedy, Suspect
from .trials import Trials
from .wording import duration, ranks_named, size

_MOST_IMBALANCES = 3
_MOST_EXCHANGES = 2
_LEAST_UNEXPLAINED_SHARE = 0.05


def imbalances(evidence: Evidence) -> Iterator[Suspect]:
    """Totals show an imbalance that stays on its ranks, and delay costs one that moves."""
    excess_ns, caused_ns = evidence.excess_by_phase(), evidence.waiting_caused_by_phase
    stakes_ns = {phase: max(each, caused_ns.get(phase, 0)) for phase, each in excess_ns.items()}
    for phase in sorted(stakes_ns, key=stakes_ns.__getitem__, reverse=True)[:_MOST_IMBALANCES]:
        if stakes_ns[phase] < evidence.least_ns:
            return
        computed_ns = evidence.computation_by_rank(phase)
        mean_ns, most_ns = sum(computed_ns) / len(computed_ns), max(computed_ns)
        if excess_ns[phase] >= stakes_ns[phase] / 2:
            ranks = [rank for rank, each in enumerate(computed_ns) if each >= (mean_ns + most_ns) / 2]
            verb = "compute up to" if len(ranks) > 1 else "computes"
            detail = f"{ranks_named(ranks)} {verb} {duration(most_ns)} in it, against a mean of {duration(mean_ns)}."
        else:
            ranks = []
            detail = (
                f"The slowest rank changes from step to step: the longest total is {duration(most_ns)}, "
                f"against a mean of {duration(mean_ns)}."
            )
        cause = Cause(
            "imbalance", f"'{phase}' is imbalanced", [detail], round(stakes_ns[phase]), phase, ranks
        )
        yield Suspect(cause, Depth.ROOT, ((Remedy("With it balanced", {f"balance.{phase}": "true"}),),))


def exposed_exchanges(evidence: Evidence, trials: Trials | None) -> Iterator[Suspect]:
    phases = evidence.summary.phases
    is_recording = evidence.summary.kind == "recorded"
    needs_progress = trials and trials.prediction.platform.messaging.progress == "in_mpi"
    for phase in sorted(phases, key=lambda each: -phases[each].network_ns)[:_MOST_EXCHANGES]:
        stake_ns = min(phases[phase].network_ns, evidence.time.compute_ns)
        if stake_ns < evidence.least_ns:
            return
        detail = f"A rank is blocked for {duration(phases[phase].network_ns)} while its data moves"
        if started := evidence.exchanges.get(phase):
            each = counted(math.ceil(started["count"] / evidence.summary.ranks), started["what"])
            detail += f": {each} of {size(started['mean_bytes'])} on average"
        settings = {f"overlap.{phase}": "true"} | ({"progress": "async"} if needs_progress else {})
        yield Suspect(
            Cause(
                "overlap", f"The exchange in '{phase}' is not hidden", [f"{detail}."], round(stake_ns), phase
            ),
            Depth.DISGUISE,
            ((Remedy("Hidden behind the computation that follows", settings, is_upper_bound=True),),),
            most_ns=evidence.whole_ns - trials.ideal_ns if trials else math.inf,
            is_measured=is_recording,
        )


def overheads(evidence: Evidence) -> Iterator[Suspect]:
    phases = evidence.summary.phases
    if evidence.time.overhead_ns >= evidence.least_ns:
        phase = max(phases, key=lambda each: phases[each].overhead_ns)
        detail = f"The largest part is in '{phase}': {duration(phases[phase].overhead_ns)} for each rank."
        title = "File access or MPI's own work takes time"
        yield Suspect(
            Cause("overhead", title, [detail], round(evidence.time.overhead_ns), phase), Depth.REMAINDER
        )


def unexplained_waiting(evidence: Evidence, trials: Trials | None, found: list[Cause]) -> Iterator[Suspect]:
    """The waiting that neither the network nor a cause already `found` accounts for."""
    time = evidence.time
    stake_ns = time.wait_ns + time.idle_ns
    if trials:
        stake_ns = min(stake_ns, trials.ideal_ns - time.compute_ns)
    stake_ns -= sum(cause.stake_ns for cause in found if cause.kind in ("imbalance", "eager_limit"))
    if stake_ns < max(_LEAST_UNEXPLAINED_SHARE * evidence.whole_ns, 1):
        return
    details = ["They depend on one another in a chain, or the imbalance is spread over many phases."]
    for wait in evidence.waits[:1]:
        details.append(
            f"The longest wait is {wait['pattern']} in '{wait['phase']}': {duration(wait['wait_ns'])} for each rank."
        )
    details += [
        f"Most waiting goes back to '{phase}'." for phase in list(evidence.waiting_caused_by_phase)[:1]
    ]
    title = "Ranks wait for one another" + (", even on an ideal network" if trials else "")
    yield Suspect(Cause("serialisation", title, details, round(stake_ns)), Depth.REMAINDER)
