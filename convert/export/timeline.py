"""A run's timeline as the native writers take it: the sorted rows of writers/timeline.hpp."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from ...store.columns import Columns, to_columns
from ...store.errors import TracewindError
from ...store.run import Run
from ...store.session import Session, fetch, hide_progress_bar, open_session, run_script, stream, view_run

SQL = Path(__file__).parent / "sql"
_TABLES = (
    "locations",
    "paths",
    "spans",
    "messages",
    "collectives",
    "peer_bytes",
    "rma",
    "counters",
    "metrics",
)
MEMORY_LIMIT = "900MB"  # past it, sorting spills to disk

Row = dict[str, Any]


class Timeline:
    def __init__(self, run: Run, session: Session, on_progress: Callable[[float], None]) -> None:
        self.run = run
        self.session = session
        self._on_progress = on_progress
        view_run(session, run, _TABLES)
        run_script(session, SQL / "timeline.sql")

    @property
    def title(self) -> str:
        manifest = self.run.manifest
        if manifest.kind == "replayed":
            return f"{self.run.name}: predicted on {manifest.platform}"
        if not manifest.times_are_real:
            return f"{self.run.name}: recorded on shared cores, so its waits are not real"
        return f"{self.run.name}: {manifest.kind}"

    def rows(self, sql: str) -> list[Row]:
        return list(fetch(self.session, sql).to_pylist())

    def batches(self, view: str) -> Iterator[Columns]:
        # A connection has one result open at a time.
        with self.session.cursor() as connection:
            hide_progress_bar(connection)
            for batch in stream(connection, f"FROM {view}"):
                yield to_columns(pa.table(batch))

    def edges(self) -> Iterator[Columns]:
        done, total = 0, 2 * self.run.row_count("spans")
        for batch in self.batches("edges"):
            self._on_progress(done / total)
            done += len(batch["position"])
            yield batch


@contextmanager
def open_timeline(run: Run, spill_in: Path, on_progress: Callable[[float], None]) -> Iterator[Timeline]:
    try:
        with open_session(spill_in=spill_in, memory_limit=MEMORY_LIMIT) as session:
            timeline = Timeline(run, session, on_progress)
            if not run.row_count("spans") + run.row_count("metrics"):
                raise TracewindError(
                    f"The run '{run.name}' holds no timeline. --format arrow exports what it does hold."
                )
            yield timeline
    except (duckdb.IOException, duckdb.InvalidInputException) as error:
        raise TracewindError(
            f"The run '{run.name}' cannot be exported: {error}\n"
            "Check that the disk has free space. If a file of the run is damaged, make the run again."
        ) from error
