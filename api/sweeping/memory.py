"""How much memory there is for replays, and how much one is likely to take."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import pyarrow.compute as pc

from ...store.run import Run

# Above what benchmarks/sweep_memory.py measures for a worker and its engine together.
_FIXED_BYTES = 350_000_000
_BYTES_PER_RANK = 100_000
_BYTES_PER_FLOW = 600
_BYTES_PER_ROW = {"spans": 1_000, "messages": 1_500, "collectives": 5_000, "rma": 3_000, "peer_bytes": 1_500}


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


def guess_bytes(source: Run) -> int:
    """For a run that has not been replayed yet."""
    rows_bytes = sum(source.row_count(table) * each for table, each in _BYTES_PER_ROW.items())
    # In these, each rank may send to every other.
    is_dense = pc.match_substring_regex(source.table("collectives")["op"], "^(alltoall|allgather)")
    bytes_per_rank = _BYTES_PER_RANK + int(pc.sum(is_dense).as_py() or 0) * _BYTES_PER_FLOW
    return _FIXED_BYTES + rows_bytes + source.manifest.ranks * bytes_per_rank


def available_bytes(root: Path = Path("/")) -> int:
    """The least that the machine, a container or a batch job has left."""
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
