"""Brings the ranks' clocks into line with that of rank 0, from the offsets measured at the start and end."""

from .job import Job
from .journal import Rank


def offset_ns(job: Job, rank: Rank, time_ns: int) -> int:
    """What to add to `time_ns` on the clock of `rank`."""
    measured = job.ranks[rank.journal.clock_leader].journal.clock_offsets
    if not measured:
        return 0
    first, last = measured[0], measured[-1]
    drift_ns = last.offset_ns - first.offset_ns
    if abs(drift_ns) <= first.error_ns + last.error_ns:  # the measurements' own noise, for all one can tell
        return min(measured, key=lambda offset: offset.error_ns).offset_ns
    return first.offset_ns + drift_ns * (time_ns - first.time_ns) // (last.time_ns - first.time_ns)
