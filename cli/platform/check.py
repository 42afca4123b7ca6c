from dataclasses import asdict

import click

from ... import api
from ...store.display import printable
from ..options import json_option
from ..output.terminal import print_json, say, stdout, warn_of


@click.command("check")
@click.argument("platform", metavar="NAME|FILE.xml")
@json_option
def command(platform: str, as_json: bool) -> int:
    """Say whether a platform file can be replayed on. The exit status is 1 if it cannot.

    \b
      tracewind platform check my-cluster.xml
    """
    verdict = api.check_platform(platform)
    if as_json:
        print_json(asdict(verdict))
    else:
        stdout().print(printable(verdict.finding), style="bold", soft_wrap=True)
    warn_of(problem for problem in verdict.problems if problem.severity != "error")
    for fault in verdict.problems:
        if fault.severity == "error":
            say(fault.message, "Error", "red")
    return 0 if verdict.usable else 1
