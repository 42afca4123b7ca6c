"""The one rule for ranking replays that used a precision: a difference within their errors is no difference."""

from typing import NamedTuple

from ..store.run import Run

HOW_TO_SETTLE = "To settle it, replay with a smaller precision, or with --set precision=exact."


class Estimate(NamedTuple):
    """An elapsed time, and the share by which it may be off. That is 0 for exact rates, and for a recording."""

    elapsed_ns: float
    precision: float = 0.0

    @classmethod
    def of(cls, run: Run) -> "Estimate":
        return cls(run.manifest.elapsed_ns, run.manifest.precision)

    @property
    def error_ns(self) -> float:
        return self.elapsed_ns * self.precision


def within_error(first: Estimate, second: Estimate) -> bool:
    """Whether their errors could explain the difference. Two exact times never are: equal ones are a true tie."""
    error_ns = first.error_ns + second.error_ns
    return error_ns > 0 and abs(first.elapsed_ns - second.elapsed_ns) <= error_ns
