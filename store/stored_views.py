"""Shows the tables of many runs in one session, each with a `run` column, in the schema `stored`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa

from .phases import PhaseRules, regrouped
from .run import Run, table_file
from .schema import TABLES
from .session import Session, parquet_scan
from .settings import scenario_table

STORED = ("runs", "scenarios", *TABLES)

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
        "precision": pa.float64(),
        "events": pa.int64(),
        "duration_ns": pa.int64(),
        "elapsed_ns": pa.int64(),
        "created": pa.string(),
    }
)


def manifest_table(runs: Sequence[Run]) -> pa.Table:
    return pa.Table.from_pylist(list(map(_manifest_row, runs)), _RUNS)


def _manifest_row(run: Run) -> dict[str, object]:
    manifest = run.manifest
    row = {"run": run.name, **vars(manifest)}
    if manifest.kind == "synthetic":
        return row | {"duration_ns": None, "elapsed_ns": None}
    return row | {"precision": manifest.precision if manifest.kind == "replayed" else None}


def view_runs(
    session: Session, runs: Sequence[Run], phases: PhaseRules | None = None, tables: Iterable[str] = STORED
) -> None:
    session.execute("CREATE SCHEMA IF NOT EXISTS stored")
    for table in tables:
        if table == "runs":
            _load(session, table, manifest_table(runs))
        elif table == "scenarios":
            _load(session, table, scenario_table(runs))
        elif table == "paths" and phases and runs:
            _load(session, table, pa.concat_tables(_regrouped_paths(run, phases) for run in runs))
        elif files := [table_file(run.directory, table) for run in runs if not run.predates(table)]:
            # DuckDB opens only the files that can pass a filter on an expression of `filename`.
            session.execute(
                f"CREATE VIEW stored.{table} AS SELECT string_split(filename, '/')[-2] AS run, "
                f"* EXCLUDE (filename) FROM {parquet_scan(files, TABLES[table], with_filename=True)}"
            )
        else:
            _load(session, table, TABLES[table].insert(0, _RUNS.field("run")).empty_table())


def readable_files(runs: Sequence[Run]) -> list[Path]:
    """All that the views may open."""
    return [table_file(run.directory, table) for run in runs for table in TABLES]


def _regrouped_paths(run: Run, phases: PhaseRules) -> pa.Table:
    paths = regrouped(run.table("paths"), phases)
    return paths.add_column(0, "run", pa.repeat(run.name, len(paths)))


def _load(session: Session, table: str, rows: pa.Table) -> None:
    session.register("rows", rows)
    session.execute(f"CREATE TABLE stored.{table} AS FROM rows")
    session.unregister("rows")
