from typing import Any

import click

from .. import api
from ..store.display import printable
from ..store.units import format_duration, format_share
from .options import json_option
from .output.terminal import new_table, print_json, print_table, say


@click.group("runs", invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List the stored runs."""
    if context.invoked_subcommand:
        return
    runs = api.runs(store=context.obj).to_pylist()
    if as_json:
        print_json(runs)
        return
    if not runs:
        say("The store is empty. `tracewind demo` or `tracewind capture` makes a run.")
        return
    table = new_table(["run", "kind", "of", "on", "clock"], ["ranks", "elapsed"])
    for run in runs:
        names = run["run"], _kind(run), run["parent"] or "", run["platform"] or "", run["clock"]
        table.add_row(*map(printable, names), f"{run['ranks']:,}", _elapsed(run))
    print_table(table)


def _kind(run: dict[str, Any]) -> str:
    marks = ["summary"] * (run["detail"] == "summary") + ["incomplete"] * (not run["complete"])
    return ", ".join([run["kind"], *marks])


def _elapsed(run: dict[str, Any]) -> str:
    if run["elapsed_ns"] is None:
        return "-"
    error = f" +/-{format_share(run['precision'])}" if run["precision"] else ""
    return format_duration(run["elapsed_ns"]) + error


@command.command("rm")
@click.argument("names", metavar="RUN...", nargs=-1, required=True)
@click.pass_obj
def remove(store: str | None, names: tuple[str, ...]) -> None:
    """Remove runs. Replays of them stay."""
    for name in names:
        api.remove_run(name, store=store)
        say(f"Removed {name}.")
