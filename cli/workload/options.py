"""What `workload run` and `workload synth` share."""

from functools import partial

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
    callback=partial(read_settings, example="steps=10"),
    help="One of the parameters that `workload list` shows. May be repeated.",
)
