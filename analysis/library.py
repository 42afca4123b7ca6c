"""The SQL views over a set of runs."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import duckdb

from ..store.errors import TracewindError
from ..store.phases import PhaseRules, check_rules
from ..store.run import Run
from ..store.session import Session, interruptible, lasting_session, open_session
from ..store.stored_views import STORED, view_runs
from .definitions import definitions, needed_for
from .walk_functions import register_walks


class Library:
    """Creates views in a session as they are asked for, since each costs time for every run."""

    def __init__(self, session: Session, runs: Sequence[Run], phases: PhaseRules | None = None) -> None:
        check_rules(phases or {}, (run.table("paths") for run in runs))
        self._session, self._runs, self._phases = session, runs, phases
        self._missing_tables = list(STORED)
        self._missing = dict(definitions())
        register_walks(session, runs, phases or {})

    def define(self, names: Iterable[str] | None = None) -> None:
        """Creates what has one of these names, with all that it needs; by default, everything."""
        everything = (*self._missing, *(f"stored.{table}" for table in STORED))
        needed = needed_for(everything if names is None else names)
        for table in [table for table in self._missing_tables if f"stored.{table}" in needed]:
            view_runs(self._session, self._runs, self._phases, [table])
            self._missing_tables.remove(table)
        for name in [name for name in self._missing if name in needed]:
            self._session.execute(self._missing[name].sql)
            del self._missing[name]


@contextmanager
def open_library(
    runs: Sequence[Run], phases: PhaseRules | None = None, *, views: Iterable[str] | None = None
) -> Iterator[Session]:
    """A session with the `views`, or with all. `phases` regroups the runs' phases."""
    with open_session() as session:
        try:
            Library(session, runs, phases).define(views)
            yield session
        except (duckdb.IOException, duckdb.InvalidInputException) as error:
            raise unreadable(error) from error


def connect_library(runs: Sequence[Run], phases: PhaseRules | None = None) -> Session:
    """A session with all views, for the user to keep."""
    session = lasting_session()
    try:
        with interruptible(session):
            Library(session, runs, phases).define()
    except (duckdb.IOException, duckdb.InvalidInputException) as error:
        raise unreadable(error) from error
    return session


def unreadable(error: duckdb.Error | str) -> TracewindError:
    return TracewindError(
        f"A file cannot be read: {error}\nIf it is in a run, remove that with `tracewind runs rm`."
    )
