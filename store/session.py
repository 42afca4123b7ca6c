"""DuckDB sessions over Parquet files. No database file holds data."""

import atexit
import glob
import shutil
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import duckdb
import pyarrow as pa

from .run import Run, table_file
from .schema import TABLES
from .writer import ROWS_PER_GROUP

Session = duckdb.DuckDBPyConnection

_SQL_TYPES = {
    pa.int32(): "INTEGER",
    pa.int64(): "BIGINT",
    pa.float64(): "DOUBLE",
    pa.string(): "VARCHAR",
    pa.bool_(): "BOOLEAN",
}


@contextmanager
def open_session(*, spill_in: Path | None = None, memory_limit: str | None = None) -> Iterator[Session]:
    """An empty session that never reaches for the network, and spills to a folder of its own."""
    with (
        tempfile.TemporaryDirectory(prefix="tracewind-", dir=spill_in) as spill,
        _connect(spill, memory_limit=memory_limit) as session,
        interruptible(session),
    ):
        yield session


def lasting_session() -> Session:
    """A session for the user to keep, whose SQL can name their Python variables."""
    # DuckDB makes this folder when it first spills, and deletes it on closing.
    return _connect(f"{_private_folder()}/{uuid.uuid4().hex}", sees_variables=True)


@cache
def _private_folder() -> str:
    """No other user can read it, and it is deleted when Python exits."""
    folder = tempfile.mkdtemp(prefix="tracewind-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def _connect(spill: str, *, memory_limit: str | None = None, sees_variables: bool = False) -> Session:
    settings: dict[str, str | bool | int | float | list[str]] = {
        "temp_directory": spill,
        "autoinstall_known_extensions": False,
        "python_enable_replacements": sees_variables,
    }
    if memory_limit:
        settings["memory_limit"] = memory_limit
    session = duckdb.connect(config=settings)
    hide_progress_bar(session)
    return session


def hide_progress_bar(session: Session) -> None:
    # In Jupyter without ipywidgets it is off already, and DuckDB refuses to set it at all.
    if session.execute("SELECT current_setting('enable_progress_bar')").fetchall() == [(True,)]:
        session.execute("SET enable_progress_bar = false")


@contextmanager
def interruptible(session: Session) -> Iterator[None]:
    """DuckDB turns Ctrl-C during a query into an error of its own. This turns it back, and stops the query."""
    try:
        yield
    except RuntimeError as error:
        if isinstance(error.__cause__, KeyboardInterrupt):
            session.interrupt()
            raise type(error.__cause__) from None
        raise


def sql_text(text: str) -> str:
    """`text` as an SQL literal, for the statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def parquet_scan(
    files: Sequence[Path], schema: pa.Schema | None = None, *, with_filename: bool = False
) -> str:
    """SQL that reads exactly these files, whatever characters their paths hold.

    With a `schema` it has those columns, null where a file lacks one, and no file is opened to find them.
    """
    patterns = ", ".join(sql_text(glob.escape(str(file))) for file in files)
    options = f"hive_partitioning = false, filename = {with_filename}"
    if schema is not None:
        columns = (
            f"'{field.name}': {{name: '{field.name}', type: '{_SQL_TYPES[field.type]}', default_value: NULL}}"
            for field in schema
        )
        options += f", schema = MAP {{{', '.join(columns)}}}"
    return f"read_parquet([{patterns}], {options})"


def view_run(session: Session, run: Run, tables: Sequence[str]) -> None:
    """Shows tables of a stored run as views of the same names."""
    for table in tables:
        if run.predates(table):
            session.from_arrow(run.table(table)).create(table)
        else:
            scan = parquet_scan([table_file(run.directory, table)], TABLES[table])
            session.execute(f"CREATE VIEW {table} AS FROM {scan}")


def view_tables(session: Session, directory: Path, tables: Sequence[str]) -> None:
    """The same for the files of a run that is being written."""
    for table in tables:
        session.execute(f"CREATE VIEW {table} AS FROM {parquet_scan([table_file(directory, table)])}")


def stream(session: Session, sql: str) -> pa.RecordBatchReader:
    return session.sql(sql).to_arrow_reader(ROWS_PER_GROUP)


def fetch(session: Session, sql: str, parameters: object = None) -> pa.Table:
    return session.sql(sql, params=parameters).to_arrow_table()


def run_script(session: Session, script: Path) -> None:
    session.execute(script.read_text(encoding="utf-8"))


def count_rows(session: Session, sql: str) -> int:
    return int(fetch(session, f"SELECT count(*) FROM ({sql})")[0][0].as_py())
