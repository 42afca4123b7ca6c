"""A fresh case's captures, and their replays."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from ...replay import Prediction, SiteSums
from ...store.run import Run
from .holding import Holder


class Series:
    """`elapsed_ns` holds each capture's replayed time, with its own computation."""

    def __init__(self) -> None:
        self.predictions: list[Prediction] = []
        self.sums: list[SiteSums] = []
        self.elapsed_ns: list[int] = []
        self._elapsed_by_plan_ns: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self.predictions)

    @property
    def recordings(self) -> list[Run]:
        return [prediction.source for prediction in self.predictions]

    def add(self, prediction: Prediction) -> None:
        self.predictions.append(prediction)
        self.sums.append(prediction.stretches().sums)
        self.elapsed_ns.append(_elapsed_ns(prediction))

    def held(self, capture: int, holder: Holder, *, by_own_times: bool = False) -> Prediction:
        prediction, held_ns = (
            self.predictions[capture],
            holder.held_ns(self.sums[capture], by_own_times=by_own_times),
        )
        return prediction.holding(prediction.stretches().evened_out(held_ns))

    def held_elapsed_ns(self, holder: Holder, *, by_own_times: bool = False) -> list[int]:
        """The captures of most programs then have one plan, which is replayed once."""
        times_ns = []
        for capture in range(len(self)):
            held = self.held(capture, holder, by_own_times=by_own_times)
            if (plan := held.plan().digest()) not in self._elapsed_by_plan_ns:
                self._elapsed_by_plan_ns[plan] = _elapsed_ns(held)
            times_ns.append(self._elapsed_by_plan_ns[plan])
        return times_ns


def middle_of(times_ns: Sequence[int]) -> int:
    """The index of the median."""
    return sorted(range(len(times_ns)), key=times_ns.__getitem__)[len(times_ns) // 2]


def _elapsed_ns(prediction: Prediction) -> int:
    with tempfile.TemporaryDirectory(prefix="tracewind-") as scratch:
        return prediction.elapsed_ns(Path(scratch), lambda share: None)
