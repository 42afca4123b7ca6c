"""Migration, and the size of the chares that a balancer could move."""

from __future__ import annotations

import contextlib
from typing import Any

from charm4py import Chare as CharmChare
from charm4py import charm

from .. import log
from ..tracer import Chare, Tracer
from .common import Hook, around, chare_of, pickled_bytes

# The runtime's own members, which cannot be pickled or lead back to the chare.
_LEFT_OUT = ("_contributeInfo", "_cond_last", "_cond_next", "_active_grp_conds")


def install(tracer: Tracer) -> None:
    measured: set[Chare] = set()

    @around(charm, "arrayElemLeave")
    def pack(original: Hook, collection: int, index: tuple[int, ...]) -> Any:
        interrupted, chare = tracer.task, chare_of(charm.arrays[collection][index])
        tracer.switch(None)
        start = tracer.now()
        packed = original(collection, index)
        tracer.add(log.MOVE, log.PACK, start, tracer.now(), chare, len(packed))
        tracer.switch(interrupted)
        return packed

    @around(charm, "CkArraySend")
    def measure_at_sync(original: Hook, collection: int, index: Any, entry: int, message: Any) -> None:
        original(collection, index, entry, message)
        obj = charm.arrays[collection].get(index) if charm.entryMethods[entry].name == "AtSync" else None
        if obj is None:
            return
        if not getattr(obj, "migratable", True):
            tracer.doubt("pinned_chare")
        if chare_of(obj) not in measured:
            measured.add(chare_of(obj))
            interrupted = tracer.task
            tracer.switch(None)
            tracer.add(log.SIZE, chare_of(obj), _state_bytes(obj))
            tracer.switch(interrupted)


def note_arrival(tracer: Tracer, chare: Chare) -> None:
    """The chare has just been unpacked, which is the migration's cost and not its next task's."""
    since = tracer.unpacking_since
    tracer.switch(None)
    now = tracer.now()
    tracer.add(log.MOVE, log.UNPACK, since or now, now, chare, None)


def _state_bytes(obj: CharmChare) -> int | None:
    """Measured on a shallow copy, so that a `__getstate__` which drops members leaves the chare whole."""
    twin = object.__new__(type(obj))
    vars(twin).update({name: None if name in _LEFT_OUT else value for name, value in vars(obj).items()})
    size = pickled_bytes(twin)
    with contextlib.suppress(TypeError):  # the program's __del__ must not release what the chare still uses
        twin.__class__ = CharmChare
    return size
