"""The conversion, from first to last: read, match, audit, publish."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..store.catalog import Draft
from ..store.errors import TracewindError
from ..store.manifest import Manifest
from ..store.run import Run
from ..store.schema import TABLES
from ..store.session import Session, fetch, open_session, run_script, stream, view_tables
from ..store.writer import write_problems, write_table
from .audit import find_problems
from .phases import build_paths
from .reading import SCRATCH_TABLES, Summary, read_archive

_SQL = Path(__file__).parent / "sql"
_MEMORY_LIMIT = "900MB"  # past it, matching spills to disk


def convert_archive(anchor: Path, draft: Draft, provenance: Mapping[str, Any]) -> Run:
    with tempfile.TemporaryDirectory(dir=draft.directory) as scratch:
        summary = read_archive(anchor, draft.directory, Path(scratch))
        if not summary.events:
            raise TracewindError(f"The archive {anchor} holds no events. Record the program again.")
        write_table(
            draft.directory, "locations", pa.Table.from_pylist(summary.locations, TABLES["locations"])
        )
        write_table(draft.directory, "paths", build_paths(summary.paths))
        with open_session(spill_in=Path(scratch), memory_limit=_MEMORY_LIMIT) as session:
            view_tables(session, draft.directory, ("locations", "paths", "spans"))
            view_tables(session, Path(scratch), SCRATCH_TABLES)
            session.execute("SET VARIABLE clock = ?", [summary.clock])
            for table in ("messages", "collectives", "breakdown"):
                run_script(session, _SQL / f"{table}.sql")
                write_table(draft.directory, table, stream(session, f"FROM {table}"))
            problems = find_problems(session, summary)
            elapsed_ns = _elapsed_ns(session, summary)
    write_problems(draft.directory, problems)
    return draft.publish(
        Manifest(
            kind="recorded",
            ranks=summary.ranks,
            clock=summary.clock,
            complete=all(problem.severity != "error" for problem in problems),
            events=summary.events,
            duration_ns=summary.duration_ns,
            elapsed_ns=elapsed_ns,
            provenance={**provenance, "creator": summary.creator},
        )
    )


def _elapsed_ns(session: Session, summary: Summary) -> int:
    sql = "SELECT max(start_ns) FILTER (is_finalize) - max(end_ns) FILTER (NOT is_finalize) FROM milestones"
    elapsed_ns: int | None = fetch(session, sql)[0][0].as_py()
    return summary.duration_ns if elapsed_ns is None else elapsed_ns
