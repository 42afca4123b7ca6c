"""The look of the plots in docs/. They are small SVG files, and the same numbers give the same bytes."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

# Each line has a marker of its own too, for readers who cannot tell the colours apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#555555")
_MARKERS = "os^DvP"
_PANEL_INCHES = (3.7, 3.3)

matplotlib.rcParams.update(
    {
        "svg.fonttype": "none",
        "svg.hashsalt": "tracewind",
        "font.size": 9,
        "axes.titlesize": 10,
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "grid.color": "#e4e4e4",
        "legend.frameon": False,
        "legend.fontsize": 8,
        "lines.linewidth": 1.3,
        "lines.markersize": 4.5,
        "lines.markerfacecolor": "none",
    }
)


def panels(rows: int, columns: int) -> tuple[Figure, list[Axes]]:
    width, height = _PANEL_INCHES
    figure = Figure(figsize=(columns * width, rows * height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def draw_line(panel: Axes, label: str, x: Sequence[float], y: Sequence[float]) -> None:
    number = len(panel.lines)
    panel.plot(x, y, label=label, color=_COLOURS[number], marker=_MARKERS[number])


def finish(panel: Axes, title: str, x_label: str, y_label: str, *, is_y_logarithmic: bool) -> None:
    """The x axis is always logarithmic."""
    panel.set(title=title, xlabel=x_label, ylabel=y_label, xscale="log")
    panel.set(yscale="log") if is_y_logarithmic else panel.set_ylim(bottom=0)
    for axis in (panel.xaxis, panel.yaxis) if is_y_logarithmic else (panel.xaxis,):
        least, most = axis.get_view_interval()
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if most < 100 * least else (1,)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
        axis.set_minor_locator(NullLocator())
    panel.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=3, columnspacing=1, handletextpad=0.4)


def save(figure: Figure, file: Path) -> None:
    figure.savefig(file, metadata={"Date": None, "Creator": None})
    print(f"Wrote {file}")
