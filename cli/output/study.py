"""The table of a sweep."""

from typing import Any

import pyarrow as pa

from ...store.problems import Problem
from ...store.units import TimeScale, counted
from .aligned import print_aligned
from .terminal import print_json, say, warn_of

_Point = dict[str, Any]
_HEADINGS = {
    "compute_ns": "compute",
    "wait_ns": "waiting",
    "transfer_ns": "transfer",
    "congestion_ns": "congestion",
    "overhead_ns": "overhead",
    "idle_ns": "idle",
}
_SHOWN_IF_ANY = ("overhead_ns", "idle_ns")


def show_study(results: pa.Table, *, as_json: bool) -> None:
    points = [row | {"labels": dict(row["labels"])} for row in results.to_pylist()]
    warn_of(Problem(**problem) for point in points for problem in point["problems"])
    if as_json:
        print_json(points)
    else:
        _print_table(points)
    _name_failures(points)


def _print_table(points: list[_Point]) -> None:
    timed = [point for point in points if point["run"]]
    scale = TimeScale.fitting(min((point["elapsed_ns"] for point in timed), default=0))
    parts = [
        part
        for part in _HEADINGS
        if part not in _SHOWN_IF_ANY or any(scale.format(point[part]) != "0" for point in timed)
    ]
    # Two programs do not compete, so each has a best of its own.
    slowest_first = sorted(timed, key=lambda point: -point["elapsed_ns"])
    best_ns = {point["parent"]: point["elapsed_ns"] for point in slowest_first}

    def figures(point: _Point) -> list[str]:
        if not point["run"]:
            return ["failed", *["-"] * (len(parts) + 2)]
        standing = (
            _standing(point["elapsed_ns"], best_ns[point["parent"]]) if point["complete"] else "incomplete"
        )
        times = [scale.format(point[part]) for part in parts]
        return [scale.format(point["elapsed_ns"]), standing, *times, point["run"]]

    axes = list(points[0]["labels"])
    print_aligned(
        f"Time in {scale.unit}, mean over ranks",
        [*axes, "elapsed", "vs best", *(_HEADINGS[part] for part in parts), "stored as"],
        [[*point["labels"].values(), *figures(point)] for point in points],
        names=len(axes),
    )


def _standing(elapsed_ns: int, best_ns: int) -> str:
    if elapsed_ns == best_ns:
        return "best"
    if elapsed_ns < 2 * best_ns:
        return f"+{elapsed_ns / best_ns - 1:.2%}"
    return f"{elapsed_ns / best_ns:,.1f}x" if best_ns else "-"


def _name_failures(points: list[_Point]) -> None:
    by_error: dict[str, list[_Point]] = {}
    for point in points:
        if point["error"]:
            by_error.setdefault(point["error"], []).append(point)
    for error, (first, *others) in by_error.items():
        settings = ", ".join(f"{key}={label}" for key, label in first["labels"].items()) or "the only point"
        say(f"{settings}{f', and {len(others):,} more' if others else ''}: {error}", "Failed", "red")
    if failed := sum(map(len, by_error.values())):
        say(f"{failed:,} of {counted(len(points), 'point')} failed. The next sweep tries them again.")
