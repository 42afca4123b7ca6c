"""The SCOREP_* variables of a capture: the user's own win, unless they would defeat tracing."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

_DEFAULTS = {
    "SCOREP_ENABLE_PROFILING": "false",
    # The usual timer counts cycles, whose rate Score-P has to estimate.
    "SCOREP_TIMER": "clock_gettime",
    # Score-P's own limits, 50 of each alive at once, are too low for many solvers.
    **{f"SCOREP_MPI_MAX_{kind}": "2048" for kind in ("COMMUNICATORS", "GROUPS", "WINDOWS", "EPOCHS")},
}
_REQUIRED = {
    "SCOREP_ENABLE_TRACING": "true",
    # A second MPI job then moves the first one's folder aside, which gives it away.
    "SCOREP_OVERWRITE_EXPERIMENT_DIRECTORY": "true",
    "SCOREP_TRACING_USE_SION": "false",
    "SCOREP_ENABLE_SYSTEM_TREE_SEQUENCE_DEFINITIONS": "false",
}
_SPELLINGS = {"yes": "true", "on": "true", "1": "true", "no": "false", "off": "false", "0": "false"}

_GROUPS = "SCOREP_MPI_ENABLE_GROUPS"
# Without one of these, communication would pass for computation, and nothing in the trace would tell.
_NEEDED_GROUPS = frozenset({"cg", "coll", "env", "io", "p2p", "rma", "topo", "xnonblock"})

_LEAST_BUFFER_MIB = 16
_MOST_BUFFER_MIB = 1024


def measurement_settings(
    environment: Mapping[str, str], experiment: Path, ranks: int | None, notify: Callable[[str], None]
) -> dict[str, str]:
    """All the SCOREP_* variables that the ranks need. Warns of each of the user's that is overruled."""
    own = {name: value for name, value in environment.items() if name.startswith("SCOREP_") and value}
    required = {**_REQUIRED, "SCOREP_EXPERIMENT_DIRECTORY": str(experiment)}
    for name, value in required.items():
        if name in own and _SPELLINGS.get(own[name].lower(), own[name].lower()) != value:
            notify(f"Warning: {name}={own[name]} is ignored, because a capture needs its own setting.")
    if _GROUPS in own and _lacks_needed_groups(own[_GROUPS]):
        required[_GROUPS] = f"{own[_GROUPS]},default"
        notify(f"Warning: {_GROUPS} leaves out calls that a replay needs, so 'default' is added to it.")
    return {**_DEFAULTS, "SCOREP_TOTAL_MEMORY": f"{_buffer_mib(ranks)}M", **own, **required}


def _lacks_needed_groups(setting: str) -> bool:
    enabled: set[str] = set()
    for word in re.split(r"[ ,:;]+", setting.lower()):
        name = word.removeprefix("~")
        groups = _NEEDED_GROUPS if name in ("all", "default") else {name}
        enabled = enabled | groups if word == name else enabled - groups
    return not enabled >= _NEEDED_GROUPS


def _buffer_mib(ranks: int | None) -> int:
    """A rank's share of a quarter of this machine's memory. Only the part that fills up is really taken."""
    memory_mib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20
    share_mib = memory_mib // 4 // (ranks or os.cpu_count() or 1)
    return min(max(share_mib, _LEAST_BUFFER_MIB), _MOST_BUFFER_MIB)
