"""The two consoles: results on stdout, and progress and warnings on stderr."""

import json
import os
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

import click
from rich import box
from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)
from rich.table import Table
from rich.text import Text

from ...api import Reporter
from ...store.display import printable
from ...store.problems import Problem
from .time_left import LoggedProgress, Pace

_UNWRAPPED_WIDTH = 10_000
_SEVERITY_LABELS = {"info": ("Note", "dim"), "warning": ("Warning", "yellow"), "error": ("Incomplete", "red")}


def _console(file: TextIO) -> Console:
    # Markup and emoji codes are off, since names come from users and their traces.
    is_sized = file.isatty() or "COLUMNS" in os.environ
    return Console(
        file=file, markup=False, emoji=False, highlight=False, width=None if is_sized else _UNWRAPPED_WIDTH
    )


def stdout() -> Console:
    return _console(sys.stdout)


def stderr() -> Console:
    return _console(sys.stderr)


def say(text: str, label: str = "", style: str = "") -> None:
    line = Text.assemble((f"{label}: " if label else "", style), printable(text, keep="\n"))
    stderr().print(line, soft_wrap=True)


def suggest_next(*arguments: str) -> None:
    store = click.get_current_context().find_root().params["store"]
    say(shlex.join(["tracewind", *(["--store", store] if store else []), *arguments]), "Next", "dim")


def warn_of(problems: Iterable[Problem]) -> None:
    for severity, message in dict.fromkeys((problem.severity, problem.message) for problem in problems):
        say(message, *_SEVERITY_LABELS[severity])


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def new_table(names: Iterable[str], figures: Iterable[str] = ()) -> Table:
    """Columns of names, which fold when space is short, then columns of figures, which do not."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in names:
        table.add_column(heading, overflow="fold")
    for heading in figures:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def print_table(table: Table) -> None:
    """Without the spaces that pad the last column, which only get in the way of a pipe."""
    console = stdout()
    for segments in console.render_lines(table, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        console.print(line, soft_wrap=True)


class TerminalReporter(Reporter):
    def __init__(self) -> None:
        self.said: set[str] = set()

    def note(self, text: str) -> None:
        say(text)
        self.said.add(text.removeprefix("Warning: "))

    @contextmanager
    def working(self, description: str) -> Iterator[Callable[[float], None]]:
        pace = Pace()
        if not sys.stderr.isatty():
            say(description)
            yield LoggedProgress(pace, say)
            return
        columns = (
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.fields[left]}", style="dim", markup=False),
        )
        with Progress(*columns, console=stderr(), transient=True) as progress:
            task = progress.add_task(printable(description), total=None, left="")
            yield lambda share: progress.update(task, total=1, completed=share, left=pace.time_left(share))
