"""The entry point. It loads the rest itself, so that Ctrl-C is handled from the first moment."""

import gc
import os
import signal
import sys
from importlib import import_module

from ..store.errors import Terminated

_BLAS_THREADS = "OPENBLAS_NUM_THREADS"


def _terminate(number: int, frame: object) -> None:
    raise Terminated


def _load_numpy() -> None:
    """Without the threads of its BLAS, which only spin. The programs that we launch must not see that setting."""
    if _BLAS_THREADS not in os.environ:
        os.environ[_BLAS_THREADS] = "1"
        import_module("numpy")
        del os.environ[_BLAS_THREADS]


def main() -> None:
    # A batch system's signal, or a closed terminal, gets the same clean-up as Ctrl-C.
    for ending, handler in ((signal.SIGTERM, _terminate), (signal.SIGHUP, signal.default_int_handler)):
        if signal.getsignal(ending) is not signal.SIG_IGN:
            signal.signal(ending, handler)
    try:
        # Modules make no garbage, so searching them for it only slows the start and the exit.
        gc.disable()
        _load_numpy()
        from .commands import run_command

        gc.freeze()
        gc.enable()
        sys.exit(run_command())
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(128 + signal.SIGINT)
