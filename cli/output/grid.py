"""A query's rows as a table. Text is folded if that makes it fit the terminal, and figures never are."""

from collections.abc import Sequence

from rich.cells import cell_len

from .terminal import new_table, print_table, stdout

_GAP = "  "
_NARROWEST_TEXT = 16

Row = Sequence[str]


def print_grid(headings: Row, rows: Sequence[Row], is_figure: Sequence[bool]) -> None:
    widths = [max(map(cell_len, column)) for column in zip(headings, *rows, strict=True)]
    whole = sum(widths) + len(_GAP) * (len(widths) - 1)
    texts = [width for width, figure in zip(widths, is_figure, strict=True) if not figure]
    folded = whole - sum(max(width - _NARROWEST_TEXT, 0) for width in texts)
    console = stdout()
    if folded <= console.width < whole:
        _print_folded(headings, rows, is_figure)
        return

    def line(cells: Row) -> str:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True))
        parts = zip(cells, gaps, is_figure, strict=True)
        return _GAP.join(gap + cell if figure else cell + gap for cell, gap, figure in parts).rstrip()

    # Not through Rich, which takes a second for a thousand rows.
    console.print(line(headings), style="bold", soft_wrap=True)
    rule = "-" if console.options.ascii_only else "─"
    print(rule * min(whole, console.width), *map(line, rows), sep="\n")


def _print_folded(headings: Row, rows: Sequence[Row], is_figure: Sequence[bool]) -> None:
    table = new_table(headings)
    for column, figure in zip(table.columns, is_figure, strict=True):
        column.justify, column.no_wrap = "right" if figure else "left", figure
    for row in rows:
        table.add_row(*row)
    print_table(table)
