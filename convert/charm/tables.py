"""Turns the notes on a Charm++ archive's spans into its tasks, chares, messages and syncs."""

from pathlib import Path

from ...store.session import Session, run_script, stream
from ...store.writer import write_table
from ..reading import Summary

_SQL = Path(__file__).parent
_TABLES = ("tasks", "stints", "chares", "sync_inputs", "sync_waits", "messages", "task_edges", "wakeups")


def write_charm_tables(session: Session, directory: Path, summary: Summary) -> None:
    """Leaves its views for the audit, in the schema `charm`."""
    session.execute("CREATE SCHEMA charm")
    session.execute(
        "CREATE TABLE charm.parameters AS SELECT unnest(?::BIGINT[]) AS parameter, unnest(?::TEXT[]) AS name",
        [list(summary.charm_parameters), list(summary.charm_parameters.values())],
    )
    run_script(session, _SQL / "tasks.sql")
    run_script(session, _SQL / "syncs.sql")
    for table in _TABLES:
        write_table(directory, table, stream(session, f"FROM charm.{table}"))
