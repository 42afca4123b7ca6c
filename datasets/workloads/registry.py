"""The shipped workloads. A new one is a module in `codes`, and a word here."""

import os
from pathlib import Path

from ...store.errors import TracewindError, suggest
from .codes import gcr, halo, transpose
from .user_file import load_workload
from .workload import Workload

WORKLOADS: dict[str, Workload] = {code.WORKLOAD.name: code.WORKLOAD for code in (gcr, halo, transpose)}


def find_workload(name: str | os.PathLike[str]) -> Workload:
    """A shipped one, or the skeleton in a Python file, which is run to find it."""
    name = os.fspath(name)
    if name.endswith(".py"):
        return load_workload(Path(name))
    if name not in WORKLOADS:
        raise TracewindError(
            f"There is no workload '{name}'.{suggest(name, WORKLOADS)} "
            f"Use {', '.join(WORKLOADS)}, or a skeleton's file, whose name ends in .py."
        )
    return WORKLOADS[name]
