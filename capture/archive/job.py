"""All the ranks of one recorded MPI job."""

from collections.abc import Sequence
from dataclasses import dataclass

from .journal import Clock, Rank, TimeWindow


@dataclass(frozen=True)
class Job:
    """`ranks` are in order. A truncated job did not end well, so its records may stop anywhere."""

    ranks: Sequence[Rank]
    clock: Clock
    truncated: bool

    @property
    def unrecorded(self) -> list[str]:
        """The calls whose traffic is not in the trace."""
        return sorted({name for rank in self.ranks for name in rank.journal.unrecorded})

    @property
    def window(self) -> str | None:
        """The part of the run that was recorded, in words; None for all of it."""
        windows = (rank.journal.time_window for rank in self.ranks)
        return next((_describe(window) for window in windows if window), None)


def _describe(window: TimeWindow) -> str:
    if window.start_ns is None:
        return "from tracewind_record_start to tracewind_record_stop or MPI_Finalize"
    if window.follows_calls:
        return "from MPI_Init to tracewind_record_stop"
    if window.end_ns is None:
        return f"from {window.start_ns / 1e9:g} s after MPI_Init to the end"
    return f"from {window.start_ns / 1e9:g} s to {window.end_ns / 1e9:g} s after MPI_Init"
