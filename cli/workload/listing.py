import sys
from contextlib import redirect_stdout

import click

from ... import api
from ..options import json_option
from ..output.terminal import print_json, suggest_next
from ..output.workloads import show_workloads


@click.command("list")
@click.argument("workload", metavar="[NAME|FILE.py]", required=False)
@json_option
def command(workload: str | None, as_json: bool) -> None:
    """List the workloads, or one, with their parameters.

    \b
      tracewind workload list
      tracewind workload list halo
    """
    with redirect_stdout(sys.stderr):  # what a user's file prints is no result
        workloads = api.workloads(workload)
    if as_json:
        print_json(workloads)
        return
    show_workloads(workloads)
    suggest_next("workload", "synth", workload or "halo", "-n", "1024", "--name", "trial")
