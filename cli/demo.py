import click

from .. import api
from .options import json_option
from .output.comparison import show_comparison
from .output.terminal import TerminalReporter, suggest_next


@click.command("demo")
@json_option
@click.pass_obj
def command(store: str | None, as_json: bool) -> None:
    """Capture a small MPI program, and compare it on a torus, a fat-tree and a dragonfly."""
    show_comparison(api.demo(store=store, reporter=TerminalReporter()), as_json=as_json)
    suggest_next("query", "SELECT run, phase, sum(bytes) AS bytes FROM flows GROUP BY ALL ORDER BY ALL")
