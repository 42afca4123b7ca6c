"""Gives the communicators, RMA windows and groups in the ranks' journals one id each for the whole job."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from .journal import Communicator, Members, Rank

WORLD, SELF = 0, 1
# Groups that every archive has, before those with members of their own.
LOCATIONS_GROUP, SELF_GROUP, _FIRST_GROUP = 0, 1, 2


class Handles:
    """Two ranks mean the same thing if each made it as its nth of that description.

    The lists `*_ids` hold, for each rank, the job's id for each of its own.
    """

    def __init__(self, ranks: Sequence[Rank]):
        self.world: Members = (range(len(ranks)),)
        self.groups: dict[Members, int] = {self.world: _FIRST_GROUP}
        self.communicators: dict[tuple[Communicator, int], int] = {}
        self.rma_windows: dict[tuple[int, int], int] = {}  # by communicator

        self.communicator_ids = [self._add_communicators(rank) for rank in ranks]
        self.rma_window_ids = [self._add_rma_windows(rank) for rank in ranks]
        self.group_ids = [[self._add_group(members) for members in rank.journal.groups] for rank in ranks]

    @property
    def next_group(self) -> int:
        return len(self.groups) + _FIRST_GROUP

    @property
    def next_communicator(self) -> int:
        return len(self.communicators) + 2

    def _add_group(self, members: Members) -> int:
        return self.groups.setdefault(members, self.next_group)

    def _add_communicators(self, rank: Rank) -> list[int]:
        ids = [WORLD, SELF]
        earlier: Counter[Communicator] = Counter()
        for local in rank.journal.communicators:
            sides = (local.members, local.remote) if is_first_side(local) else (local.remote, local.members)
            shared = Communicator(None if local.parent is None else ids[local.parent], local.tag, *sides)
            ids.append(self.communicators.setdefault((shared, earlier[shared]), self.next_communicator))
            earlier[shared] += 1
            for side in filter(None, sides):
                self._add_group(side)
        return ids

    def _add_rma_windows(self, rank: Rank) -> list[int]:
        ids = []
        earlier: Counter[int] = Counter()
        for local in rank.journal.rma_windows:
            over = self.communicator_ids[rank.number][local]
            ids.append(self.rma_windows.setdefault((over, earlier[over]), len(self.rma_windows)))
            earlier[over] += 1
        return ids


def is_first_side(communicator: Communicator) -> bool:
    """Of an intercommunicator's groups, the one whose rank 0 has the lower world rank is the first."""
    return not communicator.remote or communicator.members[0][0] < communicator.remote[0][0]


def world_ranks(members: Members) -> list[int]:
    return list(chain.from_iterable(members))
