"""A processor's log. Charm++ ends its processes without Python's clean-up, so the log is a memory-mapped file."""

from __future__ import annotations

import marshal
import mmap
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

SUFFIX = ".charm"

# A record is a tuple that starts with its kind. A reading is (wall_ns, cpu_ns), a chare (kind, collection, index).
# A token names something that can be waited for. An address is (collection, index or None for all, method, tag).
(
    PROCESSOR,  # number, processors, cores, clock, balancer, host, epoch_ns
    REGION,  # name, file, line; numbered in their order
    BEGIN,  # reading, task, chare, region, whether a balancer charges it to the chare: a stint
    END,  # reading, asleep_ns
    AWAIT,  # token, which this stint needed
    MARK,  # name, reading, token, bytes: this stint's part in a token
    ARRIVAL,  # token: its message came here
    TARGET,  # token, address, wall_ns: where the runtime will deliver a result
    RECEIPT,  # token, address, wall_ns: a message of the runtime's own making came here
    ALIAS,  # token, the token whose result it carries
    MOVE,  # name, first reading, last reading, chare, bytes
    SIZE,  # chare, bytes
    DOUBT,  # code
    READY,  # wall_ns: the main chare's constructor has given way, which lets the other processors start
    EXIT,  # wall_ns
) = range(15)

SEND, BROADCAST, CONTRIBUTE = "Charm++ send", "Charm++ broadcast", "Charm++ contribute"
AT_SYNC, WAKE, QUIESCENT = "Charm++ AtSync", "Charm++ wake", "Charm++ quiescent"
PACK, UNPACK = "Charm++ pack", "Charm++ unpack"

_CHUNK_BYTES = 1 << 20
_LENGTH_BYTES = 4
_MARSHAL_VERSION = 4


class Log:
    def __init__(self, folder: Path) -> None:
        self._file = os.open(folder / f"{os.getpid()}{SUFFIX}", os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o666)
        os.posix_fallocate(self._file, 0, _CHUNK_BYTES)
        self._map = mmap.mmap(self._file, _CHUNK_BYTES)
        self._end = 0

    def add(self, *record: object) -> None:
        data = marshal.dumps(record, _MARSHAL_VERSION)  # type: ignore[arg-type]
        start = self._end + _LENGTH_BYTES
        end = start + len(data)
        if end > len(self._map):
            # Allocated first, so that a full disk is an error and not a SIGBUS.
            os.posix_fallocate(self._file, 0, end + _CHUNK_BYTES)
            self._map.resize(end + _CHUNK_BYTES)
        self._map[start:end] = data
        # The length comes last: a process that is killed leaves only whole records.
        self._map[self._end : start] = len(data).to_bytes(_LENGTH_BYTES, "little")
        self._end = end


def read_log(path: Path) -> Iterator[tuple[Any, ...]]:
    data, end = path.read_bytes(), 0
    while length := int.from_bytes(data[end : end + _LENGTH_BYTES], "little"):
        end += _LENGTH_BYTES + length
        yield marshal.loads(data[end - length : end])
