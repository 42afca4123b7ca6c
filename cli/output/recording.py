"""What is said of a run that was just captured or converted."""

from collections.abc import Container
from dataclasses import asdict

from ...api import Run
from ...store.display import printable
from ...store.problems import CAPTURE_WARNING
from ...store.units import counted
from .terminal import print_json, stdout, suggest_next, warn_of


def show_recording(run: Run, *, as_json: bool, said: Container[str] = ()) -> None:
    problems, messages = run.problems(), run.row_count("messages")
    # A recorder's own words have been shown.
    warn_of(each for each in problems if each.code != CAPTURE_WARNING and each.message not in said)
    manifest = run.manifest
    if as_json:
        print_json(
            {
                "run": run.name,
                **asdict(manifest),
                "messages": messages,
                "problems": list(map(asdict, problems)),
            }
        )
        return
    figures = (
        counted(manifest.ranks, "rank"),
        counted(manifest.events or 0, "event"),
        counted(messages, "message"),
    )
    stdout().print(
        printable(f"Stored {run.name}: {', '.join(figures)}, {manifest.clock} clock."), soft_wrap=True
    )
    if manifest.complete:
        suggest_next(
            "compare", run.name, "--platform", "torus", "--platform", "fattree", "--platform", "dragonfly"
        )
    else:
        suggest_next("check", run.name)
