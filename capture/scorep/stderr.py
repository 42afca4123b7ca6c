"""Passes a program's standard error through, and notes which of some patterns appear in it."""

import contextlib
import fcntl
import os
import re
import select
import threading
from collections.abc import Iterable, Iterator

_STDERR = 2
_OVERLAP_BYTES = 4096  # a message may be split between two reads


@contextlib.contextmanager
def watching_stderr(patterns: Iterable[str]) -> Iterator[tuple[int, set[str]]]:
    """Yields the descriptor to give a program, and the patterns seen, which are complete afterwards."""
    seen: set[str] = set()
    source, sink = os.pipe()
    ended = os.eventfd(0)
    copier = threading.Thread(target=_copy, args=(source, ended, list(patterns), seen), daemon=True)
    copier.start()
    try:
        yield sink, seen
    finally:
        # The pipe's end may never come, because a daemon that the program left behind can hold it open.
        os.eventfd_write(ended, 1)
        copier.join()
        for descriptor in (source, sink, ended):
            os.close(descriptor)


def _copy(source: int, ended: int, patterns: list[str], seen: set[str]) -> None:
    recent = b""
    for chunk in _chunks(source, ended):
        _show(chunk)
        recent = recent[-_OVERLAP_BYTES:] + chunk
        seen.update(pattern for pattern in patterns if re.search(pattern.encode(), recent))


def _chunks(source: int, ended: int) -> Iterator[bytes]:
    capacity_bytes = fcntl.fcntl(source, fcntl.F_GETPIPE_SZ)  # so one read empties the pipe
    waiter = select.poll()
    waiter.register(source, select.POLLIN)
    waiter.register(ended, select.POLLIN)
    while ended not in dict(waiter.poll()):
        yield os.read(source, capacity_bytes)
    if source in dict(waiter.poll()):
        yield os.read(source, capacity_bytes)


def _show(chunk: bytes) -> None:
    with contextlib.suppress(OSError):  # the program must not stall because nobody reads
        while chunk:
            chunk = chunk[os.write(_STDERR, chunk) :]
