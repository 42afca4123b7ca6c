"""The communicators into which a collective's `groups` divide the ranks."""

import numpy as np

from ...store.columns import NONE
from ...store.program import Program, Statement
from ..timeline import Array


class Communicators:
    """`members` lists their ranks, one communicator after another. Other arrays go by member or by communicator."""

    def __init__(self, program: Program, collective: Statement) -> None:
        self._program, self._collective = program, collective
        groups = program.by_rank(collective.groups)
        self.members = np.argsort(groups, kind="stable")[np.count_nonzero(groups == NONE) :]
        self.of_member = groups[self.members]
        self.sizes = np.bincount(self.of_member)
        self.firsts = self.sizes.cumsum() - self.sizes

    def comm_ranks(self) -> Array:
        places: Array = np.arange(len(self.members)) - self.firsts[self.of_member]
        return places

    def rank_at(self, comm_rank: int) -> Array:
        """For each member, the rank that has this place in its communicator."""
        ranks: Array = self.members[self.firsts + comm_rank][self.of_member]
        return ranks

    def values(self, operand: int) -> Array:
        """For each member."""
        return self._program.by_rank(operand)[self.members]

    def count_nonzero(self, operand: int) -> Array:
        """For each communicator."""
        return np.bincount(self.of_member[self.values(operand) > 0], minlength=len(self.sizes))

    def pair_counts(self) -> Array:
        """For each communicator of an alltoallv, the pairs that have bytes: a rank with itself is one too."""
        senders = self.count_nonzero(self._collective.amounts)
        pairs: Array = senders * self.count_nonzero(self._collective.factors)
        return pairs

    def has_bytes(self) -> Array:
        """For each communicator."""
        if self._collective.op == "alltoallv":
            return self.pair_counts() > 0
        return self.count_nonzero(self._collective.amounts) > 0
