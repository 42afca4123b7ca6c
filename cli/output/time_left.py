"""How long a piece of work will still take."""

import time
from collections.abc import Callable

_LEAST_WATCHED_S = 2
_LEAST_PERIOD_S = 10


class Pace:
    """Counts from the first report, since what comes before it, such as planning, says nothing of the rest."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self._first: tuple[float, float] | None = None

    def time_left(self, share: float) -> str:
        """Empty while it is too early to tell."""
        now_s = self.clock()
        first_s, first_share = self._first = self._first or (now_s, share)
        if now_s - first_s < _LEAST_WATCHED_S or not first_share < share < 1:
            return ""
        left_s = (now_s - first_s) * (1 - share) / (share - first_share)
        unit, unit_s = ("h", 3600) if left_s > 7200 else ("min", 60) if left_s > 120 else ("s", 1)
        return f"about {max(round(left_s / unit_s), 1):,} {unit} left"


class LoggedProgress:
    """For a log file: no line for quick work, and ever fewer the longer it takes."""

    def __init__(self, pace: Pace, say: Callable[[str], None]) -> None:
        self._pace, self._say = pace, say
        self._started_s = self._last_s = pace.clock()

    def __call__(self, share: float) -> None:
        left, now_s = self._pace.time_left(share), self._pace.clock()
        if now_s - self._last_s >= max(_LEAST_PERIOD_S, (now_s - self._started_s) / 10):
            self._last_s = now_s
            self._say(f"  {share:.0%}{left and f', {left}'}")
