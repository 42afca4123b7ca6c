import click

from ... import api
from ..options import json_option
from ..output.facts import print_facts, print_facts_json
from ..output.terminal import warn_of


@click.command("show")
@click.argument("platform", metavar="NAME|FILE.xml")
@json_option
def command(platform: str, as_json: bool) -> None:
    """Explain a machine: its nodes, diameter, bisection and links.

    \b
      tracewind platform show hopper
    """
    facts = api.describe_platform(platform)
    if as_json:
        print_facts_json(facts)
    else:
        print_facts({name: value for name, value in facts.items() if name != "problems"})
    warn_of(facts["problems"])
