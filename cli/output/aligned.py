"""Tables of figures that are never folded or cut, whatever the terminal's width."""

from collections.abc import Sequence

from rich.cells import cell_len

from ...store.display import printable
from .terminal import stdout

Row = Sequence[str] | str  # a plain string is a line of its own, such as a long name


def print_aligned(title: str, headings: Sequence[str], rows: Sequence[Row], *, names: int = 1) -> None:
    """The first `names` columns are set to the left, and the others to the right."""
    table = [headings, *(row for row in rows if not isinstance(row, str))]
    widths = [max(cell_len(printable(cell)) for cell in column) for column in zip(*table, strict=True)]

    def line(row: Row) -> str:
        if isinstance(row, str):
            return printable(row)
        cells = [
            (printable(cell), " " * (widths[index] - cell_len(printable(cell))))
            for index, cell in enumerate(row)
        ]
        left, right = cells[:names], cells[names:]
        return "  ".join([*(text + gap for text, gap in left), *(gap + text for text, gap in right)]).rstrip()

    console = stdout()
    console.print(f"\n{title}", style="bold", soft_wrap=True)
    console.print(line(headings), style="dim", soft_wrap=True)
    for row in rows:
        console.print(line(row), soft_wrap=True)
