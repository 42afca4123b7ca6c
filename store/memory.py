"""How much memory is left, and how to hand back what was freed."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import pyarrow as pa

from .errors import TracewindError
from .units import BYTES


class _Controller(NamedTuple):
    """Where a version of Linux's control groups keeps its figures."""

    folder: str
    limit: str
    usage: str
    droppable: tuple[str, str]  # the cache of files, which counts as used until the memory is needed


_CONTROLLERS = {
    "": _Controller("", "memory.max", "memory.current", ("active_file", "inactive_file")),
    "memory": _Controller(
        "memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
}


def release_unused_memory() -> None:
    """Neither Arrow's allocator nor the C library's is quick to do it."""
    pa.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # only glibc has it
        trim(0)


def available_bytes(root: Path = Path("/")) -> int:
    """The least that the machine, a container or a batch job has left; or $TRACEWIND_MEMORY."""
    if stated := os.environ.get("TRACEWIND_MEMORY"):
        try:
            return round(BYTES.parse(stated))
        except TracewindError as error:
            raise TracewindError(f"In TRACEWIND_MEMORY: {error}") from error
    return max(min([int(psutil.virtual_memory().available), *_left_in_groups(root)]), 0)


def _left_in_groups(root: Path) -> Iterator[int]:
    memberships = root / "proc/self/cgroup"
    for line in memberships.read_text().splitlines() if memberships.exists() else ():
        _, name, path = line.split(":", maxsplit=2)
        if controller := _CONTROLLERS.get(name):
            own = Path(path.lstrip("/"))
            for group in (own, *own.parents):
                # Absent where the group is not mounted, and `max` where it has no limit.
                with suppress(OSError, ValueError):
                    yield _left_in(root / "sys/fs/cgroup" / controller.folder / group, controller)


def _left_in(group: Path, controller: _Controller) -> int:
    limit, usage = (int((group / name).read_text()) for name in (controller.limit, controller.usage))
    counts = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
    return limit - usage + sum(int(counts.get(name, 0)) for name in controller.droppable)
