"""The entry point. It loads the rest itself, so that Ctrl-C is handled from the first moment."""

import signal
import sys


def main() -> None:
    # A batch system's signal, or a closed terminal, gets the same clean-up as Ctrl-C.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is not signal.SIG_IGN:
            signal.signal(ending, signal.default_int_handler)
    try:
        from .commands import run_command

        sys.exit(run_command())
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(128 + signal.SIGINT)
