import click

from ... import api
from ...store.display import printable
from ..options import json_option
from ..output.facts import print_facts_json
from ..output.terminal import new_table, print_table, suggest_next


@click.command("list")
@json_option
def command(as_json: bool) -> None:
    """List the machines that ship with Tracewind.

    \b
      tracewind platform list
    """
    platforms = api.platforms()
    if as_json:
        print_facts_json(platforms)
        return
    table = new_table(["name", "about"], ["nodes", "cores"])
    for platform in platforms:
        about = platform.get("about") or platform["network"]
        nodes = "any" if platform["name"] == "ideal" else f"{platform['nodes']:,}"
        table.add_row(platform["name"], printable(about), nodes, str(platform["cores_per_node"]))
    print_table(table)
    suggest_next("platform", "show", "dragonfly")
