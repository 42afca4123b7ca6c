"""Gets an OpenMP program a runtime that the recorder can follow, and says so when it could not."""

from .choice import OPENMP_MODES, Choice, choose_runtime
from .clock import with_truer_clock
from .libraries import calls_openmp, find_libomp
from .problems import openmp_problems

__all__ = [
    "OPENMP_MODES",
    "Choice",
    "calls_openmp",
    "choose_runtime",
    "find_libomp",
    "openmp_problems",
    "with_truer_clock",
]
