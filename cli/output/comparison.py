"""The tables of a comparison."""

from collections import Counter
from dataclasses import asdict, astuple

from rich.table import Table

from ...api import Comparison, RunSummary, TimeSplit
from ...store.units import counted, format_duration, format_size
from .terminal import new_table, print_json, printable, stdout, warn_of

_MOST_PHASES = 8
_HEADINGS = {
    "compute_ns": "compute",
    "wait_ns": "waiting",
    "transfer_ns": "transfer",
    "congestion_ns": "congestion",
    "overhead_ns": "overhead",
    "idle_ns": "idle",
    "hidden_ns": "hidden",
}
_SHOWN_IF_ANY = ("overhead_ns", "idle_ns")


def show_comparison(comparison: Comparison, *, as_json: bool) -> None:
    runs = comparison.runs
    warn_of(problem for run in runs for problem in run.problems)
    if as_json:
        print_json(asdict(comparison))
        return
    labels = _labels(runs)
    console = stdout()
    for line in _introduction(runs, labels):
        console.print(printable(line), soft_wrap=True)
    sections = {
        "Elapsed time, and where it goes (mean over ranks; hidden is communication behind compute)": _totals,
        "By phase": _phases,
        "Busiest links": _links,
    }
    for title, build in sections.items():
        table = build(runs, labels)
        if table.row_count:
            console.print(f"\n{title}", style="bold")
            console.print(table)


def _labels(runs: list[RunSummary]) -> list[str]:
    """Platforms, where they tell the runs apart."""
    platforms = {run.platform for run in runs} - {None}
    by_platform = len(platforms) == len(runs) and len({run.parent for run in runs}) == 1
    return [printable(run.platform if by_platform else run.run) for run in runs]


def _introduction(runs: list[RunSummary], labels: list[str]) -> list[str]:
    lines = []
    for run, label in zip(runs, labels, strict=True):
        if run.kind == "replayed":
            settings = "".join(f"; {key}={value}" for key, value in run.scenario.items())
            lines.append(f"{label}: {run.parent} on the {run.machine}; {run.placement}{settings}")
        else:
            lines.append(f"{label}: {counted(run.ranks, 'rank')}, as {run.kind}")
    return lines


def _parts_shown(splits: list[TimeSplit]) -> list[str]:
    return [
        part for part in _HEADINGS if part not in _SHOWN_IF_ANY or any(getattr(each, part) for each in splits)
    ]


def _cells(run: RunSummary, split: TimeSplit, parts: list[str]) -> list[str]:
    values = [getattr(split, part) if run.times_are_real or part == "compute_ns" else None for part in parts]
    return ["-" if value is None else format_duration(value) for value in values]


def _totals(runs: list[RunSummary], labels: list[str]) -> Table:
    parts = _parts_shown([run.time for run in runs])
    ranked = [run for run in runs if run.complete and run.times_are_real]
    best_ns = min((run.elapsed_ns for run in ranked), default=0)
    is_contest = len(ranked) > 1
    table = new_table(
        [""], ["elapsed", *(["vs best"] if is_contest else []), *map(_HEADINGS.__getitem__, parts)]
    )
    for run, label in zip(runs, labels, strict=True):
        standing = [_standing(run.elapsed_ns, best_ns) if run in ranked else "-"] if is_contest else []
        table.add_row(
            label if run.complete else f"{label} (incomplete)",
            format_duration(run.elapsed_ns) if run.times_are_real else "-",
            *standing,
            *_cells(run, run.time, parts),
        )
    return table


def _standing(elapsed_ns: int, best_ns: int) -> str:
    if elapsed_ns == best_ns:
        return "best"
    return f"+{elapsed_ns / best_ns - 1:.2%}" if best_ns else "-"


def _phases(runs: list[RunSummary], labels: list[str]) -> Table:
    weights: Counter[str] = Counter()
    for run in runs:
        weights.update({phase: round(split.total_ns) for phase, split in run.phases.items()})
    phases = [phase for phase, _ in weights.most_common()]
    groups = [(printable(phase), [phase]) for phase in phases]
    if len(phases) > _MOST_PHASES + 1:
        groups[_MOST_PHASES:] = [(f"({len(phases) - _MOST_PHASES} others)", phases[_MOST_PHASES:])]
    parts = _parts_shown([run.time for run in runs])
    table = new_table(["phase", ""], map(_HEADINGS.__getitem__, parts))
    for name, members in groups:
        rows = [
            _cells(run, _sum([run.phases.get(phase, TimeSplit()) for phase in members]), parts)
            for run in runs
        ]
        if all(row == rows[0] for row in rows):
            table.add_row(name, "all" if len(runs) > 1 else "", *rows[0])
            continue
        for index, (label, row) in enumerate(zip(labels, rows, strict=True)):
            table.add_row("" if index else name, label, *row)
    return table


def _sum(splits: list[TimeSplit]) -> TimeSplit:
    columns = zip(*map(astuple, splits), strict=True)
    return TimeSplit(*(None if None in values else sum(values) for values in columns))  # type: ignore[arg-type]


def _links(runs: list[RunSummary], labels: list[str]) -> Table:
    table = new_table(["", "link", "class"], ["carried", "flows", "busy", "of elapsed"])
    for run, label in zip(runs, labels, strict=True):
        for index, link in enumerate(run.busiest_links):
            table.add_row(
                "" if index else label,
                printable(link.link),
                link.link_class,
                format_size(link.bytes),
                f"{link.flows:,}",
                format_duration(link.busy_ns),
                f"{link.busy_ns / max(run.elapsed_ns, 1):.1%}",
            )
    return table
