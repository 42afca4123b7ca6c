import click

from ... import api
from ..options import json_option
from ..output.recording import show_recording
from ..output.terminal import TerminalReporter
from .options import name_option, parameters_option, ranks_option


@click.command("run")
@click.argument("workload", metavar="NAME")
@ranks_option
@name_option
@parameters_option
@json_option
@click.pass_obj
def command(
    store: str | None, workload: str, ranks: int, name: str, settings: dict[str, str], as_json: bool
) -> None:
    """Build a workload's real program, capture it on this machine, and check its answer.

    \b
      tracewind workload run halo -n 4 --name halo-4 --set width=3
    """
    reporter = TerminalReporter()
    run = api.run_workload(workload, ranks, name=name, settings=settings, store=store, reporter=reporter)
    show_recording(run, as_json=as_json, said=reporter.said)
