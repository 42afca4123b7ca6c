from dataclasses import asdict

import click

from .. import api
from .options import allow_incomplete_option, json_option, phases_option, settings_option
from .output.comparison import show_comparison
from .output.terminal import TerminalReporter, print_json, say, warn_of


@click.command("replay")
@click.argument("run")
@click.option("--platform", required=True, metavar="NAME|FILE.xml", help="The machine.")
@click.option("--name", metavar="RUN", help="The replay's name.  [default: RUN-PLATFORM]")
@settings_option
@phases_option
@allow_incomplete_option
@json_option
@click.pass_obj
def command(
    store: str | None,
    run: str,
    platform: str,
    name: str | None,
    settings: dict[str, str],
    phases: dict[str, str],
    allow_incomplete: bool,
    as_json: bool,
) -> None:
    """Predict a run on one machine, and store the result as a run.

    \b
      tracewind replay melt --platform dragonfly --set placement=random
    """
    replayed = api.replay(
        run,
        platform,
        name=name,
        settings=settings,
        phases=phases,
        allow_incomplete=allow_incomplete,
        store=store,
        reporter=TerminalReporter(),
    )
    comparison = api.compare(replayed.name, store=store)
    if as_json:
        warn_of(replayed.problems())
        print_json(asdict(comparison.runs[0]))
    else:
        show_comparison(comparison, as_json=False)
        say(f"Stored as {replayed.name}.")
