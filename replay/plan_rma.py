"""One-sided communication as relays. docs/replay.md states the model.

A trace does not say in which order locks were granted or atomics applied, so the order is read from its times.
Every dependence that is added here points forward in recorded time, and so none can close a cycle.
"""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from .relays import Relays
from .timeline import Timeline

# These return only when the target has the data, which it must then confirm.
_CONFIRMING_CALLS = ("MPI_Win_flush", "MPI_Win_flush_all", "MPI_Win_unlock", "MPI_Win_unlock_all")
_ELEMENT_BYTES = 8
_ACTIVE_TARGET_CALLS = ("MPI_Win_fence", "MPI_Win_complete")


@dataclass
class _Record:
    """An operation or an epoch: the stored columns, then what planning finds out."""

    op: str
    origin: int
    target: int
    window: int
    bytes: int
    returned_bytes: int
    offset: int | None
    path: int
    start_ns: int
    end_ns: int | None
    span: int
    done_span: int | None
    epoch_span: int | None

    members: list["_Record"] = field(default_factory=list)  # of an epoch
    arrival: int = -1  # the relay that reaches the target
    completion: int = -1  # the relay that completes it at the origin
    lock_generation: int | None = 0  # the exclusive locks before it; None inside one
    earliest_ns: float = 0  # before this, in the recording, its lock was not free


def plan_rma(stored: pa.Table, timeline: Timeline, relays: Relays) -> None:
    records = [_Record(**row) for row in stored.to_pylist()]
    planner = _Planner(timeline, relays)
    operations = [record for record in records if record.op in ("put", "get", "atomic")]
    epochs = {
        (record.span, record.target): record
        for record in records
        if record.op not in ("put", "get", "atomic")
    }
    for operation in operations:
        planner.send(operation)
        if operation.epoch_span is not None:
            epochs[operation.epoch_span, operation.target].members.append(operation)
    locks = (epoch for epoch in epochs.values() if epoch.op.endswith("_lock"))
    for contenders in _grouped(locks, lambda lock: (lock.window, lock.target)):
        planner.pass_lock(contenders)
    planner.pair_epochs(list(epochs.values()))
    atomics = filter(planner.is_free_atomic, operations)
    for on_target in _grouped(atomics, lambda atomic: (atomic.window, atomic.target, atomic.lock_generation)):
        for rivals in _by_address(on_target):
            planner.order_atomics(rivals)
    planner.end_local_spins(operations)
    for operation in operations:
        # MPI may buffer a put, and so complete it at the origin before the lock is held.
        if (operation.end_ns or 0) >= operation.earliest_ns:
            relays.wait_in(operation.done_span, operation.completion)


def _grouped(records: Iterable[_Record], key: Callable[[_Record], Hashable]) -> Iterable[list[_Record]]:
    groups = defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return groups.values()


def _by_address(atomics: list[_Record]) -> Iterable[list[_Record]]:
    """An offset's unit is not recorded, so only single elements of one size are known not to overlap."""
    sizes = {max(atomic.bytes, atomic.returned_bytes) for atomic in atomics}
    are_single = len(sizes) == 1 and sizes.pop() <= _ELEMENT_BYTES
    return _grouped(atomics, lambda atomic: atomic.offset) if are_single else [atomics]


class _Planner:
    def __init__(self, timeline: Timeline, relays: Relays) -> None:
        self._timeline = timeline
        self._relays = relays
        self._confirms = timeline.calls_named(*_CONFIRMING_CALLS)
        self._is_active_target = timeline.calls_named(*_ACTIVE_TARGET_CALLS)

    def send(self, operation: _Record) -> None:
        origin, target, path = operation.origin, operation.target, operation.path
        operation.arrival = self._relays.flow(origin, target, path, operation.bytes, issued_in=operation.span)
        operation.completion = operation.arrival
        if self._has_reply(operation):
            size_bytes = operation.returned_bytes
            operation.completion = self._relays.flow(
                target, origin, path, size_bytes, after=[operation.arrival]
            )

    def pass_lock(self, epochs: list[_Record]) -> None:
        """Grants one target's lock in the recorded order. Shared holders wait only for the last exclusive one."""
        last_writer: list[int] = []
        readers: list[int] = []
        writer_left_ns = all_left_ns = 0.0
        generation = 0
        for epoch in sorted(epochs, key=self._known_to_hold_ns):
            is_exclusive = epoch.op == "exclusive_lock"
            free_ns = all_left_ns if is_exclusive else writer_left_ns
            release = self._hold(epoch, (readers or last_writer) if is_exclusive else last_writer, free_ns)
            for member in epoch.members:
                member.lock_generation = None if is_exclusive else generation
            if epoch.done_span is None:
                continue
            all_left_ns = max(all_left_ns, self._closing_ns(epoch))
            if is_exclusive:
                last_writer, readers, writer_left_ns, generation = [release], [], all_left_ns, generation + 1
            else:
                readers.append(release)

    def pair_epochs(self, epochs: list[_Record]) -> None:
        """A target's nth MPI_Win_post for an origin meets that origin's nth MPI_Win_start for it."""
        exposures = defaultdict(list)
        for epoch in sorted(epochs, key=lambda epoch: -epoch.start_ns):
            if epoch.op == "exposure":
                exposures[epoch.window, epoch.origin, epoch.target].append(epoch)
        for access in sorted(epochs, key=lambda epoch: epoch.start_ns):
            if access.op == "access" and (waiting := exposures[access.window, access.target, access.origin]):
                self._expose(access, waiting.pop())

    def is_free_atomic(self, operation: _Record) -> bool:
        """Whether it is an atomic that no fence, exposure or exclusive lock puts in order."""
        return (
            operation.op == "atomic" and operation.lock_generation is not None and self._is_passive(operation)
        )

    def order_atomics(self, atomics: list[_Record]) -> None:
        """What an atomic fetches may come from any other that was issued before it completed."""
        if len({atomic.origin for atomic in atomics}) == 1 or not any(
            each.returned_bytes for each in atomics
        ):
            return
        atomics.sort(key=lambda atomic: atomic.start_ns)
        issued_ns = [atomic.start_ns for atomic in atomics]
        all_arrived: list[int] = []
        for atomic in atomics:
            all_arrived.append(self._relays.join(after=[atomic.arrival, *all_arrived[-1:]]))
        for atomic in atomics:
            if atomic.returned_bytes and atomic.end_ns is not None:
                self._relays.depend(
                    atomic.completion, [all_arrived[bisect_right(issued_ns, atomic.end_ns) - 1]]
                )

    def end_local_spins(self, operations: list[_Record]) -> None:
        """A rank that spins on its own window with MPI_Win_sync waits for the last write that came meanwhile."""
        timeline = self._timeline
        writes = (each for each in operations if each.op != "get" and self._is_passive(each))
        by_target = _grouped(sorted(writes, key=lambda write: write.start_ns), lambda write: write.target)
        writes_to = {group[0].target: group for group in by_target}
        is_sync = timeline.calls_named("MPI_Win_sync")
        for lane in timeline.lanes:
            incoming = writes_to.get(lane.rank, []) if lane.rank is not None else []
            for span in (lane.first + np.flatnonzero(is_sync[lane.first : lane.end])).tolist():
                start_ns, end_ns = timeline.wall_ns[span], timeline.wall_ns[timeline.span_end[span]]
                count = bisect_right(incoming, end_ns, key=lambda write: write.start_ns)
                if (
                    count
                    and (last := incoming[count - 1]).start_ns >= start_ns
                    and last.earliest_ns <= end_ns
                ):
                    self._relays.wait_in(span, self._relays.join(after=[last.arrival]))

    def _is_passive(self, operation: _Record) -> bool:
        return operation.done_span is None or not self._is_active_target[operation.done_span]

    def _has_reply(self, operation: _Record) -> bool:
        is_confirmed = operation.done_span is not None and self._confirms[operation.done_span]
        return operation.op == "get" or operation.returned_bytes > 0 or is_confirmed

    def _closing_ns(self, epoch: _Record) -> float:
        return math.inf if epoch.done_span is None else int(self._timeline.wall_ns[epoch.done_span])

    def _known_to_hold_ns(self, epoch: _Record) -> float:
        """MPI_Win_lock may return before the lock is held, but no reply comes until it is."""
        replied_ns = [
            each.end_ns for each in epoch.members if each.end_ns is not None and self._has_reply(each)
        ]
        return min([self._closing_ns(epoch), *replied_ns])

    def _hold(self, epoch: _Record, releases: list[int], free_ns: float) -> int:
        """Request, grant, operations, release. Returns the last."""
        relays, origin, target, path = self._relays, epoch.origin, epoch.target, epoch.path
        request = relays.flow(origin, target, path, issued_in=epoch.span)
        grant = relays.flow(target, origin, path, after=[request, *releases])
        locked_ns = self._timeline.wall_ns[self._timeline.span_end[epoch.span]]
        if locked_ns >= free_ns:
            relays.wait_in(epoch.span, grant)
        elif (epoch.end_ns or 0) >= free_ns:
            relays.wait_in(epoch.done_span, grant)
        for member in epoch.members:
            relays.depend(member.arrival, [grant])
            member.earliest_ns = free_ns
        done = [grant, *(member.completion for member in epoch.members)]
        return relays.flow(origin, target, path, issued_in=epoch.done_span, after=done)

    def _expose(self, access: _Record, exposure: _Record) -> None:
        relays, origin, target = self._relays, access.origin, access.target
        posted = relays.flow(target, origin, exposure.path, issued_in=exposure.span)
        for member in access.members:
            relays.depend(member.arrival, [posted])
        if access.done_span is not None:
            done = [member.completion for member in access.members]
            notice = relays.flow(origin, target, access.path, issued_in=access.done_span, after=done)
            relays.wait_in(exposure.done_span, notice)
