"""A gate's findings for a CI service: JUnit XML, and Markdown for a job's summary."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

from ...store.display import printable
from ...store.errors import TracewindError
from ..arguments import PathLike
from .result import CaseResult, GateStatus, Regression
from .wording import GAUGE_HEADINGS, details, gauge_rows, has_details, headline, suite_notes, summary

_JUNIT_TAGS = {"failed": "failure", "error": "error", "inconclusive": "skipped"}
_JUNIT_COUNTS: dict[str, GateStatus] = {"failures": "failed", "errors": "error", "skipped": "inconclusive"}
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|&~$@#!:]")


def as_junit(regression: Regression) -> str:
    """An inconclusive case is skipped, since JUnit has nothing else that is neither a pass nor a failure."""
    name, statuses = printable(regression.suite.stem), [case.status for case in regression.cases]
    counts = {"tests": str(len(statuses))} | {
        key: str(statuses.count(each)) for key, each in _JUNIT_COUNTS.items()
    }
    root = ElementTree.Element("testsuites", counts, name="tracewind")
    suite = ElementTree.SubElement(root, "testsuite", counts, name=name)
    for case in regression.cases:
        element = ElementTree.SubElement(suite, "testcase", classname=name, name=case.name)
        text = "\n".join(printable(line) for line in _plain_lines(case))
        if tag := _JUNIT_TAGS.get(case.status):
            ElementTree.SubElement(element, tag, message=printable(_title(case))).text = text
        else:
            ElementTree.SubElement(element, "system-out").text = text
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def as_markdown(regression: Regression) -> str:
    overview = ([case.name, case.kind, case.status, headline(case)] for case in regression.cases)
    blocks = [
        f"## Tracewind: {_escaped(regression.suite.name)}",
        summary(regression),
        _table(("case", "kind", "verdict", "why"), overview),
        *map(_escaped, suite_notes(regression)),
    ]
    for case in filter(has_details, regression.cases):
        blocks.append(f"### {_escaped(case.name)}: {case.status}")
        if rows := gauge_rows(case):
            blocks.append(_table(GAUGE_HEADINGS, rows))
        blocks += [f"**{heading}**\n\n{_bullets(lines)}" for heading, lines in details(case).items()]
    if warnings := list(dict.fromkeys(warning for case in regression.cases for warning in _warnings(case))):
        blocks += ["### Warnings", _bullets(warnings)]
    return "\n\n".join(blocks) + "\n"


def _title(case: CaseResult) -> str:
    return f"{case.status}: {headline(case)}"


def _warnings(case: CaseResult) -> list[str]:
    return [problem.message for problem in case.problems if problem.severity != "info"]


def _plain_lines(case: CaseResult) -> Iterator[str]:
    yield _title(case)
    for name, status, was, now, change, interval, tolerance in gauge_rows(case):
        yield f"{name}: {was} -> {now}, {change} ({interval}); tolerance {tolerance}: {status}"
    for heading, lines in details(case).items():
        yield f"{heading}:"
        yield from (f"  {line}" for line in lines)
    yield from (f"Warning: {warning}" for warning in _warnings(case))


def _table(headings: tuple[str, ...], rows: Iterable[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *(map(_escaped, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {_escaped(line)}" for line in lines)


def _escaped(text: str) -> str:
    """Names come from users and their traces, and must not become links, images, mentions or HTML."""
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", printable(text))


def begin_documents(junit: PathLike | None, markdown: PathLike | None, suite: Path, baseline: Path) -> None:
    """Before the slow work. However that ends, an earlier run's pass must not stay in the JUnit file."""
    taken = [suite.resolve(), baseline.resolve()]
    for file in (Path(each) for each in (junit, markdown) if each is not None):
        if file.resolve() in taken:
            raise TracewindError(
                f"{file} is the suite, its baseline or the other report. Choose another file."
            )
        taken.append(file.resolve())
        with _writing(file, "a"):
            pass
    unfinished = CaseResult("suite", "", "error", error="The gate did not finish. The job's log says why.")
    write_documents(Regression(suite, baseline, [unfinished], []), junit, None)


def write_documents(regression: Regression, junit: PathLike | None, markdown: PathLike | None) -> None:
    """A job's summary is shared by its commands, so the Markdown is added to what is there."""
    if junit is not None:
        with _writing(Path(junit), "w") as file:
            file.write(as_junit(regression))
    if markdown is not None:
        with _writing(Path(markdown), "a") as file:
            file.write(as_markdown(regression) + "\n")


@contextmanager
def _writing(file: Path, mode: str) -> Iterator[IO[str]]:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open(mode, encoding="utf-8") as opened:
            yield opened
    except OSError as error:
        raise TracewindError(f"Cannot write {file}: {error.strerror}. Choose another file.") from error
