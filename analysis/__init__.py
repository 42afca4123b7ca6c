"""SQL views and comparisons. It only reads runs."""

from .comparison import Comparison, LinkLoad, RunSummary, TimeSplit, compare_runs
from .library import run_query

__all__ = ["Comparison", "LinkLoad", "RunSummary", "TimeSplit", "compare_runs", "run_query"]
