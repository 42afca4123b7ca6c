"""The engine's process: `python -m tracewind.replay.worker PARENT FOLDER`. Without a folder, an `EngineServer`."""

import ctypes
import json
import os
import pickle
import signal
import sys
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
import pyarrow as pa

from . import _engine
from .engine_server import ENDED, STARTED
from .exchange import LOG, PLAN, RESULTS, SETTINGS, read_tables, refuse, write_tables

if TYPE_CHECKING:
    from ..store.columns import Columns

_PR_SET_PDEATHSIG, _PR_SET_THP_DISABLE = 1, 41


def _results(directory: Path, settings: dict[str, Any]) -> dict[str, "Columns"]:
    if settings.get("driver") == "smpi" and sys.platform == "linux":
        # Huge pages would make all of each actor's stack resident, of which it touches little.
        ctypes.CDLL(None).prctl(_PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    if "zones" not in settings["fabric"]:
        return _engine.simulate(read_tables(directory / PLAN), settings | {"platform_file": ""})
    from . import stock_fabric  # with all of `platforms`, which would slow the start of every other replay

    job = stock_fabric.find_routes if "pairs" in settings else stock_fabric.simulate
    return job(directory, settings)


def _work_in(directory: Path) -> NoReturn:
    settings = pickle.loads((directory / SETTINGS).read_bytes())
    try:
        write_tables(directory / RESULTS, _results(directory, settings))
    except OverflowError:
        refuse(directory, "The predicted time runs to centuries. Check bandwidth, latency and compute_scale.")
    # SimGrid's own exit handlers take apart an engine that is of no more use, and are slow about it.
    os._exit(0)


def _die_with(parent: int) -> None:
    """Even if that is killed, and while the engine is too busy to notice that nobody reads its progress."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent:
        os._exit(1)


def _work_in_copy(directory: Path, server: int) -> NoReturn:
    try:
        _die_with(server)
        print(STARTED, os.getpid(), flush=True)
        os.dup2(os.open(directory / LOG, os.O_WRONLY), sys.stderr.fileno())
        _work_in(directory)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _serve() -> None:
    server = os.getpid()
    pa.array(np.zeros(1))  # Arrow imports more on its first use, which would cost each copy most of its time
    for line in sys.stdin:
        if not (copy := os.fork()):
            _work_in_copy(Path(json.loads(line)), server)
        print(ENDED, os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1]), flush=True)


def main(parent: str, folder: str | None = None) -> None:
    _die_with(int(parent))
    if folder is None:
        _serve()
    else:
        _work_in(Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
