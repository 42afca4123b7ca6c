"""Finds what a conversion could not know, or had to repair or assume."""

from collections import Counter
from collections.abc import Iterator

from ..store.problems import Problem, Severity
from ..store.session import Session, fetch
from ..store.units import counted, format_duration
from .mpi_calls import needs_records
from .reading import Summary

_RECORD_AGAIN = "Record the whole run with `tracewind capture`."

_ODDITIES: dict[str, tuple[Severity, str]] = {
    "recording_off": (
        "error",
        f"Recording was switched off for a time, so calls are missing. {_RECORD_AGAIN}",
    ),
    "declared_incomplete": (
        "error",
        "The archive says that some of the program's communication was not recorded.",
    ),
    "unknown_peer": ("error", "Some records name a communicator or a rank that cannot be resolved."),
    "unstarted_request": ("error", f"Some requests complete, but their start is missing. {_RECORD_AGAIN}"),
    "uncompleted_collective": ("error", f"Some nonblocking collectives never complete. {_RECORD_AGAIN}"),
    "uncompleted_receive": ("warning", "Some receives were posted but never completed, and are left out."),
    "unclosed_region": ("warning", "Some regions were never left. They end where their parent does."),
    "unmatched_leave": ("warning", "Some regions were left but never entered, and are left out."),
    "no_requests": (
        "warning",
        "Requests were not recorded, so sends never block and receives are posted where they complete. "
        "Add xnonblock to SCOREP_MPI_ENABLE_GROUPS.",
    ),
}
# These tell nothing that the records around them do not.
_REDUNDANT_RECORDS = {"MpiCollectiveBegin", "MpiRequestTest", "CommCreate", "CommDestroy"}
_REDUNDANT_RECORDS |= {"ProgramBegin", "ProgramEnd", "BufferFlush"}
_NOTABLE_SLEEP_SHARE = 0.01


def find_problems(session: Session, summary: Summary) -> list[Problem]:
    found = [
        *(
            Problem(code, level, summary.oddities.get(code, 0), text)
            for code, (level, text) in _ODDITIES.items()
        ),
        *_unmodelled(summary),
        *_unmatched_messages(session),
        *_doubtful_collectives(session),
        *_doubtful_times(session, summary),
    ]
    return [problem for problem in found if problem.count]


def _unmodelled(summary: Summary) -> Iterator[Problem]:
    bare_calls: Counter[str] = Counter()
    for path in summary.paths:
        if path["kind"] == "mpi" and needs_records(path["name"]):
            bare_calls[path["name"]] += path["calls"] - path["calls_with_records"]
    yield Problem(
        "unmodelled_call",
        "error",
        bare_calls.total(),
        f"What these calls communicate is not known: {', '.join(sorted(+bare_calls))}.",
    )
    skipped = {
        name: count for name, count in summary.skipped_records.items() if name not in _REDUNDANT_RECORDS
    }
    yield Problem(
        "unmodelled_record",
        "info",
        sum(skipped.values()),
        f"Records of these types are not used: {', '.join(sorted(skipped))}.",
    )


def _unmatched_messages(session: Session) -> Iterator[Problem]:
    sql = """SELECT message IS NULL AS is_receive, count(*) AS count, min([sender, receiver]) AS example
             FROM matched WHERE message IS NULL OR recv_span IS NULL GROUP BY ALL ORDER BY ALL"""
    for row in fetch(session, sql).to_pylist():
        half, other = ("receive", "send") if row["is_receive"] else ("send", "receive")
        sender, receiver = row["example"]
        yield Problem(
            f"unmatched_{half}",
            "error",
            row["count"],
            f"The trace has no {other} for {counted(row['count'], half)}, such as one from rank {sender} "
            f"to rank {receiver}.",
        )


def _doubtful_collectives(session: Session) -> Iterator[Problem]:
    yield Problem(
        "unmatched_collective",
        "error",
        _count(
            session,
            """SELECT instance FROM instances GROUP BY instance
               HAVING count(*) != max(comm_size) OR min(op) != max(op) OR min(root) != max(root)""",
        ),
        f"Some collectives lack a member, or their members disagree on what they are. {_RECORD_AGAIN}",
    )
    yield Problem(
        "ambiguous_size",
        "info",
        _count(
            session,
            """SELECT DISTINCT instance FROM instances
               WHERE op IN ('allreduce', 'allgather', 'alltoall', 'reduce_scatter_block') AND bytes < 0
                 AND sent_total > 0 AND is_plausible(sent_total, comm_size)
                 AND is_plausible(sent_total, comm_size - 1)""",
        ),
        "Score-P does not say whether a collective was in place. Where both readings fit, it is taken not to "
        "be; if it was, its blocks on P ranks are P/(P-1) times as large.",
    )
    yield Problem(
        "estimated_sizes",
        "warning",
        _count(session, "SELECT DISTINCT instance FROM instances WHERE op LIKE 'alltoall_' AND bytes < 0"),
        "Score-P keeps only each rank's totals for MPI_Alltoallv and MPI_Alltoallw, so the sizes between "
        "pairs are estimated to fit them. The built-in recorder keeps the true ones.",
    )


def _doubtful_times(session: Session, summary: Summary) -> Iterator[Problem]:
    yield Problem(
        "clock_violation",
        "info",
        _count(session, "FROM matched WHERE recv_ns < send_ns"),
        "Some receives are stamped before their sends. Messages are matched by order, so replays are right.",
    )
    yield Problem(
        "buffer_flush",
        "warning",
        summary.skipped_records.get("BufferFlush", 0),
        "The recording stalled to write its buffer, and the stalls are in its times. "
        "Raise SCOREP_TOTAL_MEMORY.",
    )
    if summary.clock != "cpu":
        return
    yield Problem(
        "cpu_clock",
        "info",
        1,
        "Computation was timed by the CPU clock. The recording's own waits and elapsed time say nothing "
        "about a machine with a core for each rank: replay it.",
    )
    sql = """SELECT sum(asleep_ns)::BIGINT AS asleep_ns, sum(work_ns)::BIGINT AS work_ns,
                    count(DISTINCT location) FILTER (asleep_ns > 0) AS sleepers
             FROM path_times WHERE activity = 'compute'"""
    [times] = fetch(session, sql).to_pylist()
    if times["sleepers"] and times["asleep_ns"] > _NOTABLE_SLEEP_SHARE * times["work_ns"]:
        yield Problem(
            "time_asleep",
            "warning",
            times["sleepers"],
            f"The ranks spent {format_duration(times['asleep_ns'])} asleep or in I/O, beside "
            f"{format_duration(times['work_ns'])} computing. The CPU clock misses that time, and so do "
            "replays. To keep it, capture with --clock wall and a core for each rank.",
        )


def _count(session: Session, rows: str) -> int:
    return int(fetch(session, f"SELECT count(*) FROM ({rows})")[0][0].as_py())
