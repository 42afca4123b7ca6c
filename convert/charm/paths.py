"""Tells the runtime's call paths from the program's."""

from typing import Any

import pyarrow as pa

_RUNTIME_PREFIX = "Charm++ "
_SCHEDULER = "Charm++ scheduler"


def with_charm_activities(paths: pa.Table) -> pa.Table:
    """Only entry methods compute, and the time between them is the scheduler's, which has nothing to run."""
    rows = [path for path in paths.to_pylist() if path["kind"] != "before"]
    scheduler: dict[str, Any] = {"path": len(rows), "kind": "before", "activity": "idle"}
    for path in rows:
        if path["name"].startswith(_RUNTIME_PREFIX):
            path.update(kind="runtime", activity="sync")
        path["lead_in"] = scheduler["path"] if path["parent"] is None else path["parent"]
    return pa.Table.from_pylist([*rows, {**scheduler, "name": _SCHEDULER, "phase": _SCHEDULER}], paths.schema)
