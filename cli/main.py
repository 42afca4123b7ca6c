"""The entry point. It loads the rest itself, so that Ctrl-C is handled from the first moment."""

import gc
import signal
import sys

from ..store.errors import Terminated


def _terminate(number: int, frame: object) -> None:
    raise Terminated


def main() -> None:
    # A batch system's signal, or a closed terminal, gets the same clean-up as Ctrl-C.
    for ending, handler in ((signal.SIGTERM, _terminate), (signal.SIGHUP, signal.default_int_handler)):
        if signal.getsignal(ending) is not signal.SIG_IGN:
            signal.signal(ending, handler)
    try:
        # Modules make no garbage, so searching them for it only slows the start and the exit.
        gc.disable()
        from .commands import run_command

        gc.freeze()
        gc.enable()
        sys.exit(run_command())
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(128 + signal.SIGINT)
