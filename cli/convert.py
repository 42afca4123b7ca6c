import click

from .. import api
from .options import json_option
from .output.recording import show_recording
from .output.terminal import TerminalReporter


@click.command("convert")
@click.argument("path")
@click.option("--name", metavar="RUN", help="The run's name.  [default: the archive's]")
@click.option(
    "--salvage", is_flag=True, help="Keep what is whole of a damaged archive, and mark the run incomplete."
)
@json_option
@click.pass_obj
def command(store: str | None, path: str, name: str | None, salvage: bool, as_json: bool) -> None:
    """Store an OTF2 archive as a run. PATH is its anchor file, or the folder that holds one.

    \b
      tracewind convert scorep-melt --name melt
    """
    show_recording(
        api.convert(path, name=name, salvage=salvage, store=store, reporter=TerminalReporter()),
        as_json=as_json,
    )
