from dataclasses import asdict

import click
from rich.text import Text

from .. import api
from ..store.display import printable
from .options import json_option
from .output.terminal import new_table, print_json, print_table


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Say what is present, what is missing, and how to get it."""
    findings = api.doctor()
    if as_json:
        print_json([asdict(finding) for finding in findings])
        return
    table = new_table(["", "part", "needed for", "detail"])
    for finding in findings:
        status = Text("present", "green") if finding.present else Text("missing", "red")
        table.add_row(status, finding.name, finding.needed_for, printable(finding.detail))
    print_table(table)
