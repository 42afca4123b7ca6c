"""Workloads' parameters, and what is said of a skeleton that was just stored."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from ...api import Run
from ...store.display import printable
from ...store.units import counted
from .terminal import new_table, print_json, print_table, stdout, suggest_next, warn_of


def show_workloads(workloads: Sequence[Mapping[str, Any]]) -> None:
    for number, workload in enumerate(workloads):
        if number:
            stdout().print()
        title = ": ".join(filter(None, (workload["name"], workload["about"])))
        stdout().print(printable(title), style="bold", soft_wrap=True)
        table = new_table(["parameter", "type", "synth", "run", "meaning"])
        for each in workload["parameters"]:
            default = "(needed)" if each["default"] is None else each["default"]
            cells = (
                each["name"],
                each["unit"] or each["kind"],
                default,
                each["real_default"] or "-",
                each["help"],
            )
            table.add_row(*map(printable, cells))
        print_table(table)


def show_skeleton(run: Run, *, as_json: bool) -> None:
    manifest, problems = run.manifest, run.problems()
    warn_of(problems)
    if as_json:
        print_json({"run": run.name, **asdict(manifest), "problems": list(map(asdict, problems))})
        return
    workload, parameters = manifest.provenance["workload"], manifest.provenance["parameters"]
    stdout().print(
        printable(f"Stored {run.name}: the skeleton of {workload} on {counted(manifest.ranks, 'rank')}."),
        soft_wrap=True,
    )
    stdout().print(printable(" ".join(f"{key}={text}" for key, text in parameters.items())), soft_wrap=True)
    suggest_next("replay", run.name, "--platform", "fattree-l")
