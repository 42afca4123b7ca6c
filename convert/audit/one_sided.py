"""One-sided programs that wait by reading remote memory again and again."""

from collections.abc import Iterator

from ...store.problems import Problem
from ...store.session import Session, count_rows

_FEWEST_REPEATS = 10
_FOLDED = "FROM accesses WHERE span IN (SELECT span FROM retries)"
_REPEATED = """
    SELECT 1 FROM accesses WHERE span NOT IN (SELECT span FROM retries)
    WINDOW thread AS (PARTITION BY done_location ORDER BY "order")
    QUALIFY returned_bytes BETWEEN 1 AND 16
      AND (op, "window", target, coalesce("offset", -1))
        = lag((op, "window", target, coalesce("offset", -1))) OVER thread
      AND (may_be_try OR try_start_ns - lag(try_end_ns) OVER thread < 5000)"""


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
        f"{repeated:,} small one-sided reads repeat the one before, and the trace does not show that they only "
        "waited. A replay repeats them all. If they are a spin loop, that overstates the time on a slower network.",
    )
