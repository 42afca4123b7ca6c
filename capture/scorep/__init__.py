"""The Score-P back end: records instrumented programs as they are, and others through preloading."""

from .backend import record_scorep
from .installation import find_scorep
from .preload import find_adapters
from .programs import find_instrumented

__all__ = ["find_adapters", "find_instrumented", "find_scorep", "record_scorep"]
