"""Gives SQL the walks through time, which it cannot do itself, as functions from a run's name to a list of rows.

A view calls them on the rows of `runs`, so only the runs that a query asks about are walked.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from typing import TypeVar

import pyarrow as pa
from duckdb.func import PythonUDFType

from ..store.phases import PhaseRules
from ..store.run import Run
from ..store.session import Session
from .cores import core_locations, has_tasks
from .history import History
from .task_graph import TaskGraph

Walked = TypeVar("Walked")


def _numbers(*names: str) -> list[tuple[str, pa.DataType]]:
    return [(name, pa.int64()) for name in names]


_PLACE = [("location", pa.int64()), ("path", pa.int32())]
_RANK = ("rank", pa.int32())
_SPANS = ("span_ns", "least_span_ns")
_ROW_OF_WALK: dict[Callable[[History], pa.Table], pa.StructType] = {
    History.critical_path: pa.struct([*_PLACE, *_numbers("start_ns", "end_ns")]),
    History.delay_costs: pa.struct(
        [*_PLACE, ("link_id", pa.int32()), ("short_term_ns", pa.float64()), ("long_term_ns", pa.float64())]
    ),
    History.overlap: pa.struct([*_PLACE, *_numbers("flowing_ns", "open_ns")]),
    History.phase_overlap: pa.struct(
        [("phase", pa.string()), ("other_phase", pa.string()), ("together_ns", pa.int64())]
    ),
}
_ROW_OF_GRAPH_WALK: dict[Callable[[TaskGraph], pa.Table], pa.StructType] = {
    TaskGraph.task_work: pa.struct(_numbers("task", "work_ns", "earliest_start_ns", "earliest_end_ns")),
    TaskGraph.parallelism: pa.struct([_RANK, *_numbers("tasks", "work_ns", "serial_ns", *_SPANS)]),
    TaskGraph.parallel_regions: pa.struct(
        [_RANK, ("path", pa.int32()), *_numbers("start_ns", "end_ns", "threads", "tasks", "work_ns", *_SPANS)]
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

    @lru_cache(maxsize=1)
    def graph_of(name: str) -> TaskGraph | None:
        run = by_name.get(name)
        return TaskGraph(run) if run and has_tasks(run) else None

    _register(session, _ROW_OF_WALK, history_of)
    _register(session, _ROW_OF_GRAPH_WALK, graph_of)
    _register(session, {core_locations: pa.struct(_numbers("location"))}, by_name.get)


def _register(
    session: Session,
    rows: Mapping[Callable[[Walked], pa.Table], pa.StructType],
    subject_of: Callable[[str], Walked | None],
) -> None:
    for walk, row in rows.items():
        [sql_type] = session.from_arrow(pa.schema([("rows", pa.list_(row))]).empty_table()).types
        function = _for_each_run(walk, row, subject_of)
        session.create_function(
            f"_{walk.__name__}_of", function, [session.sqltype("VARCHAR")], sql_type, type=PythonUDFType.ARROW
        )


def _for_each_run(
    walk: Callable[[Walked], pa.Table], row: pa.StructType, subject_of: Callable[[str], Walked | None]
) -> Callable[[pa.ChunkedArray], pa.Array]:
    @cache
    def rows_of(name: str) -> pa.Array:
        subject = subject_of(name)
        if subject is None:
            return pa.array([], row)
        columns = walk(subject).select(row.names).columns
        return pa.StructArray.from_arrays([column.combine_chunks() for column in columns], fields=list(row))

    def lists_of(names: pa.ChunkedArray) -> pa.Array:
        found = [rows_of(name) for name in names.to_pylist()]
        return pa.ListArray.from_arrays([0, *accumulate(map(len, found))], pa.concat_arrays(found))

    return lists_of
