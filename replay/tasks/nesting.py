"""Each task's spans as it saw them, without the switches of the recording."""

import numpy as np

from ..timeline import Array, Timeline


class Nesting:
    """`positions` lists one task's after another, and an *index* is a place in that list."""

    def __init__(self, timeline: Timeline, turn_at: Array, is_switch: Array) -> None:
        in_turn = np.empty(len(timeline), np.int32)
        in_turn[turn_at] = np.arange(len(timeline), dtype=np.int32)
        is_kept = ~is_switch[in_turn]
        self.positions = in_turn[is_kept]
        self._turns = np.flatnonzero(is_kept).astype(np.int32)
        self.is_enter = timeline.span_end[self.positions] != self.positions
        self.depth_before = depths_before(self.is_enter)
        enters = np.flatnonzero(self.is_enter)
        self._enters_by_level = np.sort(self._key(enters, self.depth_before[enters]))

    def index_from(self, turns: Array) -> Array:
        """Of the first position at or after each turn."""
        return np.searchsorted(self._turns, turns.astype(np.int32))

    def open_span(self, index: Array, level: Array) -> Array:
        """The position that entered the span which is open on that level, just before each index."""
        keys = self._enters_by_level[np.searchsorted(self._enters_by_level, self._key(index, level)) - 1]
        positions: Array = self.positions[keys % (len(self.positions) + 1)]
        return positions

    def _key(self, index: Array, level: Array) -> Array:
        return level.astype(np.int64) * (len(self.positions) + 1) + index


def depths_before(is_enter: Array) -> Array:
    """How many spans are open before each Enter or Leave, and after the last."""
    depths = np.zeros(len(is_enter) + 1, np.int32)
    np.cumsum(np.where(is_enter, np.int8(1), np.int8(-1)), dtype=np.int32, out=depths[1:])
    return depths
