"""Looking into the store."""

import pyarrow as pa

from ..analysis import run_query
from ..store.phases import PhaseRules
from ..store.stored_views import manifest_table
from .arguments import StoreLike, store_at


def query(sql: str, *, phases: PhaseRules | None = None, store: StoreLike = None) -> pa.Table:
    """Runs `sql` on the views of docs/sql.md, which span all runs in the store."""
    return run_query(store_at(store).runs(), sql, phases)


def runs(*, store: StoreLike = None) -> pa.Table:
    """The stored runs, the oldest first."""
    return manifest_table(store_at(store).runs()).sort_by("created")


def remove_run(name: str, *, store: StoreLike = None) -> None:
    store_at(store).remove(name)
