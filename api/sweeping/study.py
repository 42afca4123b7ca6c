"""Reads a study file, and checks all that can be checked without its runs."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...replay import SCENARIO_KEYS, read_value
from ...store.catalog import check_run_name
from ...store.errors import TracewindError, suggest
from ...store.phases import PhaseRules
from ...store.settings import as_meant
from ..toml_file import Entry, read_toml
from ..toml_replays import read_platform, read_setting
from .point import File

MOST_POINTS = 100_000
SOURCES = ("trace", "run")
_INPUTS = (*SOURCES, "platform")
_KEYS = ("name", *_INPUTS, "axes", "set", "phases", "allow_incomplete")
_FAMILIES = {key.partition(".")[0] for key in SCENARIO_KEYS}
_LONGEST_NAME_BYTES = 150


@dataclass(frozen=True)
class Choice:
    """One value of an axis."""

    entry: Entry
    label: str  # as the user wrote it
    text: str  # as a replay takes it
    value: Any  # a number in base units, a truth value, or the label if any of its axis is neither
    file: File | None = None  # of a platform or a placement


@dataclass(frozen=True)
class Axis:
    key: str
    choices: list[Choice]
    is_swept: bool  # if not, it has one choice, which all points share


@dataclass(frozen=True)
class Study:
    name: str
    file: Path
    axes: list[Axis]  # the fixed settings too
    phases: PhaseRules
    phases_entry: Entry
    allow_incomplete: bool

    @property
    def size(self) -> int:
        return math.prod(len(axis.choices) for axis in self.axes)

    @property
    def swept(self) -> list[Axis]:
        return [axis for axis in self.axes if axis.is_swept]

    @property
    def sources(self) -> Axis:
        return next(axis for axis in self.axes if axis.key in SOURCES)


def read_study(file: Path) -> Study:
    top = read_toml(file, "study")
    _check_top(top)
    axes: dict[str, Axis] = {}
    for key, entry, is_swept in _given(top):
        axis = _read_axis(key, entry, is_swept)
        for rival in {*SOURCES} if key in SOURCES else {axis.key}:
            if rival in axes:
                raise entry.error(
                    f"'{key}' is given twice. Keep one."
                    if rival == axis.key
                    else "A study takes 'trace' or 'run', not both. Convert the traces, and name their runs."
                )
        axes[axis.key] = axis
    if axes.keys().isdisjoint(SOURCES):
        raise top.error('The study has nothing to replay. Add trace = "PATH" or run = "NAME".')
    if "platform" not in axes:
        raise top.error('The study has no platform. Add platform = "torus", or a list of them under [axes].')
    allow_incomplete = "allow_incomplete" in top and top["allow_incomplete"].of_kind(bool)
    phases_entry = top.get("phases", top)
    study = Study(
        _read_name(top), file, list(axes.values()), _read_phases(top), phases_entry, allow_incomplete
    )
    if study.size > MOST_POINTS:
        product = " x ".join(f"{len(axis.choices):,} {axis.key}" for axis in study.swept)
        raise top.error(
            f"The axes make {study.size:,} points ({product}), and a study holds at most {MOST_POINTS:,}. "
            "Take fewer values, or split it."
        )
    return study


def _check_top(top: Entry) -> None:
    for key in top.of_kind(dict):
        _refuse_workload(key, top[key])
        if key.partition(".")[0] in _FAMILIES:
            raise top[key].error(
                f"'{key}' is a scenario key. Put a list of values under [axes], or one under [set]."
            )
    top.allow(_KEYS)


def _refuse_workload(key: str, entry: Entry) -> None:
    if key == "workload":
        raise entry.error(
            'This Tracewind has no workloads. Record the program with `tracewind capture`, and give run = "NAME".'
        )


def _given(top: Entry) -> Iterator[tuple[str, Entry, bool]]:
    """Each key that makes up a replay, with whether it is swept."""
    for key in top.of_kind(dict):
        if key in _INPUTS:
            yield key, top[key], isinstance(top[key].value, list)
        elif key in ("axes", "set"):
            for name, entry in top[key].leaves():
                _check_key(name, entry, is_swept=key == "axes")
                yield name, entry, key == "axes"


def _check_key(key: str, entry: Entry, *, is_swept: bool) -> None:
    _refuse_workload(key, entry)
    family = key.partition(".")[0]
    if key in _KEYS and not (is_swept and key in _INPUTS):
        raise entry.error(f"'{key}' belongs at the top of the file, before any [table]. Move it there.")
    if key not in _INPUTS and family not in _FAMILIES:
        known = (*_INPUTS, *SCENARIO_KEYS) if is_swept else SCENARIO_KEYS
        raise entry.error(
            f"'{key}' is not a key here.{suggest(family, known)} The keys are {', '.join(known)}."
        )
    if is_swept and not isinstance(entry.value, list):
        raise entry.error(
            f"The axis '{key}' is not a list. Put its values in brackets, even if there is one."
        )
    if not is_swept and isinstance(entry.value, list):
        raise entry.error(f"'{key}' takes one value under [set]. To sweep a list, put it under [axes].")


def _read_axis(key: str, entry: Entry, is_swept: bool) -> Axis:
    entries = entry.items() if is_swept else [entry]
    if not entries:
        raise entry.error(
            f"The axis '{key}' is empty, so the study has no points. Give it a value, or drop it."
        )
    if key in SOURCES:
        choices = [Choice(each, text, text, text) for each in entries for text in [each.of_kind(str)]]
    elif key == "platform":
        choices = _read_platforms(entries)
    else:
        choices = [_read_choice(key, each) for each in entries]
        key = read_value(key, choices[0].text)[0]
        refuse_repeats(choices, [each.file or repr(_meaning(key, each.text)) for each in choices])
        if any(isinstance(each.value, str) for each in choices):
            choices = [replace(each, value=each.label) for each in choices]
    return Axis(key, choices, is_swept)


def _read_platforms(entries: list[Entry]) -> list[Choice]:
    files = [File(platform.name, platform.xml) for platform in map(read_platform, entries)]
    uses = Counter(file.name for file in files)
    # In results, a/net.xml and b/net.xml must not both be `net`.
    choices = [
        Choice(entry, entry.value, name, name, File(name, file.content))
        for entry, file in zip(entries, files, strict=True)
        for name in [file.name if uses[file.name] == 1 else entry.value]
    ]
    refuse_repeats(choices, list(files))
    return choices


def _read_choice(key: str, entry: Entry) -> Choice:
    text = read_setting(key, entry)
    if key == "placement" and (path := Path(text)).is_absolute():
        try:
            return Choice(entry, entry.value, text, entry.value, File(path.name, path.read_bytes()))
        except OSError as error:
            raise entry.error(f"Cannot read the placement {path}: {error.strerror}.") from error
    value = _meaning(key, text)
    is_quantity = isinstance(value, int | float) and key != "aggregation_mesh" and text != "unlimited"
    return Choice(entry, text, text, value if is_quantity else text)


def _meaning(key: str, text: str) -> Any:
    value = read_value(key, text)[1]
    return as_meant(value) if isinstance(value, float) else value


def refuse_repeats(choices: list[Choice], meanings: list[Hashable]) -> None:
    seen: dict[Hashable, Choice] = {}
    for choice, meaning in zip(choices, meanings, strict=True):
        if (first := seen.setdefault(meaning, choice)) is not choice:
            again = "twice" if first.label == choice.label else f"and '{choice.label}', which is the same"
            raise choice.entry.error(f"The axis has '{first.label}' {again}. Keep one.")


def _read_name(top: Entry) -> str:
    place = top.get("name", top)
    name = place.of_kind(str) if "name" in top else top.file.stem
    try:
        check_run_name(name)
        if len(name.encode()) <= _LONGEST_NAME_BYTES:
            return name
    except TracewindError:
        pass
    raise place.error(
        f'{name!r} cannot begin the names of runs. Give a short, plain one, like name = "melt".'
    )


def _read_phases(top: Entry) -> PhaseRules:
    return {name: entry.of_kind(str) for name, entry in top["phases"].leaves()} if "phases" in top else {}
