"""Sorts a run's calls of AtSync into rounds, which a replay may hold on each processor or across all."""

import numpy as np

from ...store.columns import Columns, selected
from ..timeline import Array
from .stints import Stints, grouped


class Rounds:
    """A member is one chare's part in one `round`: the `call` of AtSync, and the stint that `resumes` it.

    A stint's `epoch` is the number of rounds that must be over before it runs. Without a balancer one processor can be
    a round ahead of another, and send it a message that a balancer would have delayed. The stint that takes this
    message gets the later epoch, and so moves behind its chare's AtSync, which it would otherwise deadlock.
    """

    def __init__(self, stints: Stints) -> None:
        self._stints = stints
        waits = selected(stints.waits, stints.waits["is_round"])
        self.resumes, self._recorded_sync = waits["stint"], waits["sync"]
        self.chare = stints.chare[self.resumes]
        self.call = self._calls(selected(stints.inputs, stints.inputs["is_round"]))
        self.caller = stints.at(self.call)
        self.round = np.zeros(len(self.resumes), np.int64)
        self.epoch = np.zeros(len(stints), np.int64)
        if len(self.resumes):
            self._number()
        self.count = int(self.round.max(initial=-1)) + 1

    def held_across_processors(self) -> set[int]:
        """The rounds that a balancer ran in the recording."""
        stints = np.concatenate([self.caller, self.resumes])
        processors = grouped(np.tile(self._recorded_sync, 2), self._stints.recorded_processor[stints])
        spanning = [sync for sync, each in processors.items() if min(each) != max(each)]
        return set(self.round[np.isin(self._recorded_sync, spanning)].tolist())

    def _calls(self, inputs: Columns) -> Array:
        """Each member's own, or else the one call that was made for its whole array."""
        syncs, positions = inputs["sync"].tolist(), inputs["position"].tolist()
        chares = self._stints.chare[inputs["stint"]].tolist()
        own = dict(zip(zip(syncs, chares, strict=True), positions, strict=True))
        members = list(zip(self._recorded_sync.tolist(), self.chare.tolist(), strict=True))
        known = set(members)
        shared = {
            key[0]: position for key, position in sorted(own.items(), key=lambda each: each[0] not in known)
        }
        return np.array([own.get(member, shared[member[0]]) for member in members], np.int64)

    def _number(self) -> None:
        stints = self._stints
        awaited, fed = (
            grouped(rows["stint"][~rows["is_round"]], rows["sync"][~rows["is_round"]])
            for rows in (stints.waits, stints.inputs)
        )
        resumed = grouped(self.resumes, np.arange(len(self.resumes)))
        # The stints that all later ones of their chare must follow.
        is_fixed = ~np.isin(stints.chare, self.chare)
        is_fixed[np.concatenate([stints.first_of_each(stints.chare), self.caller, self.resumes])] = True
        of_chare, of_task = [0] * (stints.chare.max() + 1), [0] * (stints.task.max() + 1)
        of_sync: dict[int, int] = {}
        order = stints.in_recorded_order
        columns = (order, stints.chare[order], stints.task[order], is_fixed[order])
        for stint, chare, task, fixes in zip(*(each.tolist() for each in columns), strict=True):
            epoch = max(
                of_chare[chare], of_task[task], *(of_sync.get(sync, 0) for sync in awaited.get(stint, ()))
            )
            for member in resumed.get(stint, ()):
                self.round[member] = max(self.epoch[self.caller[member]], of_chare[chare])
                epoch = max(epoch, int(self.round[member]) + 1)
            self.epoch[stint] = of_task[task] = epoch
            if fixes:
                of_chare[chare] = epoch
            for sync in fed.get(stint, ()):
                of_sync[sync] = max(of_sync.get(sync, 0), epoch)
