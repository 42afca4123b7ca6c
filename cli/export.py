from dataclasses import asdict

import click

from .. import api
from ..store.display import printable
from .options import json_option
from .output.terminal import TerminalReporter, print_json, warn_of


@click.command("export")
@click.argument("run")
@click.option(
    "--format",
    "kind",
    required=True,
    type=click.Choice(api.EXPORT_FORMATS),
    help="otf2 for Vampir, perfetto for ui.perfetto.dev, arrow for data frames.",
)
@click.option("-o", "--output", required=True, metavar="PATH", help="A file for perfetto, else a folder.")
@click.option("--force", is_flag=True, help="Replace an earlier export.")
@json_option
@click.pass_obj
def command(store: str | None, run: str, kind: str, output: str, force: bool, as_json: bool) -> None:
    """Write a recording or a replay for other tools, and print the path to open.

    \b
      tracewind export melt-torus --format otf2 -o melt-otf2
      tracewind export melt-torus --format perfetto -o melt.pftrace
    """
    done = api.export(run, kind, output, force=force, store=store, reporter=TerminalReporter())
    warn_of(done.problems)
    if as_json:
        print_json({**asdict(done), "path": str(done.path)})
    else:
        click.echo(printable(done.path))
