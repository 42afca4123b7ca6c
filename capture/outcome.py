"""Judges how a recorded command ended, from its exit status and its processes' journals."""

import signal
from collections import Counter
from collections.abc import Iterator, Sequence

from ..store.errors import ProgramFailedError, TracewindError
from .archive.journal import WARNINGS, Journal, Rank


def whole_job(program: str, status: int, journals: Sequence[Journal]) -> list[Rank]:
    """The ranks, in order, of the one MPI job that ran to its end. Any other outcome is an error."""
    ranks = sorted((journal.rank for journal in journals if journal.rank), key=lambda rank: rank.number)
    for journal in journals:
        if journal.failure:
            raise TracewindError(journal.failure)
    if status != 0 and not _only_skipped_finalize(status, ranks):
        raise ProgramFailedError(f"'{program}' {_describe_status(status)}, so nothing was kept.")
    if not ranks:
        raise TracewindError(_explain_silence(program, journals))

    if max(Counter(rank.number for rank in ranks).values()) > 1:
        raise TracewindError(
            f"'{program}' ran more than one MPI job. Capture one job at a time. If it was meant to be one, "
            "its launcher belongs to another MPI than the program, and started each rank alone."
        )
    if missing := sorted(set(range(ranks[0].world_size)) - {rank.number for rank in ranks}):
        raise TracewindError(
            f"Nothing was recorded from {_name_ranks(missing)}. Every node must see the output folder."
        )
    if unfinished := [rank.number for rank in ranks if not rank.journal.finished]:
        raise TracewindError(
            f"The recording is incomplete: {_name_ranks(unfinished)} of '{program}' never reached the end of "
            "MPI_Finalize. Every rank must call it before it exits."
        )
    return ranks


def remarks(ranks: Sequence[Rank], requested_clock: str) -> Iterator[str]:
    """What the user should know of a recording: which clock it has and why, and whatever is doubtful."""
    first = ranks[0]
    crowded = first.crowded_ranks > first.crowded_cores
    crowding = (
        f"{first.crowded_ranks} ranks share {first.crowded_cores} core{'s' * (first.crowded_cores > 1)}"
    )
    if requested_clock == "auto":
        yield (
            f"Used the CPU clock, because {crowding}"
            if crowded
            else "Used the wall clock: each rank has a core"
        )
    elif first.clock == "wall" and crowded:
        yield f"Warning: {crowding}, so waiting for a core counts as computation. Try --clock cpu."

    if (hosts := len({rank.journal.host for rank in ranks})) > 1:
        yield f"Warning: times on the {hosts} nodes agree only as well as their system clocks do."
    for code in sorted({code for rank in ranks for code in rank.journal.warnings}):
        yield f"Warning: {WARNINGS[code].message}"


def _only_skipped_finalize(status: int, ranks: Sequence[Rank]) -> bool:
    """Launchers exit with 1 when a rank succeeds without MPI_Finalize, though the program has not failed."""
    return status == 1 and {rank.journal.early_exit_status for rank in ranks} - {None} == {0}


def _describe_status(status: int) -> str:
    names = {number.value: number.name for number in signal.Signals}
    if status < 0:
        return f"was ended by signal {names.get(-status, -status)}"
    # Launchers and shells report a signal as 128 plus its number.
    cause = f" (usually signal {names[status - 128]})" if status - 128 in names else ""
    return f"failed with exit status {status}{cause}"


def _explain_silence(program: str, journals: Sequence[Journal]) -> str:
    if any("fortran" in journal.warnings for journal in journals):
        return (
            f"Nothing was recorded: '{program}' uses MPI's Fortran bindings, which bypass the recorder. "
            "Record it with Score-P, and use 'tracewind convert'."
        )
    return (
        f"Nothing was recorded: no process of '{program}' called MPI_Init through the recorder. "
        "It must be an MPI program that is linked dynamically and uses the C bindings, not Fortran's, "
        "and nothing may reset LD_PRELOAD on the way to it."
    )


def _name_ranks(numbers: Sequence[int]) -> str:
    more = f" and {len(numbers) - 8} more" if len(numbers) > 8 else ""
    return f"rank{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:8]))}{more}"
