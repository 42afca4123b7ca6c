"""One-sided programs whose order a replay may not keep."""

from collections.abc import Iterator

from ...store.problems import Problem
from ...store.session import Session, count_rows

_FEWEST_RETRIES = 10
_RETRIES = """
    SELECT 1 FROM rma WHERE op IN ('put', 'get', 'atomic')
    WINDOW calls AS (PARTITION BY origin ORDER BY start_ns)
    QUALIFY returned_bytes BETWEEN 1 AND 16
      AND (op, "window", target, coalesce("offset", -1))
        = lag((op, "window", target, coalesce("offset", -1))) OVER calls
      AND (op = 'get' OR start_ns - lag(end_ns) OVER calls < 5000)"""
_EXCLUSIVE_BESIDE_LOCK_ALL = """
    FROM rma WHERE op = 'exclusive_lock' AND ("window", target) IN (
      SELECT ("window", target) FROM rma JOIN (SELECT span AS done_span, path AS done_path FROM spans) USING (done_span)
      WHERE op IN ('put', 'get', 'atomic') AND epoch_span IS NULL
        AND done_path NOT IN (SELECT path FROM paths WHERE name = 'MPI_Win_fence'))"""


def audit_one_sided(session: Session) -> Iterator[Problem]:
    if not count_rows(session, "FROM rma_records"):
        return
    retries = count_rows(session, _RETRIES)
    yield Problem(
        "remote_spin",
        "warning",
        retries if retries >= _FEWEST_RETRIES else 0,
        f"{retries:,} small one-sided reads repeat the one before, as in a spin loop. A replay repeats them all, "
        "which overstates the time on a slower network, and ties only atomics to the writes that they wait for.",
    )
    yield Problem(
        "unordered_lock_all",
        "warning",
        count_rows(session, _EXCLUSIVE_BESIDE_LOCK_ALL),
        "A window is used both under exclusive locks and under MPI_Win_lock_all. A replay does not make the "
        "one wait for the other.",
    )
