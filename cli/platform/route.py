import math

import click

from ... import api
from ..options import json_option, settings_option
from ..output.facts import print_facts, print_facts_json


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
    links = api.route(platform, source, target, settings=settings)
    facts = {
        "hops": sum(link.source != link.target for link in links),
        "latency_s": sum(link.link_class.latency_s for link in links),
        "bandwidth_bytes_per_s": min((link.link_class.bytes_per_s for link in links), default=math.inf),
        "links": [
            {
                "link": link.name,
                "class": link.link_class.name,
                "bandwidth_bytes_per_s": link.link_class.bytes_per_s,
                "latency_s": link.link_class.latency_s,
            }
            for link in links
        ],
    }
    (print_facts_json if as_json else print_facts)(facts)
