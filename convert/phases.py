"""Gives each call path its phase, and says to which path the computation that leads up to it belongs."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ..store.schema import TABLES
from .mpi_calls import activity_of

# A path's phase is named by its innermost region of the strongest kind.
_NAMING_STRENGTH = {"user": 3, "function": 2, "task": 1}
_IDLE = "!$omp idle"


@dataclass
class _CallPath:
    path: int
    parent: int | None
    name: str
    kind: str
    phase: str
    activity: str
    caller: str | None = None
    file: str | None = None
    line: int | None = None
    lead_in: int | None = None
    naming_strength: int = 0


def build_paths(read_paths: list[dict[str, Any]], *, has_openmp: bool) -> pa.Table:
    """The `paths` table, from the reader's paths, which come parents first."""
    paths: list[_CallPath] = []
    for read in read_paths:
        path = _classify(read, len(paths), None if read["parent"] is None else paths[read["parent"]])
        if has_openmp and read["is_sync"]:
            path.activity = "sync"
        paths.append(path)
    for path, read in zip(list(paths), read_paths, strict=True):
        parent = None if path.parent is None else paths[path.parent]
        owner = parent if parent and _owns_its_time(parent) else None
        if owner and not read["starts_task"]:
            path.lead_in = owner.path
            continue
        if read["starts_task"]:
            name, phase, activity = _IDLE, owner.phase if owner else _IDLE, "idle"
        else:
            name, phase, activity = f"before {path.phase}", f"before {path.phase}", "compute"
        path.lead_in = len(paths)
        paths.append(_CallPath(path.lead_in, path.parent, name, "before", phase, activity))
    return pa.Table.from_pylist([vars(path) for path in paths], TABLES["paths"])


def _classify(read: dict[str, Any], number: int, parent: _CallPath | None) -> _CallPath:
    path = _CallPath(
        path=number,
        phase=read["caller"] or read["name"],
        activity="compute",
        naming_strength=_NAMING_STRENGTH.get(
            read["kind"], _NAMING_STRENGTH["task"] if read["starts_task"] else 0
        ),
        **{field: read[field] for field in ("parent", "name", "kind", "caller", "file", "line")},
    )
    if parent and parent.naming_strength > path.naming_strength:
        path.phase, path.naming_strength = parent.phase, parent.naming_strength
    if parent and parent.activity in ("communication", "io") and not read["starts_task"]:
        path.activity = parent.activity
    elif path.kind == "mpi":
        path.activity = activity_of(
            path.name, has_records=read["calls_with_records"] > 0, waits_for_file=read["waits_for_file"]
        )
    return path


def _owns_its_time(path: _CallPath) -> bool:
    return path.naming_strength > 0 or path.kind == "mpi"
