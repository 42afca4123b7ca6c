"""Looking into the store."""

from contextlib import AbstractContextManager

import pyarrow as pa

from ..analysis import Console, View, describe_views, open_console, run_query
from ..analysis.library import open_library
from ..store.phases import PhaseRules
from ..store.session import Session
from ..store.stored_views import manifest_table
from .arguments import StoreLike, store_at
from .reporter import SILENT, Reporter


def query(
    sql: str, *, phases: PhaseRules | None = None, store: StoreLike = None, reporter: Reporter = SILENT
) -> pa.Table:
    """Runs `sql`, which can only read, on the views of docs/views.md. They span all runs in the store.

    `phases` regroups phases: each name takes the call paths that its regular expression matches.
    """
    return run_query(store_at(store), sql, phases, reporter.note)


def console(
    *, phases: PhaseRules | None = None, store: StoreLike = None, reporter: Reporter = SILENT
) -> AbstractContextManager[Console]:
    """For several queries in a row, each of which sees the views and tables that those before it created."""
    return open_console(store_at(store), phases, reporter.note)


def connect(*, phases: PhaseRules | None = None, store: StoreLike = None) -> AbstractContextManager[Session]:
    """A plain DuckDB connection with all views, for notebooks. Nothing keeps it from writing files."""
    return open_library(store_at(store).runs(), phases)


def views(name: str | None = None) -> list[View]:
    """What the views and their columns mean: all, or the one with this name."""
    return describe_views(name)


def runs(*, store: StoreLike = None) -> pa.Table:
    """The stored runs, the oldest first."""
    return manifest_table(store_at(store).runs()).sort_by("created")


def remove_run(name: str, *, store: StoreLike = None) -> None:
    store_at(store).remove(name)
