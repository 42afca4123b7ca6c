import click

from ... import api
from ..options import json_option, settings_option
from ..output.facts import print_facts, print_facts_json
from ..output.terminal import warn_of


@click.command("route")
@click.argument("platform", metavar="NAME|FILE.xml")
@click.argument("source", metavar="NODE")
@click.argument("target", metavar="NODE")
@settings_option
@json_option
def command(platform: str, source: str, target: str, settings: dict[str, str], as_json: bool) -> None:
    """Show the links that a lone message crosses. A node is a name, or a number from 0.

    \b
      tracewind platform route dragonfly 0 1023 --set routing=valiant
    """
    facts = api.describe_route(platform, source, target, settings=settings)
    if as_json:
        print_facts_json(facts)
    else:
        print_facts({name: value for name, value in facts.items() if name != "problems"})
    warn_of(facts["problems"])
