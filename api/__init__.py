"""The public Python face of Tracewind: all that the command line does."""

from ..analysis import Comparison, Console, Efficiency, LinkLoad, RunSummary, Spread, TimeSplit, View
from ..capture import include_dir
from ..store.catalog import Store
from ..store.errors import DeadlockError, ProgramFailedError, TracewindError
from ..store.run import Run
from .calibration import Calibration, calibrate
from .checking import Verdict, check
from .demonstration import demo
from .diagnosis import BaselineReplay, Cause, Diagnosis, Gain, Sensitivity, analyze
from .exporting import EXPORT_FORMATS, Export, export
from .installation import doctor
from .machines import PlatformVerdict, check_platform, describe_platform, describe_route, platforms, route
from .new_machine import new_platform
from .predicting import compare, replay
from .querying import connect, console, query, remove_run, runs, views
from .recording import Window, capture, capture_archive, convert
from .reporter import Reporter
from .reporting import report

__all__ = [
    "EXPORT_FORMATS",
    "BaselineReplay",
    "Calibration",
    "Cause",
    "Comparison",
    "Console",
    "DeadlockError",
    "Diagnosis",
    "Efficiency",
    "Export",
    "Gain",
    "LinkLoad",
    "PlatformVerdict",
    "ProgramFailedError",
    "Reporter",
    "Run",
    "RunSummary",
    "Sensitivity",
    "Spread",
    "Store",
    "TimeSplit",
    "TracewindError",
    "Verdict",
    "View",
    "Window",
    "analyze",
    "calibrate",
    "capture",
    "capture_archive",
    "check",
    "check_platform",
    "compare",
    "connect",
    "console",
    "convert",
    "demo",
    "describe_platform",
    "describe_route",
    "doctor",
    "export",
    "include_dir",
    "new_platform",
    "platforms",
    "query",
    "remove_run",
    "replay",
    "report",
    "route",
    "runs",
    "views",
]
