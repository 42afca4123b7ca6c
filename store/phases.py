"""Regroups a run's call paths into phases that the user names."""

import re
from collections.abc import Iterable, Mapping

import pyarrow as pa

from .errors import TracewindError, suggest

PhaseRules = Mapping[str, str]
"""Regroups phases, as `--phase` does: each name takes the call paths that its regular expression matches."""

_BEFORE = "before"


def regrouped(paths: pa.Table, rules: PhaseRules) -> pa.Table:
    """A run's `paths` table, in which each path has the phase of the first rule that matches it.

    A rule matches if it is found in the path's phase, or in a name on its call path. The computation `before X`
    is not X's own time, so it becomes `before NAME`, unless a rule itself asks for `before X`.
    """
    if not rules:
        return paths
    phases = paths["phase"].to_pylist()
    for path, name in enumerate(_winners(_matches(paths, rules), len(paths))):
        if name is not None:
            phases[path] = name
            lead_in = paths["lead_in"][path].as_py()
            # A lead-in comes after its path, so a rule of its own still overrides this.
            if lead_in is not None and paths["kind"][lead_in].as_py() == _BEFORE:
                phases[lead_in] = f"{_BEFORE} {name}"
    column = paths.schema.get_field_index("phase")
    return paths.set_column(column, paths.field(column), pa.array(phases, pa.string()))


def check_rules(rules: PhaseRules, paths_of_runs: Iterable[pa.Table]) -> None:
    """Refuses a rule that is malformed, or that would change nothing in any of the runs."""
    _compiled(rules)
    matching: set[str] = set()
    winning: set[str | None] = set()
    names: set[str] = set()
    for paths in paths_of_runs if rules else ():
        matches = _matches(paths, rules)
        matching.update(name for name, matched in matches.items() if any(matched))
        winning.update(_winners(matches, len(paths)))
        if winning.issuperset(rules):
            return
        names.update(*(paths[column].drop_null().to_pylist() for column in ("name", "caller")))
    for name, regex in rules.items():
        if name not in matching:
            raise TracewindError(
                f"--phase {name}={regex} matches no call path.{suggest(regex, names)} "
                "The view `paths` lists the names."
            )
        if name not in winning:
            raise TracewindError(
                f"--phase {name}={regex} matches only call paths that an earlier rule has taken. Put it first."
            )


def _compiled(rules: PhaseRules) -> dict[str, re.Pattern[str]]:
    patterns = {}
    for name, regex in rules.items():
        if not name.strip() or not regex:
            raise TracewindError(
                f"--phase {name}={regex} lacks a side. Write NAME=REGEX, like halo=^exchange."
            )
        try:
            patterns[name] = re.compile(regex)
        except (re.error, OverflowError) as error:
            raise TracewindError(
                f"--phase {name}={regex} is not a regular expression: {error}. "
                "Put a backslash before a character that stands for itself."
            ) from error
    return patterns


def _matches(paths: pa.Table, rules: PhaseRules) -> dict[str, list[bool]]:
    """For each rule, whether it matches each path. A path's number is its row, and parents come first."""
    columns = [paths[column].to_pylist() for column in ("parent", "kind", "name", "caller", "phase")]
    matches = {}
    for rule, pattern in _compiled(rules).items():
        is_named: list[bool] = []  # by a name on its call path
        is_matched: list[bool] = []
        for parent, kind, name, caller, phase in zip(*columns, strict=True):
            if kind == _BEFORE:
                by_name, by_phase = False, _BEFORE in pattern.pattern and pattern.match(phase)
            else:
                by_name = bool(pattern.search(name) or (caller and pattern.search(caller)))
                by_phase = pattern.search(phase)
            is_named.append(by_name or (parent is not None and is_named[parent]))
            is_matched.append(is_named[-1] or bool(by_phase))
        matches[rule] = is_matched
    return matches


def _winners(matches: dict[str, list[bool]], paths: int) -> list[str | None]:
    return [next((rule for rule, matched in matches.items() if matched[path]), None) for path in range(paths)]
