"""Shows pauses on each location's timeline, as rows of `moved_time`."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...store.columns import Columns, joined, selected, to_arrow, to_columns
from ..timeline import Array
from .clock import Clock


def moved_time(
    tables: dict[str, pa.Table], locations: pa.Table, clock: Clock, pause_paths: Array
) -> pa.Table:
    """A pause cuts the stretch that it falls in. `tables` are in the program's time, and the result in the job's."""
    moved = to_columns(tables["moved_time"])
    groups = [moved | {"end_ns": clock.job_ns(moved["end_ns"])}]
    edges = _edges(tables)
    mains = set(locations.filter(pc.field("thread") == 0)["location"].to_pylist())
    is_first_at_its_time = np.diff(clock.at_ns, prepend=-1) > 0
    firsts = np.flatnonzero(np.diff(edges["location"], prepend=-1)).tolist()
    for first, end in zip(firsts, [*firsts[1:], len(edges["location"])], strict=False):
        following = first + np.searchsorted(edges["end_ns"][first:end], clock.at_ns, "right")
        pauses = np.flatnonzero((following > first) & (following < end))
        if edges["location"][first] not in mains:  # which is idle outside its regions, paused or not
            pauses = pauses[~edges["ends_gap"][following[pauses]]]
        cut = following[pauses]
        place = {name: edges[name][cut - 1] for name in ("location", "position")}
        has_begun = is_first_at_its_time[pauses] & (edges["end_ns"][cut - 1] < clock.at_ns[pauses])
        groups.append(
            selected(place | {"path": edges["path"][cut], "end_ns": clock.start_ns[pauses]}, has_begun)
        )
        groups.append(place | {"path": pause_paths[pauses], "end_ns": clock.end_ns[pauses]})
    return to_arrow(joined(groups)).sort_by([("position", "ascending"), ("end_ns", "ascending")])


def _edges(tables: dict[str, pa.Table]) -> Columns:
    """Where each stretch ends, in order, with the path that it is charged to."""
    spans, moved = to_columns(tables["spans"]), to_columns(tables["moved_time"])
    lead_in = to_columns(tables["paths"].select(["lead_in"]))["lead_in"][spans["path"]]
    is_idle = np.asarray(pc.equal(tables["paths"]["activity"], "idle"))
    enters = {
        "location": spans["location"],
        "position": spans["span"],
        "path": lead_in,
        "end_ns": spans["start_ns"],
        "ends_gap": (spans["depth"] == 0) & ~is_idle[lead_in],
    }
    leaves = spans | {"position": spans["end_position"]}
    edges = joined(
        [enters, *(each | {"ends_gap": np.zeros(len(each["path"]), bool)} for each in (leaves, moved))]
    )
    return selected(edges, np.argsort(edges["position"], kind="stable"))
