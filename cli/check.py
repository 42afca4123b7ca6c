from dataclasses import asdict

import click

from .. import api
from ..store.display import printable
from .options import json_option
from .output.terminal import TerminalReporter, print_json, stdout

_STYLES = {"error": "red", "warning": "yellow", "info": "dim"}


@click.command("check")
@click.argument("run")
@json_option
@click.pass_obj
def command(store: str | None, run: str, as_json: bool) -> int:
    """Say whether a run can be replayed and trusted. The exit status is 1 if it cannot be replayed.

    \b
      tracewind check melt
    """
    verdict = api.check(run, store=store, reporter=TerminalReporter())
    if as_json:
        print_json(asdict(verdict))
    else:
        _print_verdict(verdict)
    return 0 if verdict.replayable else 1


def _print_verdict(verdict: api.Verdict) -> None:
    console = stdout()
    console.print(printable(verdict.finding), style="bold", soft_wrap=True)
    for problem in verdict.problems:
        console.print(
            f"\n{problem.severity}: {problem.code} ({problem.count:,})", style=_STYLES[problem.severity]
        )
        console.print(printable(problem.message, keep="\n"), soft_wrap=True)
