"""The table of a study's points."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, fields
from itertools import islice
from typing import Any

import pyarrow as pa

from ...analysis import TimeSplit, compare_runs
from ...store.catalog import Store
from ...store.schema import TABLES
from ..toml_workloads import QUALIFIER
from .grid import Grid
from .standings import with_standings

_POINTS_PER_QUERY = 256
_FIGURES = {
    "status": pa.string(),
    "elapsed_ns": pa.int64(),
    "precision_used": pa.float64(),
    "best_ns": pa.int64(),
    "too_close": pa.bool_(),
    **{part.name: pa.float64() for part in fields(TimeSplit)},
    "complete": pa.bool_(),
    "error": pa.string(),
    "problems": pa.list_(pa.struct(TABLES["problems"])),
    "labels": pa.map_(pa.string(), pa.string()),
}


def results_table(grid: Grid, store: Store, replayed: Collection[str], errors: Mapping[str, str]) -> pa.Table:
    """`replayed` and `errors` are by the names of runs."""
    axes = [axis for axis in grid.study.swept if axis.key not in ("run", "platform")]
    values = {axis.key: {choice.label: choice.value for choice in axis.choices} for axis in axes}
    # A user's skeleton may name a parameter like one of the other columns.
    column_of = {key: QUALIFIER + key if key in (*_FIGURES, "parent") else key for key in values}
    types = {column_of[key]: pa.array(list(by_label.values())).type for key, by_label in values.items()}
    schema = pa.schema(dict.fromkeys(("run", "parent", "platform"), pa.string()) | types | _FIGURES)

    def batches() -> Iterator[pa.RecordBatch]:
        points = iter(grid)
        while some := list(islice(points, _POINTS_PER_QUERY)):
            figures = _figures(store, [point.run_name for point in some if point.run_name not in errors])
            rows = [
                {
                    "parent": point.source.name,
                    "platform": point.platform.name,
                    **{column_of[key]: values[key][point.labels[key]] for key in values},
                    "status": "failed" if name in errors else "replayed" if name in replayed else "reused",
                    "labels": list(point.labels.items()),
                    **({"error": errors[name], "problems": []} if name in errors else figures[name]),
                }
                for point in some
                for name in [point.run_name]
            ]
            yield pa.RecordBatch.from_pylist(rows, schema)

    return with_standings(pa.Table.from_batches(batches(), schema))


def _figures(store: Store, names: list[str]) -> dict[str, dict[str, Any]]:
    return {
        each.run: {
            "run": each.run,
            "elapsed_ns": each.elapsed_ns,
            "precision_used": each.precision,
            **asdict(each.time),
            "complete": each.complete,
            "problems": [asdict(problem) for problem in each.problems],
        }
        for each in compare_runs([store.open(name) for name in dict.fromkeys(names)]).runs
    }
