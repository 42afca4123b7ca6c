"""Finds a recording's wait states. docs/waiting.md defines them."""

from pathlib import Path

from ..store.session import Session, count_rows, run_script, stream, view_tables
from ..store.writer import TableWriter
from .matching import SQL


def write_waits(session: Session, directory: Path) -> None:
    """Adds to the `arrivals` that matching has left, writes `waits`, and shows it as a view."""
    run_script(session, SQL / "collective_waits.sql")
    if count_rows(session, "FROM rma_records LIMIT 1"):
        for script in ("epoch_waits", "lock_waits", "progress_waits"):
            run_script(session, SQL / f"{script}.sql")
    run_script(session, SQL / "waits.sql")
    with TableWriter(directory, "waits") as writer:
        for view in ("longest_waits", "thread_waits"):
            for batch in stream(session, f"FROM {view}"):
                writer.write(batch)
    session.execute("DROP TABLE arrivals")
    view_tables(session, directory, ["waits"])
