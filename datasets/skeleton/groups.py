"""The communicators of one collective, and what they demand of its other arguments."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...store.columns import NONE
from ...store.program import WITH_OWN_BLOCKS
from .arguments import MOST, Argument, Integers

_UNEVEN = (*WITH_OWN_BLOCKS, "alltoallv")


class Groups:
    def __init__(self, colours: Argument) -> None:
        remedy = "Give each rank a whole number from 0 on, or -1 if it takes no part"
        given = colours.whole_numbers(NONE, MOST, remedy)
        used, numbers = np.unique(given, return_inverse=True)
        if used[-1] == NONE:
            raise colours.refusal("is -1 for all ranks, so none takes part. Leave the call out")
        numbers = numbers.astype(np.int64) - int(used[0] == NONE)
        # Numbered from 0 without gaps, or None for all ranks in one.
        self.of_rank: Integers | None = numbers if len(used) > 1 else None
        self._numbers = np.broadcast_to(numbers, colours.length)
        self._sizes = self._sums(np.ones(1))

    def checked_root(self, root: Argument) -> int:
        last = int(self._sizes.min()) - 1
        among = "It" if self.of_rank is None else "It counts within each group, and so"
        return root.whole_number(0, last, f"{among} must be from 0 to {last:,}")

    def checked_sizes(self, size_bytes: Argument) -> Integers:
        """As in MPI, only the v forms let the ranks of one communicator differ."""
        sizes, op = size_bytes.amounts(), size_bytes.call
        if len(sizes) > 1 and op not in _UNEVEN:
            members = np.flatnonzero(self._numbers != NONE)
            _, places = np.unique(self._numbers[members], return_index=True)
            firsts = members[places][self._numbers[members]]
            if (differs := sizes[members] != sizes[firsts]).any():
                first, other = firsts[differs.argmax()], members[differs.argmax()]
                raise size_bytes.refusal(
                    f"is {sizes[first]:,} for rank {first:,} but {sizes[other]:,} for rank {other:,}, in the same "
                    f"communicator. Give both one size{f', or use {op}v()' if f'{op}v' in _UNEVEN else ''}"
                )
        return sizes

    def most_bytes(self, op: str, sizes: Integers, factors: Integers | None) -> float:
        """Its buffers on all ranks together."""
        if factors is not None:
            return float(self._sums(sizes) @ self._sums(factors))
        is_for_all = op.startswith(("allgather", "alltoall", "reduce_scatter"))
        return float((self._sums(sizes) * (self._sizes if is_for_all else 1)).sum())

    def _sums(self, values: NDArray[Any]) -> NDArray[Any]:
        """Over each group."""
        by_rank = np.broadcast_to(values, len(self._numbers))
        if self.of_rank is None:
            return np.array([by_rank.sum(dtype=np.float64)])
        return np.bincount(self._numbers + 1, by_rank)[1:]
