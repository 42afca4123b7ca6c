"""Recorded times that are not what they seem."""

from collections.abc import Iterator

from ...store.problems import Problem
from ...store.session import Session, fetch
from ...store.units import counted, format_duration
from ..reading import Summary

_NOTABLE_SHARE = 0.01
_NOTABLE_POLLING_SHARE = 0.1


def audit_times(session: Session, summary: Summary) -> Iterator[Problem]:
    yield _clock_violations(session)
    # Our recorder writes only inside MPI calls, whose times a replay replaces.
    yield Problem(
        "buffer_flush",
        "warning",
        0 if summary.is_ours else summary.skipped_records.get("BufferFlush", 0),
        "The recording stalled to write its buffer, and the stalls are in its times. Raise SCOREP_TOTAL_MEMORY.",
    )
    sql = """SELECT sum(work_ns) FILTER (activity = 'compute')::BIGINT AS work_ns,
                    sum(asleep_ns) FILTER (activity = 'compute')::BIGINT AS asleep_ns,
                    count(DISTINCT location) FILTER (activity = 'compute' AND asleep_ns > 0) AS sleepers,
                    sum(wall_ns) FILTER (activity = 'io')::BIGINT AS io_ns,
                    count(DISTINCT location) FILTER (activity = 'io') AS writers
             FROM path_times"""
    times = {name: value or 0 for name, value in fetch(session, sql).to_pylist()[0].items()}
    yield Problem(
        "recorded_io",
        "warning" if times["io_ns"] > _NOTABLE_SHARE * times["work_ns"] else "info",
        times["writers"],
        f"MPI-IO keeps its recorded wall time, {format_duration(times['io_ns'])} over all ranks. "
        "That includes any waiting for other ranks inside it, which a replay cannot shorten.",
    )
    yield _failed_polls(summary.failed_polls, times["work_ns"])
    if summary.clock == "cpu":
        yield from _cpu_clock(times)


def _clock_violations(session: Session) -> Problem:
    sql = (
        "SELECT count(*) AS count, max(send_ns - recv_ns) AS most_ns FROM mismatches WHERE recv_ns < send_ns"
    )
    [early] = fetch(session, sql).to_pylist()
    return Problem(
        "clock_violation",
        "info",
        early["count"],
        f"The clocks disagree: {counted(early['count'], 'receive')} ended before the send began, by up to "
        f"{format_duration(early['most_ns'] or 0)}. In `messages` they are moved to their sends.",
    )


def _failed_polls(polls: dict[str, int], work_ns: int) -> Problem:
    folded_ns, brief_work_ns = polls["folded_ns"], polls["brief_work_ns"]
    sentences = [
        f"Failed polls took {format_duration(polls['wall_ns'])} over all ranks, and take no time in a replay."
    ]
    if folded_ns:
        sentences.append(
            f"Up to {format_duration(folded_ns)} of that may have been work between them, "
            "in pieces too short to tell from the loop."
        )
    sentences.append("Longer gaps count as computation, even if the program only slept there.")
    if brief_work_ns:
        sentences.append(
            f"Of those, {format_duration(brief_work_ns)} came in pieces so short that they may have been "
            "a slow way to wait."
        )
    is_notable = folded_ns + brief_work_ns > _NOTABLE_POLLING_SHARE * work_ns
    return Problem("failed_poll", "warning" if is_notable else "info", polls["count"], " ".join(sentences))


def _cpu_clock(times: dict[str, int]) -> Iterator[Problem]:
    yield Problem(
        "cpu_clock",
        "info",
        1,
        "Computation was timed by the CPU clock. The recording's own waits and elapsed time say nothing "
        "about a machine with a core for each rank: replay it.",
    )
    if times["asleep_ns"] > _NOTABLE_SHARE * times["work_ns"]:
        yield Problem(
            "time_asleep",
            "warning",
            times["sleepers"],
            f"The ranks spent {format_duration(times['asleep_ns'])} asleep, in I/O or waiting for their own "
            f"threads, beside {format_duration(times['work_ns'])} computing. The CPU clock misses that time, "
            "and so do replays. To keep it, capture with --clock wall and a core for each rank and thread.",
        )
