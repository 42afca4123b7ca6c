"""Keeps a query from writing.

DuckDB's settings shut it out of all files but the runs' tables. They cannot make those read-only, so whatever could
write to a file is also refused before it runs.
"""

import glob
import re
from collections.abc import Iterable
from pathlib import Path

import duckdb

from ...store.errors import TracewindError
from ...store.session import Session, sql_text
from .statements import Statement, walk

_READING_NODES = {"SELECT_NODE", "SET_OPERATION_NODE", "CTE_NODE", "RECURSIVE_CTE_NODE"}
# What CREATE makes of these kinds lives in the session's memory.
_READING_OPENINGS = re.compile(
    r"(explain (analyze )?)?(select|from|with|pivot|unpivot|values|describe|summarize|\() "
    r"|create (or replace )?(temp |temporary )?(view|table|macro|function|type) "
)
# Others turn on logs and profiles, which are files, or run text as SQL.
_READING_FUNCTIONS = re.compile(
    r"range|generate_series|unnest|repeat(_row)?|json_each|json_tree|summary|query_table|glob|sniff_csv"
    r"|(duckdb|pragma|pg|icu|read|parquet)_\w+"
)
# These two look at bare text, strings and comments included, so they find too much and never too little.
_COPY = re.compile(r"(?<!['\"\w])copy\b", re.ASCII)
_CALL = re.compile(r"(\w+)[\"`]?[^!-~]*(?:\(|/\*|--)", re.ASCII)


def confine(session: Session, files: Iterable[Path]) -> None:
    """For good: the session can open only these files, load no extension, and change no setting."""
    # A scan names a file by a pattern, and both are checked.
    paths = {spelling for file in files for spelling in (str(file), glob.escape(str(file)))}
    session.execute(f"SET allowed_paths = [{', '.join(map(sql_text, paths))}]")
    session.execute("SET autoload_known_extensions = false")
    session.execute("SET enable_external_access = false")
    session.execute("SET lock_configuration = true")


def check_reads_only(session: Session, statement: Statement) -> None:
    if statement.tree is None:
        text = statement.sql.lower()
        only_reads = bool(_READING_OPENINGS.match(_opening(text))) and not _COPY.search(text)
        called = set(_CALL.findall(text))
    else:
        # A WITH clause can hold a COPY or an INSERT.
        types = {str(node.get("type")) for node in walk(statement.tree)}
        only_reads = _READING_NODES.issuperset(each for each in types if each.endswith("_NODE"))
        called = statement.table_functions()
    if not only_reads:
        raise TracewindError("A query may only read. To save a result, use --format and redirect the output.")
    doubtful = {name for name in called if not _READING_FUNCTIONS.fullmatch(name)}
    if doubtful and (refused := doubtful & _table_functions(session)):
        raise TracewindError(f"A query may only read, and {min(refused)}() can do more. Leave it out.")


def _opening(sql: str) -> str:
    """The first few tokens without comments, each followed by a space."""
    data = sql.encode()
    starts = [start for start, kind in duckdb.tokenize(sql) if kind != duckdb.token_type.comment]
    words = (re.match(rb"\w+|.?", data[start:]) for start in starts[:6])
    return "".join(f"{word[0].decode(errors='replace')} " for word in words if word)


def _table_functions(session: Session) -> set[str]:
    functions = "SELECT function_name FROM system.main.duckdb_functions() WHERE function_type = 'table'"
    return {name for (name,) in session.execute(functions).fetchall()}
