"""The options that several commands share."""

import click

from ..store.errors import TracewindError


def _read_settings(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise TracewindError(f"--set {pair} gives no value. Write KEY=VALUE, like bandwidth=25GBps.")
        if settings.setdefault(key, value) != value:
            raise TracewindError(f"--set gives {key} two values. Keep one.")
    return settings


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
settings_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_read_settings,
    help="A what-if setting, such as bandwidth=100Gbps or placement=random. May be repeated.",
)
allow_incomplete_option = click.option(
    "--allow-incomplete",
    is_flag=True,
    help="Replay a run that lacks part of the program, and mark the result.",
)
