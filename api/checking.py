"""Whether a run can be replayed and trusted."""

import tempfile
from dataclasses import dataclass

from ..platforms import load_platform
from ..replay import Prediction, Scenario, check_replayable
from ..store.catalog import Store
from ..store.errors import DeadlockError
from ..store.problems import Problem
from ..store.run import Run
from .arguments import StoreLike, store_at
from .reporter import SILENT, Reporter

_SEVERITIES = ("error", "warning", "info")


@dataclass(frozen=True)
class Verdict:
    """`replayable`: no problem is an error. `trusted`: none is a warning either. The worst problems come first."""

    run: str
    replayable: bool
    trusted: bool
    problems: list[Problem]


def check(run: str, *, store: StoreLike = None, reporter: Reporter = SILENT) -> Verdict:
    """Lists a run's problems. A complete recording is also tried on the ideal network, which finds a deadlock."""
    checked = store_at(store).open(run)
    problems = checked.problems()
    if checked.manifest.complete and checked.manifest.kind != "replayed":
        problems += _problems_in_replay(checked, reporter)
    problems = sorted(dict.fromkeys(problems), key=lambda problem: _SEVERITIES.index(problem.severity))
    severities = {problem.severity for problem in problems}
    return Verdict(run, "error" not in severities, severities <= {"info"}, problems)


def _problems_in_replay(run: Run, reporter: Reporter) -> list[Problem]:
    check_replayable(run, allow_incomplete=False)
    trial = Prediction(run, load_platform("ideal"), Scenario(), {})
    with (
        tempfile.TemporaryDirectory(prefix="tracewind-") as scratch,
        Store(scratch).draft("trial") as draft,
        reporter.working(f"Trying {run.name} on the ideal network") as on_progress,
    ):
        try:
            return trial.run(draft, on_progress).problems()
        except DeadlockError as deadlock:
            return [Problem("deadlock", "error", 1, str(deadlock))]
