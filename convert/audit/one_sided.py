"""One-sided programs that wait by reading a window again and again."""

from collections.abc import Iterator

from ...store.problems import Problem
from ...store.session import Session, count_rows
from ...store.units import counted

_FEWEST_REPEATS = 10
_FOLDED = "FROM accesses WHERE span IN (SELECT span FROM retries)"
# A burst is a run of small reads without a pause. A loop that watches several addresses returns to each in it.
_REPEATED = """
    WITH reads AS (
      SELECT span, done_location, "order", may_be_try, "offset",
        (op, "window", target, coalesce("offset", -1)) AS address,
        address = lag(address) OVER thread AS follows_itself,
        returned_bytes BETWEEN 1 AND 16 AS is_small,
        coalesce(try_start_ns - lag(try_end_ns) OVER thread < 5000, false) AS is_prompt
      FROM accesses WHERE span NOT IN (SELECT span FROM retries)
      WINDOW thread AS (PARTITION BY done_location ORDER BY "order")
    ),
    bursts AS (
      SELECT *, count(*) FILTER (NOT (is_small AND is_prompt))
        OVER (PARTITION BY done_location ORDER BY "order") AS burst
      FROM reads
    )
    SELECT 1 FROM bursts WHERE is_small
    QUALIFY (follows_itself AND (may_be_try OR is_prompt))
      OR ("offset" IS NOT NULL
        AND row_number() OVER (PARTITION BY done_location, burst, address ORDER BY "order") > 1)"""

_FLAGS = "SELECT target, start_ns FROM accesses WHERE bytes BETWEEN 1 AND 8 AND origin != target"
# A call may last for as long afterwards as its rank was off its core, since the loop's last look is no call.
_FLAGS_DURING = f"""
    WITH flags AS ({_FLAGS}),
    calls AS (
      SELECT *, name LIKE 'MPI_Test%' OR name IN ('MPI_Iprobe', 'MPI_Improbe') AS is_poll
      FROM spans JOIN paths USING (path) JOIN (SELECT location, rank FROM locations) USING (location)
      WHERE kind = 'mpi' AND rank IN (SELECT target FROM flags)
    ),
    stretches AS (
      SELECT rank, {{since}} AS since_ns,
        coalesce(lead(start_ns - cpu_start_ns) OVER thread + cpu_end_ns, end_ns) AS until_ns
      FROM calls WINDOW thread AS (PARTITION BY location ORDER BY span) QUALIFY {{calls}}
    )
    SELECT 1 FROM flags ASOF JOIN stretches ON target = rank AND start_ns >= since_ns WHERE start_ns <= until_ns"""
# Polls that no success ends, and flushes that follow themselves.
_FLAGS_TO_IDLE_RANKS = _FLAGS_DURING.format(
    since="if(is_poll, start_ns, lag(end_ns) OVER thread)",
    calls="""(is_poll AND NOT lag(is_poll) OVER thread AND NOT lead(is_poll) OVER thread)
        OR (name LIKE 'MPI_Win_flush%' AND path = lag(path) OVER thread)""",
)
_FLAGS_AFTER_SPINS = _FLAGS_DURING.format(
    since="end_ns", calls="name = 'MPI_Win_sync' AND cpu_end_ns - cpu_start_ns >= 100_000"
)


def audit_one_sided(session: Session) -> Iterator[Problem]:
    folded, repeated = count_rows(session, _FOLDED), count_rows(session, _REPEATED)
    yield Problem(
        "folded_spin",
        "info",
        folded,
        f"{folded:,} small one-sided reads were repeated at once, until another rank wrote to their address. "
        "In a replay they take no time, and each loop's last read waits for that write.",
    )
    yield Problem(
        "remote_spin",
        "warning",
        repeated if repeated >= _FEWEST_REPEATS else 0,
        f"{repeated:,} small one-sided reads repeat one just before, and the trace does not show that they only "
        "waited. A replay repeats them all. If they are a spin loop, its time is wrong: too long on a slower "
        "network, and too short where the write that ended it comes later.",
    )
    if count_rows(session, _FLAGS):
        yield from _local_spins(session)


def _local_spins(session: Session) -> Iterator[Problem]:
    unseen, late = count_rows(session, _FLAGS_TO_IDLE_RANKS), count_rows(session, _FLAGS_AFTER_SPINS)
    yield Problem(
        "local_spin",
        "warning",
        unseen,
        f"A rank was polling or flushing in vain during {counted(unseen, 'small one-sided write')} to it. If it "
        "was watching its own window, a replay misses that wait and understates the time. "
        "A loop that calls only MPI_Win_sync is replayed.",
    )
    yield Problem(
        "preempted_spin",
        "warning",
        late,
        f"{counted(late, 'small one-sided write')} came just after a loop of MPI_Win_sync, when the target may "
        "have been off its core. The trace does not show which write ended the loop, so a replay may miss the "
        "wait. Capture with a core for each rank.",
    )
