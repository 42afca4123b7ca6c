"""Runs a command under Score-P, and moves its archive to where the built-in back end would leave one."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from ...store.errors import TracewindError
from .. import processes
from ..archive import ANCHOR, ARCHIVE_FILES
from ..launcher import Launch, preloaded, with_forwarded
from ..openmp import calls_openmp
from .crowding import crowding_warnings
from .installation import find_scorep
from .outcome import SYMPTOMS, check_ending, check_messages, warnings
from .preload import Preload, check_same_mpi, prepare_preload
from .settings import measurement_settings
from .stderr import watching_stderr


def record_scorep(
    command: Sequence[str],
    launch: Launch,
    directory: Path,
    parts: Path,
    *,
    instrumented: bool,
    ranks: int | None,
    clock: str,
    window: tuple[float, float | None] | None,
    notify: Callable[[str], None],
    stdout: processes.Stream,
    cwd: Path | None,
) -> tuple[Path, str]:
    """Leaves the archive in `directory`, by way of `parts`. Returns its anchor file and the clock used."""
    _check_request(clock, window)
    cwd = cwd or Path.cwd()
    preload = None
    if not instrumented:
        preload = prepare_preload(find_scorep(), notify)
        check_same_mpi(preload, command, cwd)
        if calls_openmp(command, cwd):
            notify(
                "Warning: a preloaded Score-P records none of the program's OpenMP. Use --backend builtin, "
                "or build it with 'scorep --thread=omp'."
            )
    experiment = parts / "experiment"
    settings = measurement_settings(launch.environment, experiment, ranks, notify)

    with _measured(launch, settings, preload) as launch, watching_stderr(SYMPTOMS) as (stderr, seen):
        status = processes.run(
            launch.command, environment=launch.environment, cwd=cwd, stdout=stdout, stderr=stderr
        )
    check_messages(seen, settings)
    check_ending(command, cwd, status, seen, experiment)

    anchor = _move_archive(experiment, directory)
    for warning in (*warnings(seen, settings), *crowding_warnings(anchor, ranks)):
        notify(warning)
    return anchor, "wall"


def _check_request(clock: str, window: tuple[float, float | None] | None) -> None:
    remedy = "or use --backend builtin on a program that is not instrumented"
    if clock == "cpu":
        raise TracewindError(f"Score-P has only the wall clock. Leave out --clock cpu, {remedy}.")
    if window is not None:
        raise TracewindError(f"Score-P records whole runs only. Leave out --window, {remedy}.")


@contextlib.contextmanager
def _measured(launch: Launch, settings: Mapping[str, str], preload: Preload | None) -> Iterator[Launch]:
    if preload is None:
        yield with_forwarded(Launch(launch.command, {**launch.environment, **settings}), list(settings))
        return
    libraries = filter(None, (launch.environment.get("LD_PRELOAD"), *preload.adapters))
    with_adapters = Launch(launch.command, {**launch.environment, "LD_PRELOAD": ":".join(libraries)})
    with preloaded(with_adapters, [preload.library], settings) as measured:
        yield measured


def _move_archive(experiment: Path, directory: Path) -> Path:
    """A profile, which is there only if the user asked for it, comes along."""
    try:
        for path in (*experiment.glob("*.cubex"), *(experiment / name for name in ARCHIVE_FILES)):
            path.rename(directory / path.name)
    except OSError as error:
        raise TracewindError(f"Cannot write the archive in {directory}: {error}.") from error
    return directory / ANCHOR
