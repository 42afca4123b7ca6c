"""The public Python face of Tracewind: all that the command line does."""

from ..analysis import Comparison, LinkLoad, RunSummary, TimeSplit
from ..capture import include_dir
from ..store.catalog import Store
from ..store.errors import DeadlockError, ProgramFailedError, TracewindError
from ..store.run import Run
from .checking import Verdict, check
from .demonstration import demo
from .diagnosis import doctor
from .predicting import compare, replay
from .querying import query, remove_run, runs
from .recording import Window, capture, capture_archive, convert
from .reporter import Reporter

__all__ = [
    "Comparison",
    "DeadlockError",
    "LinkLoad",
    "ProgramFailedError",
    "Reporter",
    "Run",
    "RunSummary",
    "Store",
    "TimeSplit",
    "TracewindError",
    "Verdict",
    "Window",
    "capture",
    "capture_archive",
    "check",
    "compare",
    "convert",
    "demo",
    "doctor",
    "include_dir",
    "query",
    "remove_run",
    "replay",
    "runs",
]
