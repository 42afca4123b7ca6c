import click

from . import listing, run, synth


@click.group("workload")
def command() -> None:
    """Make runs of the programs that ship with Tracewind, or of your own skeleton.

    \b
      tracewind workload list
      tracewind workload synth halo -n 1000000 --name halo-1m
    """


for module in (listing, run, synth):
    command.add_command(module.command)
