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
                    count(DISTINCT location) FILTER (activity = 'io') AS writers,
                    sum(wall_ns) FILTER (activity = 'communication' AND is_poll)::BIGINT AS polling_ns
             FROM path_times JOIN (
               SELECT path, regexp_matches(name, '^MPI_(Test|Im?probe|Win_(test|sync)|Request_get_status)') AS is_poll
               FROM paths
             ) USING (path)"""
    times = {name: value or 0 for name, value in fetch(session, sql).to_pylist()[0].items()}
    yield Problem(
        "recorded_io",
        "warning" if times["io_ns"] > _NOTABLE_SHARE * times["work_ns"] else "info",
        times["writers"],
        f"MPI-IO keeps its recorded wall time, {format_duration(times['io_ns'])} over all ranks. "
        "That includes any waiting for other ranks inside it, which a replay cannot shorten.",
    )
    yield Problem(
        "failed_poll",
        "warning" if times["polling_ns"] > _NOTABLE_POLLING_SHARE * times["work_ns"] else "info",
        summary.oddities["failed_poll"],
        f"Polling took {format_duration(times['polling_ns'])} over all ranks, and a failed poll takes "
        "no time in a replay. Nor does work between two that is too short to tell from the loop; a longer gap "
        "counts as computation, even if the program only slept there.",
    )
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
