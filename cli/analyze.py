import click

from .. import api
from .options import allow_incomplete_option, json_option, phases_option, settings_option
from .output.diagnosis import show_diagnosis
from .output.terminal import TerminalReporter


@click.command("analyze")
@click.argument("run")
@click.option(
    "--platform",
    metavar="NAME|FILE.xml",
    help="Judge a replay on this machine.  [default: a replay's own; for a recording, fattree]",
)
@settings_option
@phases_option
@click.option(
    "--replays",
    type=int,
    metavar="N",
    help="Run at most N replays; with 0, only estimate.  [default: 48; for a summary, 12]",
)
@allow_incomplete_option
@json_option
@click.pass_obj
def command(
    store: str | None,
    run: str,
    platform: str | None,
    settings: dict[str, str],
    phases: dict[str, str],
    replays: int | None,
    allow_incomplete: bool,
    as_json: bool,
) -> None:
    """Say where a run loses its time, and replay each remedy to see what it gains.

    \b
      tracewind analyze melt --platform dragonfly
    """
    diagnosis = api.analyze(
        run,
        platform,
        settings=settings,
        phases=phases,
        replays=replays,
        allow_incomplete=allow_incomplete,
        store=store,
        reporter=TerminalReporter(),
    )
    show_diagnosis(diagnosis, as_json=as_json)
