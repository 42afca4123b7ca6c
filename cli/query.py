import sys

import click

from .. import api
from .options import phases_option
from .output.rows import BINARY_FORMATS, WRITERS


@click.command("query")
@click.argument("sql")
@click.option(
    "--format", "output_format", type=click.Choice(list(WRITERS)), default="table", show_default=True
)
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@phases_option
@click.pass_obj
def command(store: str | None, sql: str, output_format: str, as_json: bool, phases: dict[str, str]) -> None:
    """Run SQL over all stored runs.

    \b
      tracewind query "SELECT sender, sum(bytes) FROM messages WHERE run = 'melt' GROUP BY ALL"
    """
    output_format = "json" if as_json else output_format
    if output_format in BINARY_FORMATS and sys.stdout.isatty():
        raise click.UsageError(f"{output_format} is binary. Redirect it to a file: > result.{output_format}")
    WRITERS[output_format](api.query(sql, phases=phases, store=store))
