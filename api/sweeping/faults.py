"""Collects what is wrong with a study's points, so that the user learns all of it at once."""

from collections import Counter
from collections.abc import Mapping

from ...store.errors import TracewindError
from ...store.units import counted

_MOST_SHOWN = 10


class Faults:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def __len__(self) -> int:
        return self._counts.total()

    def add(self, fault: str, labels: Mapping[str, str]) -> None:
        self._counts[fault] += 1
        settings = ", ".join(f"{key}={label}" for key, label in labels.items())
        self._examples.setdefault(fault, settings or "the only point")

    def error(self, heading: str) -> TracewindError:
        lines = [
            f"  {self._examples[fault]}{f', and {times - 1:,} more' if times > 1 else ''}: {fault}"
            for fault, times in self._counts.most_common(_MOST_SHOWN)
        ]
        if len(self._counts) > len(lines):
            lines.append(f"  And {counted(len(self._counts) - len(lines), 'other fault')}.")
        return TracewindError("\n".join([heading, *lines]))
