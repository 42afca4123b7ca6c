"""What `workload run` and `workload synth` share."""

import click

from ..options import read_settings

ranks_option = click.option(
    "-n", "--ranks", type=click.IntRange(min=1), metavar="RANKS", required=True, help="How many ranks it has."
)
name_option = click.option("--name", metavar="RUN", required=True, help="Store the run under this name.")
parameters_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    callback=read_settings,
    help="One of the parameters that `workload list` shows. May be repeated.",
)
