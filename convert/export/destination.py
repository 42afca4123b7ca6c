"""Where an export goes. It is written under a hidden name, and moved into place when whole."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ...store.errors import TracewindError

# Whether an earlier export wrote this file or folder. Nothing else is ever replaced.
Recognizer = Callable[[Path], bool]


@contextmanager
def staged_file(path: Path, is_exported: Recognizer, *, force: bool) -> Iterator[Path]:
    """A path to write to. The file there becomes `path`, unless the block fails."""
    with _scratch_near(path.parent, path) as scratch:
        _check_replaceable([path], is_exported, force)
        yield scratch / "new"
        _check_replaceable([path], is_exported, force)
        path.parent.mkdir(parents=True, exist_ok=True)
        (scratch / "new").replace(path)


@contextmanager
def staged_folder(
    folder: Path, names: Sequence[str], is_exported: Recognizer, *, force: bool
) -> Iterator[Path]:
    """The same for a folder, which the block must make. If `folder` exists, only `names` change in it, in order."""
    entries = [folder / name for name in reversed(names)]
    with _scratch_near(folder, folder) as scratch:
        _check_replaceable(entries, is_exported, force)
        yield scratch / "new"
        _check_replaceable(entries, is_exported, force)
        if folder.exists():
            _swap(names, scratch, folder)
        else:
            folder.parent.mkdir(parents=True, exist_ok=True)
            (scratch / "new").rename(folder)


@contextmanager
def _scratch_near(folder: Path, destination: Path) -> Iterator[Path]:
    """On the file system that holds `folder`, or will."""
    try:
        nearest = next(each for each in (folder, *folder.parents) if each.exists())
        if not nearest.is_dir():
            raise TracewindError(f"{nearest} is not a folder. Choose another path with -o.")
        with tempfile.TemporaryDirectory(prefix=".tracewind-export-", dir=nearest) as scratch:
            yield Path(scratch)
    except OSError as error:
        raise TracewindError(
            f"Cannot write {destination}: {error.strerror or error}. "
            "Check that its folder can be written to, and has free space."
        ) from error


def _check_replaceable(paths: Sequence[Path], is_exported: Recognizer, force: bool) -> None:
    taken = [path for path in paths if os.path.lexists(path)]
    for path in taken:
        if path.is_symlink() or not (_is_empty_file(path) or is_exported(path)):
            raise TracewindError(
                f"{path} is there already. It is not an earlier export in this format, so even --force leaves it. "
                "Choose another path with -o, or move it away."
            )
    if taken and not force:
        raise TracewindError(
            f"{taken[0]} is there already. Choose another path with -o, or replace it with --force."
        )


def _is_empty_file(path: Path) -> bool:
    """Such as mktemp leaves."""
    return path.is_file() and path.stat().st_size == 0


def head_of(path: Path, size: int) -> bytes:
    """Nothing, unless `path` is a regular file: reading a pipe would block."""
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(size)


def _swap(names: Sequence[str], scratch: Path, folder: Path) -> None:
    """All of the old entries leave before any new one comes, so that no reader meets a mixture."""
    moves = [(folder / name, scratch / f"old-{name}") for name in reversed(names)]
    moves += [(scratch / "new" / name, folder / name) for name in names]
    with ExitStack() as undo:
        for source, target in moves:
            if os.path.lexists(source):
                undo.callback(_move_back, target, source)
                source.rename(target)
        undo.pop_all()


def _move_back(target: Path, source: Path) -> None:
    if not os.path.lexists(source):
        target.rename(source)
