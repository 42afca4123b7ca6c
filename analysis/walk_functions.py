"""Gives SQL the walks through time, which it cannot do itself, as functions from a run's name to a list of rows.

A view calls them on the rows of `runs`, so only the runs that a query asks about are walked.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import accumulate

import pyarrow as pa
from duckdb.func import PythonUDFType

from ..store.phases import PhaseRules
from ..store.run import Run
from ..store.session import Session
from .history import History

_PLACE = [("location", pa.int64()), ("path", pa.int32())]
_ROW_OF_WALK = {
    History.critical_path: pa.struct([*_PLACE, ("start_ns", pa.int64()), ("end_ns", pa.int64())]),
    History.delay_costs: pa.struct(
        [*_PLACE, ("link_id", pa.int32()), ("short_term_ns", pa.float64()), ("long_term_ns", pa.float64())]
    ),
    History.overlap: pa.struct([*_PLACE, ("flowing_ns", pa.int64()), ("open_ns", pa.int64())]),
    History.phase_overlap: pa.struct(
        [("phase", pa.string()), ("other_phase", pa.string()), ("together_ns", pa.int64())]
    ),
}


def register_walks(session: Session, runs: Sequence[Run], phases: PhaseRules) -> None:
    by_name = {run.name: run for run in runs}

    @lru_cache(maxsize=1)  # it is as large as the run
    def history_of(name: str) -> History | None:
        run = by_name.get(name)
        if run and run.manifest.times_are_real and run.row_count("spans"):
            return History(run, phases)
        return None

    for walk, row in _ROW_OF_WALK.items():
        [sql_type] = session.from_arrow(pa.schema([("rows", pa.list_(row))]).empty_table()).types
        function = _for_each_run(walk, row, history_of)
        session.create_function(
            f"_{walk.__name__}_of", function, [session.sqltype("VARCHAR")], sql_type, type=PythonUDFType.ARROW
        )


def _for_each_run(
    walk: Callable[[History], pa.Table], row: pa.StructType, history_of: Callable[[str], History | None]
) -> Callable[[pa.ChunkedArray], pa.Array]:
    @cache
    def rows_of(name: str) -> pa.Array:
        history = history_of(name)
        if history is None:
            return pa.array([], row)
        columns = walk(history).select(row.names).columns
        return pa.StructArray.from_arrays([column.combine_chunks() for column in columns], fields=list(row))

    def lists_of(names: pa.ChunkedArray) -> pa.Array:
        found = [rows_of(name) for name in names.to_pylist()]
        return pa.ListArray.from_arrays([0, *accumulate(map(len, found))], pa.concat_arrays(found))

    return lists_of
