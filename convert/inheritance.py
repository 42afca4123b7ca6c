"""What an exported archive says of the run that it was made from, so that converting it loses no doubt."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import astuple
from typing import get_args

from ..store.problems import Problem, Severity
from ..store.run import Run

EXPORTED = "TRACEWIND::EXPORTED"  # its value is the run's kind
_PROBLEMS = "TRACEWIND::PROBLEMS"
_SEVERITIES = get_args(Severity)
_MOST_PROBLEM_BYTES = 1 << 17  # half of what an anchor file holds; the least severe give way


def properties_of(run: Run) -> dict[str, str]:
    problems = run.problems()
    if run.manifest.kind == "replayed":
        message = f"These times were not measured: they are a prediction for {run.manifest.platform}."
        problems.append(Problem("predicted_times", "info", 1, message))
    if run.row_count("tasks"):
        message = (
            "This is an export of a run with tasks. It has their spans, but not what they waited for, so the "
            "runtime's time counts as computation. Replay the run that it was exported from."
        )
        problems.append(Problem("exported_tasks", "error", 1, message))
    rows = [astuple(each) for each in sorted(problems, key=lambda each: -_SEVERITIES.index(each.severity))]
    while len(text := json.dumps(rows)) > _MOST_PROBLEM_BYTES:
        rows.pop()
    return {EXPORTED: run.manifest.kind, _PROBLEMS: text}


def inherited_problems(properties: Mapping[str, str]) -> Iterator[Problem]:
    try:
        rows = json.loads(properties.get(_PROBLEMS, "[]"))
    except ValueError:
        rows = None
    for row in rows if isinstance(rows, list) else [None]:
        match row:
            case [str(code), severity, int(count), str(message)] if severity in _SEVERITIES:
                yield Problem(code, severity, count, message)
            case _:
                message = "The list of the exported run's problems is damaged. Export that run again."
                yield Problem("damaged_problems", "warning", 1, message)
