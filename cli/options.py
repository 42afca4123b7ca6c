"""The options that several commands share."""

import click

from ..store.errors import TracewindError


def read_settings(
    context: click.Context, option: click.Parameter, pairs: tuple[str, ...], example: str = "bandwidth=25GBps"
) -> dict[str, str]:
    settings: dict[str, str] = {}
    for pair in pairs:
        # The phase in a key such as balance.PHASE may hold '=', as C++'s `operator=` does. Its value never does.
        split = pair.rpartition if "." in pair.partition("=")[0] else pair.partition
        key, equals, value = map(str.strip, split("="))
        if not equals:
            raise TracewindError(f"--set {pair} gives no value. Write KEY=VALUE, like {example}.")
        if settings.setdefault(key, value) != value:
            raise TracewindError(f"--set gives {key} two values. Keep one.")
    return settings


def _read_phases(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    phases: dict[str, str] = {}
    for pair in pairs:
        name, equals, regex = pair.partition("=")
        if not equals:
            raise TracewindError(f"--phase {pair} gives no pattern. Write NAME=REGEX, like halo=^exchange.")
        if phases.setdefault(name.strip(), regex) != regex:
            raise TracewindError(f"--phase gives {name} two patterns. Join them with |, like '{name}=a|b'.")
    return phases


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
settings_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    callback=read_settings,
    help="A what-if setting, such as bandwidth=100Gbps or placement=random. May be repeated.",
)
phases_option = click.option(
    "--phase",
    "phases",
    multiple=True,
    metavar="NAME=REGEX",
    callback=_read_phases,
    help="Count the call paths that match REGEX as the phase NAME. May be repeated; the first match wins.",
)
allow_incomplete_option = click.option(
    "--allow-incomplete",
    is_flag=True,
    help="Replay a run that lacks part of the program, and mark the result.",
)
