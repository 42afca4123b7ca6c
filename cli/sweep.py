from pathlib import Path

import click

from .. import api
from .options import json_option
from .output.study import show_study
from .output.terminal import TerminalReporter, say


@click.command("sweep")
@click.argument("study", metavar="STUDY.toml")
@click.option("--jobs", type=int, metavar="N", help="The most replays at once.  [default: one for each core]")
@click.option("--scheduler", metavar="ADDRESS", help="Replay on the workers of this Dask scheduler.")
@click.option("-o", "--plots", metavar="FILE.html", help="The plots.  [default: STUDY-sweep.html]")
@json_option
@click.pass_obj
def command(
    store: str | None, study: str, jobs: int | None, scheduler: str | None, plots: str | None, as_json: bool
) -> int:
    """Replay every combination of a study's axes, skipping those that are already stored.

    \b
      trace = "melt/traces.otf2"
      [axes]
      platform = ["torus", "dragonfly"]
      bandwidth = ["10GBps", "100GBps"]
    """
    plots = plots or f"{Path(study).stem}-sweep.html"
    results = api.sweep(
        study, jobs=jobs, scheduler=scheduler, plots=plots, store=store, reporter=TerminalReporter()
    )
    show_study(results, as_json=as_json)
    say(f"The plots are in {plots}, and the view `settings` has a row for each replay.")
    return int("failed" in results["status"].to_pylist())
