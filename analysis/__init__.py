"""SQL views and comparisons. It only reads runs."""

from .comparison import Comparison, LinkLoad, RunSummary, TimeSplit, compare_over_seeds, compare_runs
from .library import run_query
from .spread import Spread

__all__ = [
    "Comparison",
    "LinkLoad",
    "RunSummary",
    "Spread",
    "TimeSplit",
    "compare_over_seeds",
    "compare_runs",
    "run_query",
]
