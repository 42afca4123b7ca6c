"""The SQL views over a set of runs, and users' queries on them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from graphlib import TopologicalSorter
from pathlib import Path

import duckdb
import pyarrow as pa

from ..store.errors import TracewindError
from ..store.phases import PhaseRules, check_rules
from ..store.run import Run
from ..store.session import Session, open_session, run_script
from ..store.stored_views import view_runs
from .walk_functions import register_walks

_SQL = Path(__file__).parent / "sql"
_NEEDS = re.compile(r"^-- Needs: (.*)", re.MULTILINE)
# CREATE touches only the session's memory. All else could write a file, or load code.
_HARMLESS = {duckdb.StatementType.SELECT, duckdb.StatementType.CREATE, duckdb.StatementType.MULTI}


@contextmanager
def open_library(runs: Sequence[Run], phases: PhaseRules | None = None) -> Iterator[Session]:
    check_rules(phases or {}, (run.table("paths") for run in runs))
    with open_session() as session:
        try:
            view_runs(session, runs, phases)
            register_walks(session, runs)
            for script in _scripts():
                run_script(session, script)
            yield session
        except (duckdb.IOException, duckdb.InvalidInputException) as error:
            raise TracewindError(
                f"A file cannot be read: {error}\nIf it is in a run, remove that with `tracewind runs rm`."
            ) from error


def _scripts() -> Iterator[Path]:
    """Each after those that its `-- Needs:` line names."""
    needs = {
        script.stem: re.findall(r"\w+", " ".join(_NEEDS.findall(script.read_text(encoding="utf-8"))))
        for script in sorted(_SQL.glob("*.sql"))
    }
    return (_SQL / f"{name}.sql" for name in TopologicalSorter(needs).static_order())


def run_query(runs: Sequence[Run], sql: str, phases: PhaseRules | None = None) -> pa.Table:
    """The result of the last statement in `sql`."""
    with open_library(runs, phases) as session:
        try:
            _check_reads_only(session, sql)
            return session.sql(sql).to_arrow_table()
        except duckdb.Error as error:
            views = session.sql("SELECT view_name FROM duckdb_views WHERE schema_name = 'main' ORDER BY 1")
            names = ", ".join(name for (name,) in views.fetchall())
            raise TracewindError(
                f"The query failed. {str(error).strip()}\nThe views are {names}; DESCRIBE shows columns."
            ) from error


def _check_reads_only(session: Session, sql: str) -> None:
    kinds = [statement.type for statement in session.extract_statements(sql)]
    if not _HARMLESS.issuperset(kinds):
        raise TracewindError("A query may only read. To save a result, use --format and redirect the output.")
    if not kinds or kinds[-1] == duckdb.StatementType.CREATE:
        raise TracewindError("The query asks for nothing. End it with a SELECT, such as: SELECT * FROM runs")
