"""A run's Enters and Leaves in order, and when each location stops."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..store.columns import Columns, to_columns
from ..store.run import Run
from .cores import total_by_location

INITS = ("MPI_Init", "MPI_Init_thread")


def ordered_edges(spans: Columns, moved: Columns, paths: pa.Table) -> Columns:
    """Each has the `path` of the time that leads up to it. A row of `moved_time` follows its position's own."""
    lead_in = to_columns(paths.select(["lead_in"]))["lead_in"]
    sides = {
        "location": (spans["location"], spans["location"], moved["location"]),
        "path": (lead_in[spans["path"]], spans["path"], moved["path"]),
        "time_ns": (spans["start_ns"], spans["end_ns"], moved["end_ns"]),
    }
    # Stable sorts are quick on what is nearly in order. A replay of some steps has gaps in its positions.
    positions = np.concatenate([spans["span"], spans["end_position"], moved["position"]])
    order = np.argsort(positions, kind="stable")
    return {column: np.concatenate(values)[order] for column, values in sides.items()}


def first_rows(locations: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where each location's edges begin."""
    return np.flatnonzero(np.diff(locations, prepend=locations[:1] - 1))


def of_spans(spans: Columns, column: str, enters: NDArray[np.int64]) -> NDArray[np.int64]:
    """That column of the spans which these positions enter."""
    rows = np.flatnonzero(np.isin(spans["span"], enters))
    rows = rows[np.argsort(spans["span"][rows], kind="stable")]
    values: NDArray[np.int64] = spans[column][rows[np.searchsorted(spans["span"][rows], enters)]]
    return values


def is_call(paths: pa.Table, *names: str) -> NDArray[np.bool_]:
    """By path: one of these MPI calls."""
    return np.asarray(pc.and_(pc.is_in(paths["name"], pa.array(names)), pc.equal(paths["kind"], "mpi")), bool)


def stops_ns(run: Run, locations: NDArray[np.int64]) -> NDArray[np.int64]:
    """In a replay, when each main thread is done: it then idles, and nobody ends that."""
    breakdown, wakeups = run.table("breakdown"), run.table("wakeups")
    idle_ns = total_by_location(breakdown, breakdown["idle_ns"], locations)
    ended_ns = total_by_location(wakeups, pc.subtract(wakeups["end_ns"], wakeups["start_ns"]), locations)
    return run.manifest.elapsed_ns - (idle_ns - ended_ns)


def is_cut(run: Run) -> bool:
    """A replay of some steps has no edge where a rank stops."""
    return bool(run.manifest.provenance.get("scenario", {}).keys() & {"steps", "step_phase"})
