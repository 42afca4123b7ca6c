"""A fresh case's captures, and their replays."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from ...replay import Prediction, SiteSums
from ...replay.timeline import Array
from ...store.run import Run
from .holding import Holder


class Series:
    """`elapsed_ns` holds each capture's replayed time, with its own computation."""

    def __init__(self) -> None:
        self.predictions: list[Prediction] = []
        self.sums: list[SiteSums] = []
        self.elapsed_ns: list[int] = []
        self._plan_digests: dict[tuple[int, bytes], str] = {}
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

    def held(self, capture: int, holder: Holder) -> Prediction:
        return self._holding(capture, holder.held_ns(self.sums[capture]))

    def held_elapsed_ns(self, holder: Holder, *, by_own_times: bool = False) -> list[int]:
        tables = (holder.held_ns(sums, by_own_times=by_own_times) for sums in self.sums)
        return [self._held_elapsed_ns(capture, held_ns) for capture, held_ns in enumerate(tables)]

    def _holding(self, capture: int, held_ns: Array) -> Prediction:
        prediction = self.predictions[capture]
        return prediction.holding(prediction.stretches().evened_out(held_ns))

    def _held_elapsed_ns(self, capture: int, held_ns: Array) -> int:
        """Most programs hold the same in every round, and their captures then have one plan, replayed once."""
        key = capture, held_ns.tobytes()
        if key not in self._plan_digests:
            held = self._holding(capture, held_ns)
            self._plan_digests[key] = plan = held.plan().digest()
            if plan not in self._elapsed_by_plan_ns:
                self._elapsed_by_plan_ns[plan] = _elapsed_ns(held)
        return self._elapsed_by_plan_ns[self._plan_digests[key]]


def middle_of(times_ns: Sequence[int]) -> int:
    """The index of the median."""
    return sorted(range(len(times_ns)), key=times_ns.__getitem__)[len(times_ns) // 2]


def _elapsed_ns(prediction: Prediction) -> int:
    with tempfile.TemporaryDirectory(prefix="tracewind-") as scratch:
        return prediction.elapsed_ns(Path(scratch), lambda share: None)
