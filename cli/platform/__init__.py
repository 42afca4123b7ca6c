import click

from . import calibrate, check, listing, new, route, show


@click.group("platform")
def command() -> None:
    """List, explain, check and make the machines that runs are replayed on.

    \b
      tracewind platform list
      tracewind platform show frontier
    """


for module in (calibrate, check, listing, new, route, show):
    command.add_command(module.command)
