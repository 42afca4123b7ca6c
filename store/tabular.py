"""Results that give Arrow tables, and show themselves."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import pyarrow as pa

from .display import Display, heading, shown
from .errors import TracewindError, suggest
from .problems import Problem
from .records import records_table, table_of
from .units import counted

Item = TypeVar("Item")


class Tabular(ABC):
    """A result that can be had as Arrow tables. Its repr, as text or HTML, has its main figures and its warnings."""

    @abstractmethod
    def tables(self) -> dict[str, pa.Table]:
        """All its tables by name, the main one first."""

    def table(self, name: str | None = None) -> pa.Table:
        """One of its tables, by default the main one."""
        tables = self.tables()
        if name is None:
            return next(iter(tables.values()))
        if not isinstance(name, str) or name not in tables:
            raise TracewindError(
                f"This result has no table '{name}'.{suggest(str(name), tables)} It has {', '.join(tables)}."
            )
        return tables[name]

    def _display(self) -> Display:
        name, table = next(iter(self.tables().items()))
        return Display(name.capitalize(), table)

    def __repr__(self) -> str:
        return self._display().text()

    def _repr_html_(self) -> str:
        return self._display().html()


class Rows(Tabular, list[Item]):
    """A list, with the tables of what it held when it was returned."""

    def __init__(self, items: Iterable[Item] = (), **tables: pa.Table) -> None:
        super().__init__(items)
        self._tables = tables

    def tables(self) -> dict[str, pa.Table]:
        """Those that the function which returned it names."""
        return dict(self._tables)


class Facts(Tabular, dict[str, Any]):
    """A dictionary whose keys end in their units. One of them is `problems`."""

    def tables(self) -> dict[str, pa.Table]:
        """`facts`, a single row, and a table for each value that is a list."""
        return {
            "facts": pa.Table.from_pylist([self._single_values()]),
            **{name: pa.Table.from_pylist(rows) for name, rows in self._lists().items()},
            "problems": problems_table(self["problems"]),
        }

    def _lists(self) -> dict[str, list[dict[str, Any]]]:
        return {name: rows for name, rows in self.items() if isinstance(rows, list) and name != "problems"}

    def _single_values(self) -> dict[str, Any]:
        return {name: value for name, value in self.items() if not isinstance(value, list)}

    def _display(self) -> Display:
        lists = [f"table({name!r}) has {counted(len(rows), 'row')}." for name, rows in self._lists().items()]
        return Display("Facts", facts_table(self._single_values()), [*lists, *warnings_of(self["problems"])])


def facts_table(facts: Mapping[str, object]) -> pa.Table:
    """For people: a row of text for each fact."""
    rows = ({"fact": heading(name), "value": shown(name, value)} for name, value in facts.items())
    return table_of(rows, {"fact": str, "value": str})


def problems_table(problems: Iterable[Problem]) -> pa.Table:
    return records_table(problems, Problem)


def warnings_of(problems: Iterable[Problem]) -> list[str]:
    """A line for each distinct problem."""
    labels = {"info": "Note", "warning": "Warning", "error": "Error"}
    return list(dict.fromkeys(f"{labels[problem.severity]}: {problem.message}" for problem in problems))
