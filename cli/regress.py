import click

from .. import api
from .options import json_option
from .output.regression import show_regression
from .output.terminal import TerminalReporter


@click.command("regress")
@click.argument("suite", metavar="SUITE.toml")
@click.option(
    "--update", is_flag=True, help="Write the baseline, beside the suite, instead of comparing with it."
)
@click.option("--case", "cases", multiple=True, metavar="NAME", help="Only this case. May be repeated.")
@click.option("--junit", metavar="FILE", help="Write the result as JUnit XML.")
@click.option("--markdown", metavar="FILE", help="Add the result to this file, such as a job's summary.")
@click.option("--keep", is_flag=True, help="Leave the recordings and replays in the store.")
@json_option
@click.pass_obj
def command(
    store: str | None,
    suite: str,
    update: bool,
    cases: tuple[str, ...],
    junit: str | None,
    markdown: str | None,
    keep: bool,
    as_json: bool,
) -> int:
    """Replay a suite of cases, and compare them with its baseline.

    The exit status is 1 for a regression, 2 if a case could not run, and 3 if noise left one undecided.

    \b
      tracewind regress suite.toml --update
      tracewind regress suite.toml --junit gate.xml --markdown gate.md
    """
    regression = api.regress(
        suite,
        update=update,
        cases=cases,
        junit=junit,
        markdown=markdown,
        keep=keep,
        store=store,
        reporter=TerminalReporter(),
    )
    show_regression(regression, as_json=as_json)
    return regression.exit_status
