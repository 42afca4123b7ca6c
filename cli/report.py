import click

from .. import api
from ..store.display import printable
from ..store.units import format_size
from .options import json_option, phases_option
from .output.terminal import TerminalReporter, print_json


@click.command("report")
@click.argument("runs", metavar="RUN...", nargs=-1, required=True)
@click.option(
    "-o", "--output", required=True, metavar="FILE.html", help="An earlier report there is replaced."
)
@phases_option
@click.option(
    "--window",
    metavar="START:END",
    help="Limit the timelines to this time, such as 10ms:12ms, to see a part of a large run exactly.",
)
@click.option("--force", is_flag=True, help="Replace the file even if it is not a report.")
@json_option
@click.pass_obj
def command(
    store: str | None,
    runs: tuple[str, ...],
    output: str,
    phases: dict[str, str],
    window: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Write one HTML file that shows runs side by side, and needs no network.

    \b
      tracewind report melt-torus melt-dragonfly -o melt.html
    """
    path = api.report(
        runs, output, phases=phases, window=window, force=force, store=store, reporter=TerminalReporter()
    )
    size_bytes = path.stat().st_size
    if as_json:
        print_json({"path": str(path.absolute()), "bytes": size_bytes})
    else:
        click.echo(f"Wrote {printable(path)}: {format_size(size_bytes)}.")
