import click

from . import check, listing, route, show


@click.group("platform")
def command() -> None:
    """List, explain, check and make the machines that runs are replayed on.

    \b
      tracewind platform list
      tracewind platform show frontier
    """


for module in (check, listing, route, show):
    command.add_command(module.command)
