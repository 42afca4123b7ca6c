"""Writes a page whole or not at all, and over no file but an earlier page."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ..analysis.report import is_report
from ..store.errors import TracewindError


@contextmanager
def replacing(output: Path, *, force: bool = False, remedy: str) -> Iterator[TextIO]:
    """A file that takes the place of `output` once it is whole. `remedy` is for a name that is taken."""
    target = Path(os.path.realpath(output))
    draft = target.parent / f".report-{uuid.uuid4().hex}"
    try:
        _check_replaceable(output, force, remedy)
        with draft.open("x", encoding="utf-8", errors="replace", newline="\n") as file:
            try:
                yield file
                file.close()
                _check_replaceable(output, force, remedy)
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise TracewindError(f"Cannot write {output}: {error.strerror}. Choose another path.") from error


def check_writable(output: Path, *, remedy: str) -> None:
    """For a page that comes at the end of slow work."""
    if not os.access(output.resolve().parent, os.W_OK | os.X_OK):
        raise TracewindError(f"Cannot write {output}: its folder is missing or read-only. {remedy}")
    _check_replaceable(output, False, remedy)


def _check_replaceable(output: Path, force: bool, remedy: str) -> None:
    if not output.exists():
        return
    if not output.is_file():
        raise TracewindError(f"{output} is not a plain file. Name one, such as report.html.")
    if not (force or output.stat().st_size == 0 or is_report(output)):
        raise TracewindError(f"{output} exists, and is not a Tracewind report. {remedy}")
