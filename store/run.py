"""One stored run: a folder of Parquet files with a manifest."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from .errors import TracewindError
from .manifest import Manifest
from .problems import Problem
from .schema import TABLES


def table_file(directory: Path, table: str) -> Path:
    return directory / f"{table}.parquet"


@dataclass(frozen=True)
class Run:
    directory: Path
    manifest: Manifest

    @property
    def name(self) -> str:
        return self.directory.name

    def table(self, table: str) -> pa.Table:
        """One of the stored tables, whole."""
        path = table_file(self.directory, table)
        try:
            # Not a Python file: Arrow's threads may let go of it as Python exits, which aborts the process.
            with pa.OSFile(str(path)) as file:
                return pq.ParquetFile(file).read().select(TABLES[table].names)
        except (OSError, pa.ArrowException) as error:
            raise TracewindError(
                f"The run '{self.name}' is damaged: {path} cannot be read ({error}). "
                "Remove it with `tracewind runs rm`, and make it again."
            ) from error

    def row_count(self, table: str) -> int:
        with pa.OSFile(str(table_file(self.directory, table))) as file:
            return int(pq.read_metadata(file).num_rows)

    def problems(self) -> list[Problem]:
        return [Problem(**row) for row in self.table("problems").to_pylist()]
