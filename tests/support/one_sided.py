"""One-sided calls for the made-up programs of traces.py, on a window that all ranks share."""

from contextlib import contextmanager

from otf2.enums import CollectiveOp, LockType, RmaAtomicType, RmaSyncLevel, RmaSyncType

from .traces import NO_ROOT

EVERY_RANK = 2**32 - 1


class Window:
    def __init__(self, mpi):
        self._mpi, self._events, self._window = mpi, mpi.events, mpi.archive.window

    def put(self, target, size, offset=None):
        with self._mpi.call("MPI_Put"):
            self._events.rma_put(self._mpi.now_ns, self._window, target, size, 0, **self._at(offset))

    def get(self, target, size, offset=None):
        with self._mpi.call("MPI_Get"):
            self._events.rma_get(self._mpi.now_ns, self._window, target, size, 0, **self._at(offset))

    def fetch_and_op(self, target):
        with self._mpi.call("MPI_Fetch_and_op"):
            kind = RmaAtomicType.FETCH_AND_ACCUMULATE
            self._events.rma_atomic(self._mpi.now_ns, self._window, target, kind, 8, 8, 0)

    def compare_and_swap(self, target, offset):
        with self._mpi.call("MPI_Compare_and_swap"):
            kind = RmaAtomicType.COMPARE_AND_SWAP
            self._events.rma_atomic(self._mpi.now_ns, self._window, target, kind, 8, 8, 0, **self._at(offset))

    def flush(self, target, call="MPI_Win_flush"):
        with self._mpi.call(call):
            self._events.rma_sync(self._mpi.now_ns, self._window, target, RmaSyncType.MEMORY)

    def fence(self):
        with self._mpi.call("MPI_Win_fence"):
            self._events.rma_collective_end(
                self._mpi.now_ns, CollectiveOp.BARRIER, RmaSyncLevel.PROCESS, self._window, NO_ROOT, 0, 0
            )

    def sync_with(self, call, peers):
        with self._mpi.call(call):
            group = self._mpi.archive.comm(peers).group
            self._events.rma_group_sync(self._mpi.now_ns, RmaSyncLevel.PROCESS, self._window, group)

    @contextmanager
    def locked(self, target, kind=LockType.EXCLUSIVE, granted_ns=0):
        """In the recording, the call returns no sooner than `granted_ns`."""
        suffix = "_all" if target == EVERY_RANK else ""
        with self._mpi.call(f"MPI_Win_lock{suffix}"):
            self._events.rma_request_lock(self._mpi.now_ns, self._window, target, 0, kind)
            self._mpi.now_ns = max(self._mpi.now_ns, granted_ns)
        yield
        with self._mpi.call(f"MPI_Win_unlock{suffix}"):
            self._events.rma_release_lock(self._mpi.now_ns, self._window, target, 0)

    def _at(self, offset):
        return {} if offset is None else {"attributes": {self._mpi.archive.offset_attribute: offset}}
