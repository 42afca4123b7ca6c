"""Shows the tables of many runs in one session, each with a `run` column, in the schema `stored`."""

from collections.abc import Sequence

import pyarrow as pa

from .run import Run, table_file
from .schema import TABLES
from .session import Session, parquet_scan

# A manifest's fields, but for the first.
_RUNS = pa.schema(
    {
        "run": pa.string(),
        "kind": pa.string(),
        "parent": pa.string(),
        "platform": pa.string(),
        "ranks": pa.int32(),
        "clock": pa.string(),
        "complete": pa.bool_(),
        "detail": pa.string(),
        "events": pa.int64(),
        "duration_ns": pa.int64(),
        "elapsed_ns": pa.int64(),
        "created": pa.string(),
    }
)


def manifest_table(runs: Sequence[Run]) -> pa.Table:
    return pa.Table.from_pylist([{"run": run.name, **vars(run.manifest)} for run in runs], _RUNS)


def view_runs(session: Session, runs: Sequence[Run]) -> None:
    session.execute("CREATE SCHEMA stored")
    _load(session, "runs", manifest_table(runs))
    for table, schema in TABLES.items():
        if runs:
            # DuckDB opens only the files that can pass a filter on an expression of `filename`.
            scan = parquet_scan([table_file(run.directory, table) for run in runs], with_filename=True)
            session.execute(
                f"CREATE VIEW stored.{table} AS "
                f"SELECT string_split(filename, '/')[-2] AS run, * EXCLUDE (filename) FROM {scan}"
            )
        else:
            _load(session, table, schema.insert(0, _RUNS.field("run")).empty_table())


def _load(session: Session, table: str, rows: pa.Table) -> None:
    session.register("rows", rows)
    session.execute(f"CREATE TABLE stored.{table} AS FROM rows")
    session.unregister("rows")
