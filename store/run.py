"""One stored run: a folder of Parquet files with a manifest."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from .errors import TracewindError, suggest
from .manifest import Manifest
from .problems import Problem
from .schema import PROGRAM_TABLES, TABLES
from .units import counted, format_duration, format_share


def table_file(directory: Path, table: str) -> Path:
    return directory / f"{table}.parquet"


@dataclass(frozen=True)
class Run:
    """A stored run: a recording, a skeleton or a replay. `manifest.elapsed_ns` is the time that is compared."""

    directory: Path
    manifest: Manifest

    @property
    def name(self) -> str:
        """Its value in the column `run` of each view."""
        return self.directory.name

    def __repr__(self) -> str:
        manifest = self.manifest
        timeless = "no times" if manifest.kind == "synthetic" else "CPU clock"
        facts = [
            f"{manifest.parent!r} on {manifest.platform!r}" if manifest.kind == "replayed" else manifest.kind,
            counted(manifest.ranks, "rank"),
            format_duration(manifest.elapsed_ns) if manifest.times_are_real else timeless,
            *([f"within {format_share(manifest.precision)}"] if manifest.precision else []),
            *(["summary"] if manifest.is_summary else []),
            *([] if manifest.complete else ["incomplete"]),
        ]
        return f"<Run {self.name!r}: {', '.join(facts)}>"

    def table(self, table: str, columns: Sequence[str] | None = None) -> pa.Table:
        """One of the stored tables as docs/store.md describes it: whole, or only these `columns`."""
        path = self._file_of(table)
        schema = (TABLES | PROGRAM_TABLES)[table]
        names = list(schema.names if columns is None else columns)
        if unknown := [name for name in names if name not in schema.names]:
            raise TracewindError(
                f"The table '{table}' has no column '{unknown[0]}'. It has {', '.join(schema.names)}."
            )
        if self.predates(table):
            return schema.empty_table().select(names)
        try:
            # Not a Python file: Arrow's threads may let go of it as Python exits, which aborts the process.
            with pa.OSFile(str(path)) as file:
                return _read_columns(pq.ParquetFile(file), schema, names)
        except (OSError, KeyError, pa.ArrowException) as error:
            raise TracewindError(
                f"The run '{self.name}' is damaged: {path} cannot be read ({error}). "
                "Remove it with `tracewind runs rm`, and make it again."
            ) from error

    def row_count(self, table: str) -> int:
        """The length of a stored table, without reading it."""
        path = self._file_of(table)
        if self.predates(table):
            return 0
        with pa.OSFile(str(path)) as file:
            return int(pq.read_metadata(file).num_rows)

    def predates(self, table: str) -> bool:
        """Whether it was stored before Tracewind had this table, which then reads as empty."""
        is_listed = table in self.manifest.tables or table in PROGRAM_TABLES
        return not (is_listed or table_file(self.directory, table).exists())

    def problems(self) -> list[Problem]:
        """Whatever was missing, repaired or assumed in making it."""
        return [Problem(**row) for row in self.table("problems").to_pylist()]

    def _file_of(self, table: str) -> Path:
        if table not in TABLES and not (table in PROGRAM_TABLES and self.manifest.kind == "synthetic"):
            raise TracewindError(
                f"A run stores no table '{table}'.{suggest(str(table), TABLES)} It stores {', '.join(TABLES)}; "
                "`query` gives the other views."
            )
        return table_file(self.directory, table)


def _read_columns(file: pq.ParquetFile, schema: pa.Schema, names: list[str]) -> pa.Table:
    """A nullable column that was added since the file was written is null."""
    stored = file.schema_arrow.names
    rows = file.read([name for name in names if name in stored])
    for field in map(schema.field, names):
        if field.nullable and field.name not in stored:
            rows = rows.append_column(field, pa.nulls(file.metadata.num_rows, field.type))
    return rows.select(names)
