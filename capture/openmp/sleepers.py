"""Gives the wall clock back to threads that outnumber the cores, but mostly sleep."""

from dataclasses import replace

from ...store.problems import Problem
from ..archive.job import Job

_NOTABLE_QUEUED_SHARE = 0.1


def with_truer_clock(job: Job) -> tuple[Job, list[Problem]]:
    """The CPU clock loses sleep, and the wall clock adds the time queued for a core. A recording holds both."""
    if job.clock.name != "cpu" or not (job.has_openmp and job.clock.counts_teams):
        return job, []
    totals = zip(*(rank.journal.openmp.computation for rank in job.ranks), strict=True)
    on_core_ns, queued_ns, asleep_ns = map(sum, totals)
    if asleep_ns <= on_core_ns + queued_ns:
        return job, []
    queued_share = queued_ns / (on_core_ns + queued_ns + asleep_ns)
    message = f"{queued_share:.0%} of the computation is waiting for a core. Capture with fewer threads."
    problems = (
        [Problem("crowded_threads", "warning", 1, message)] if queued_share > _NOTABLE_QUEUED_SHARE else []
    )
    return replace(job, clock=job.clock._replace(name="wall")), problems
