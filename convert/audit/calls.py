"""MPI calls of which the trace tells too little."""

from collections import Counter
from collections.abc import Iterator

from ...store.problems import Problem
from ..mpi_calls import ALWAYS_COMMUNICATES, FAMILIES, MAY_WAIT
from ..reading import Summary
from .archive import RECORD_AGAIN


def audit_calls(summary: Summary) -> Iterator[Problem]:
    calls: Counter[str] = Counter()
    recorded: Counter[str] = Counter()
    for path in summary.paths:
        if path["kind"] == "mpi":
            calls[path["name"]] += path["calls"]
            recorded[path["name"]] += path["calls_with_records"]
    # Our recorder declares what it leaves out, so its bare calls had nothing to say.
    if not summary.is_ours:
        yield from _bare_calls(calls, recorded, summary.ranks)
    yield _overlapping_calls(summary)
    yield Problem(
        "whole_partitions",
        "warning",
        calls["MPI_Psend_init"] if summary.is_ours else 0,
        "A partitioned transfer is replayed as one message, sent when its last partition is ready and awaited "
        "where its request completes. Overlap from early partitions, and waits in MPI_Parrived, are lost.",
    )
    waiting = Counter({name: count for name, count in calls.items() if MAY_WAIT.fullmatch(name)})
    yield Problem(
        "unmodelled_wait",
        "warning",
        waiting.total(),
        f"These calls may wait for other processes, but count as computation: {', '.join(sorted(waiting))}.",
    )


def _bare_calls(calls: Counter[str], recorded: Counter[str], ranks: int) -> Iterator[Problem]:
    untraced = [family for family in FAMILIES if not any(family.fullmatch(name) for name in +recorded)]
    # A lone rank may well have no peer but MPI_PROC_NULL.
    suspects = [ALWAYS_COMMUNICATES, *(untraced if ranks > 1 else ())]
    bare = Counter(
        {
            name: count
            for name, count in (calls - recorded).items()
            if any(each.fullmatch(name) for each in suspects)
        }
    )
    yield Problem(
        "unmodelled_call",
        "error",
        bare.total(),
        f"The trace does not say what these calls communicate: {', '.join(sorted(bare))}. {RECORD_AGAIN}",
    )
    yield Problem(
        "persistent_send_mode",
        "info",
        calls["MPI_Ssend_init"] + calls["MPI_Bsend_init"],
        "Score-P does not say which persistent sends are synchronous or buffered. All are taken as standard.",
    )


def _overlapping_calls(summary: Summary) -> Problem:
    def communicates(path: dict[str, object]) -> bool:
        return path["kind"] == "mpi" and bool(path["calls_with_records"])

    # MPI_Startall may hold both messages and a region for each persistent collective.
    outer = {
        number
        for number, path in enumerate(summary.paths)
        if communicates(path) and not (summary.is_ours and path["name"] in ("MPI_Start", "MPI_Startall"))
    }
    nested = [path for path in summary.paths if communicates(path) and path["parent"] in outer]
    return Problem(
        "overlapping_calls",
        "error",
        sum(path["calls"] for path in nested),
        "MPI calls overlap on one location, as when threads are recorded without thread support. "
        f"Give Score-P --thread=omp or --thread=pthread. Or: {RECORD_AGAIN}",
    )
