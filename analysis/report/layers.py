"""Gathers a timeline's intervals in bounded memory: one by one while they are few, and always as time in bins."""

import numpy as np
from numpy.typing import NDArray

from .packing import Json, pack

Numbers = NDArray[np.int64]
MOST_EXACT_INTERVALS = 3_000_000


class Intervals:
    """What each row does and when. A `state` says what; one row's intervals do not overlap."""

    def __init__(self, rows: int) -> None:
        self._rows = rows
        self._batches = [np.zeros((4, 0), np.int64)]
        self.count = 0

    @property
    def is_whole(self) -> bool:
        return self.count <= MOST_EXACT_INTERVALS

    def add(self, row: Numbers, start_ns: Numbers, end_ns: Numbers, state: Numbers) -> None:
        self.count += len(row)
        if self.is_whole:
            self._batches.append(np.stack([row, start_ns, end_ns, state]))
        else:
            self._batches.clear()

    def packed(self) -> Json:
        """By row and time, with neighbours in the same state joined. A gap runs from the last interval's end."""
        columns = np.concatenate(self._batches, axis=1)
        row, start_ns, end_ns, state = columns[:, np.lexsort((columns[1], columns[0]))]
        is_first = np.diff(row, prepend=-1) > 0
        gap_ns = np.maximum(start_ns - np.where(is_first, 0, np.roll(end_ns, 1)), 0)
        begins = is_first | (gap_ns > 0) | (state != np.roll(state, 1))
        length_ns = end_ns[np.roll(begins, -1)] - start_ns[begins]
        return {
            "counts": pack(np.bincount(row[begins], minlength=self._rows)),
            "gaps": pack(gap_ns[begins]),
            "lengths": pack(length_ns),
            "states": pack(state[begins]),
        }


class Bins:
    """The time that each band of rows spends on each channel, in each of equal bins."""

    def __init__(self, channels: int, bands: int, bins: int, length_ns: int) -> None:
        self._bins, self._length_ns = bins, length_ns
        # Differences from one bin to the next, so that a long interval costs no more than a short one.
        self._steps = np.zeros((channels, bands, bins + 2))

    def add(self, channel: Numbers, band: Numbers, start_ns: Numbers, end_ns: Numbers) -> None:
        first = np.ravel_multi_index((channel, band, 0), self._steps.shape)
        for time_ns, sign in ((start_ns, 1), (end_ns, -1)):
            before, whole = np.modf(time_ns / self._length_ns * self._bins)
            index = first + whole.astype(np.int64)
            np.add.at(self._steps.reshape(-1), index, sign * (1 - before))
            np.add.at(self._steps.reshape(-1), index + 1, sign * before)

    def filled(self) -> NDArray[np.float64]:
        """In bins' worth: a band of two rows that are both on a channel throughout has 2."""
        return self._steps.cumsum(axis=2)[:, :, : self._bins]
