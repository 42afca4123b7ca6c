"""All the ranks of one recorded job. A program without MPI is a job of one rank."""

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
    def has_mpi(self) -> bool:
        return self.ranks[0].journal.has_mpi

    @property
    def has_openmp(self) -> bool:
        """Teams of one thread without tasks are only computation, so an MPI job is written without them."""
        uses = (rank.journal.openmp for rank in self.ranks)
        return not self.has_mpi or any(use.workers or use.task_makers for use in uses)

    @property
    def unrecorded(self) -> list[str]:
        """The calls whose traffic is not in the trace."""
        return sorted({name for rank in self.ranks for name in rank.journal.unrecorded})

    @property
    def window(self) -> str | None:
        """The part of the run that was recorded, in words; None for all of it."""
        windows = (rank.journal.time_window for rank in self.ranks)
        ends = ("MPI_Init", "MPI_Finalize") if self.has_mpi else ("the program's start", "its end")
        return next((_describe(window, *ends) for window in windows if window), None)


def _describe(window: TimeWindow, start: str, end: str) -> str:
    if window.start_ns is None:
        return f"from tracewind_record_start to tracewind_record_stop or {end}"
    if window.follows_calls:
        return f"from {start} to tracewind_record_stop"
    if window.end_ns is None:
        return f"from {window.start_ns / 1e9:g} s after {start} to the end"
    return f"from {window.start_ns / 1e9:g} s to {window.end_ns / 1e9:g} s after {start}"
