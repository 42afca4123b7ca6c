"""The engine's process: `python -m tracewind.replay.worker FOLDER`."""

import json
import os
import sys
from pathlib import Path

from . import _engine
from .exchange import PLAN, REFUSAL, RESULTS, SETTINGS, read_tables, write_tables


def main(directory: Path) -> None:
    settings = json.loads((directory / SETTINGS).read_text(encoding="utf-8"))
    try:
        write_tables(directory / RESULTS, _engine.simulate(read_tables(directory / PLAN), settings))
    except OverflowError:
        reason = "The predicted time runs to centuries. Check bandwidth, latency and compute_scale."
        (directory / REFUSAL).write_text(reason, encoding="utf-8")
    # SimGrid's own exit handlers take apart an engine that is of no more use, and are slow about it.
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
