"""The loose types that the API takes."""

import os
from collections.abc import Mapping, Sequence

from ..store.catalog import Store
from ..store.errors import TracewindError
from ..store.run import Run

PathLike = str | os.PathLike[str]
"""A path. For a platform it can also be a shipped one's name."""

StoreLike = Store | PathLike | None
"""A store, or its folder. None is the store of the `Run` that is given, else the default one."""

RunLike = str | Run
"""A stored run, or its name."""

Settings = Mapping[str, object] | None
"""A scenario, as `--set` gives it. Counts, factors and switches can be Python's own; a quantity is text with a unit."""

Command = Sequence[str | os.PathLike[str] | int]
"""A program and its arguments, word by word. No shell reads it."""


def store_at(store: StoreLike) -> Store:
    return store if isinstance(store, Store) else Store(store)


def find_runs(runs: RunLike | Sequence[RunLike], store: StoreLike) -> tuple[Store, list[str]]:
    """The one store that holds `runs`, and their names."""
    runs = [runs] if isinstance(runs, RunLike) else runs
    opened = [run for run in runs if isinstance(run, Run)]
    store = store_at(opened[0].directory.parent if store is None and opened else store)
    for run in opened:
        if run.directory.parent.resolve() != store.directory.resolve():
            raise TracewindError(
                f"The run '{run.name}' is in the store {run.directory.parent}, not in {store.directory}. "
                "Give runs of one store."
            )
        if store.open(run.name).manifest.identity != run.manifest.identity:
            raise TracewindError(
                f"The run '{run.name}' was removed, and another has taken its name. For that one, give the name."
            )
    return store, [run.name if isinstance(run, Run) else run for run in runs]


def find_run(run: RunLike, store: StoreLike) -> tuple[Store, str]:
    store, [name] = find_runs(run, store)
    return store, name


def words_of(command: Command) -> list[str]:
    return [str(word) if isinstance(word, int) else os.fspath(word) for word in command]
