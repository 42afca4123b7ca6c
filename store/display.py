"""How a result looks at Python's prompt and in a notebook."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape

import pyarrow as pa

from .units import counted, format_duration, format_size

_MOST_ROWS = 40
_UNITS: dict[str, Callable[[float], str]] = {
    "bytes_per_s": lambda value: f"{format_size(value)}/s",
    "bytes": format_size,
    "ns": format_duration,
    "s": lambda value: format_duration(value * 1e9),
    "share": lambda value: f"{value:.2%}",
}


@dataclass(frozen=True)
class Display:
    """A title, a table whose columns' names end in their units, and remarks below it."""

    title: str
    table: pa.Table
    remarks: Sequence[str] = ()

    def text(self) -> str:
        cells = [[printable(cell) for cell in row] for row in self._cells()]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        justifiers = [str.rjust if is_figure else str.ljust for is_figure in self._are_figures()]
        lines = [
            "  ".join(
                fit(cell, width) for fit, cell, width in zip(justifiers, row, widths, strict=False)
            ).rstrip()
            for row in cells
        ]
        remarks = [printable(remark, keep="\n") for remark in self._remarks()]
        return "\n".join([printable(self.title), *lines, *remarks])

    def html(self) -> str:
        sides = ["right" if is_figure else "left" for is_figure in self._are_figures()]
        rows = []
        for number, row in enumerate(self._cells()):
            tag = "td" if number else "th"
            cells = (
                f'<{tag} style="text-align: {side}">{_html(cell)}</{tag}>'
                for cell, side in zip(row, sides, strict=True)
            )
            rows.append(f"<tr>{''.join(cells)}</tr>")
        remarks = "".join(f"<p>{_html(remark)}</p>" for remark in self._remarks())
        return f"<div><p><b>{_html(self.title)}</b></p><table>{''.join(rows)}</table>{remarks}</div>"

    def _cells(self) -> list[list[str]]:
        """The headings and the rows, or nothing for an empty table."""
        rows = self.table.slice(0, _MOST_ROWS).to_pylist()
        cells = [[shown(name, value) for name, value in row.items()] for row in rows]
        return [list(map(heading, self.table.column_names)), *cells] if cells else []

    def _are_figures(self) -> list[bool]:
        return [pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in self.table.schema.types]

    def _remarks(self) -> list[str]:
        unseen = len(self.table) - _MOST_ROWS
        return [*([f"... and {counted(unseen, 'more row')}"] if unseen > 0 else []), *self.remarks]


def printable(text: object, *, keep: str = "") -> str:
    """Control characters spelled out, so that no name can drive the terminal."""
    return "".join(each if each.isprintable() or each in keep else ascii(each)[1:-1] for each in str(text))


def heading(name: str) -> str:
    return name.removesuffix(f"_{_unit_of(name)}")


def shown(name: str, value: object) -> str:
    """The value of the column `name`, for people."""
    if value is None or value == math.inf:
        return "-" if value is None else "unlimited"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, int | float):
        return str(value)
    if unit := _unit_of(name):
        return _UNITS[unit](value)
    return f"{value:,}" if isinstance(value, int) else f"{value:.4g}"


def _unit_of(name: str) -> str:
    return next((unit for unit in _UNITS if f"_{name}".endswith(f"_{unit}")), "")


def _html(text: str) -> str:
    # In a span of its own, a dollar sign does not open a formula in Jupyter.
    return escape(printable(text, keep="\n")).replace("$", "<span>$</span>")
