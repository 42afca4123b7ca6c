import click

from .. import api
from ..store.display import printable
from ..store.units import format_size
from .options import allow_incomplete_option, json_option, phases_option, settings_option
from .output.terminal import TerminalReporter, print_json


@click.command("report")
@click.argument("runs", metavar="RUN...", nargs=-1, required=True)
@click.option(
    "-o", "--output", required=True, metavar="FILE.html", help="An earlier report there is replaced."
)
@click.option(
    "--platform",
    "platforms",
    multiple=True,
    metavar="NAME|FILE.xml",
    help="Replay the runs on this machine, and show the replays. May be repeated.",
)
@settings_option
@phases_option
@allow_incomplete_option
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
    platforms: tuple[str, ...],
    settings: dict[str, str],
    phases: dict[str, str],
    allow_incomplete: bool,
    window: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Write one HTML file that shows runs side by side, and needs no network.

    \b
      tracewind report melt-torus melt-dragonfly -o melt.html
    """
    path = api.report(
        runs,
        output,
        platforms=platforms,
        settings=settings,
        phases=phases,
        allow_incomplete=allow_incomplete,
        window=window,
        force=force,
        store=store,
        reporter=TerminalReporter(),
    )
    size_bytes = path.stat().st_size
    if as_json:
        print_json({"path": str(path.absolute()), "bytes": size_bytes})
    else:
        click.echo(f"Wrote {printable(path)}: {format_size(size_bytes)}.")
