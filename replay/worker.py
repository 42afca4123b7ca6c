"""The engine's process: `python -m tracewind.replay.worker PARENT FOLDER`. Without a folder, an `EngineServer`."""

import ctypes
import json
import os
import pickle
import signal
import sys
import traceback
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa

from ..platforms import Link, Router, ZonedNetwork, link_columns
from ..store.columns import Columns
from ..store.errors import TracewindError
from . import _engine
from .engine_server import ENDED, STARTED
from .exchange import LOG, PLAN, PLATFORM, REFUSAL, RESULTS, SETTINGS, read_tables, write_tables

_PR_SET_PDEATHSIG, _PR_SET_THP_DISABLE = 1, 41


class _StockFabric:
    """Answers engine/network/asked_fabric.hpp, once SimGrid has loaded `platform_file`."""

    def __init__(self, network: ZonedNetwork, directory: Path) -> None:
        self.platform_file = directory / PLATFORM
        self.platform_file.write_text(network.stock_xml().text, encoding="utf-8")
        self.links: list[Link] = []
        self._directory = directory
        self._router = Router(network, _engine.stock_route)
        self._ids: dict[str, int] = {}

    def route(self, source: int, target: int) -> list[Link]:
        try:
            return self._router.route(source, target)
        except TracewindError as error:
            _refuse(self._directory, str(error))  # no exception may pass through SimGrid

    def __call__(self, source: int, target: int) -> list[tuple[int, float, float, int, bool]]:
        return [
            (
                self._id_of(link),
                kind.bytes_per_s,
                kind.latency_s,
                int(kind.sharing),
                link.source != link.target,
            )
            for link in self.route(source, target)
            for kind in [link.link_class]
        ]

    def _id_of(self, link: Link) -> int:
        if link.name not in self._ids:
            self._ids[link.name] = len(self.links)
            self.links.append(link)
        return self._ids[link.name]


def _simulate(directory: Path, settings: dict[str, Any]) -> dict[str, Columns]:
    if settings["driver"] == "smpi" and sys.platform == "linux":
        # Huge pages would make all of each actor's stack resident, of which it touches little.
        ctypes.CDLL(None).prctl(_PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    plan = read_tables(directory / PLAN)
    if "zones" not in settings["fabric"]:
        return _engine.simulate(plan, settings | {"platform_file": ""})
    fabric = _StockFabric(settings["fabric"]["zones"], directory)
    if settings["driver"] == "direct":  # SMPI loads the file itself
        _engine.open_platform_file(str(fabric.platform_file))
    found = _engine.simulate(plan, settings | {"fabric": fabric, "platform_file": str(fabric.platform_file)})
    return found | {"links": link_columns(fabric.links)}


def _find_routes(directory: Path, settings: dict[str, Any]) -> dict[str, Columns]:
    fabric = _StockFabric(settings["fabric"]["zones"], directory)
    _engine.open_platform_file(str(fabric.platform_file))
    routes = [fabric.route(source, target) for source, target in settings["pairs"]]
    return {"links": link_columns(routes[-1])}


def _refuse(directory: Path, reason: str) -> NoReturn:
    (directory / REFUSAL).write_text(reason, encoding="utf-8", errors="replace")
    os._exit(0)


def _work_in(directory: Path) -> NoReturn:
    settings = pickle.loads((directory / SETTINGS).read_bytes())
    job = _find_routes if "pairs" in settings else _simulate
    try:
        write_tables(directory / RESULTS, job(directory, settings))
    except OverflowError:
        _refuse(
            directory, "The predicted time runs to centuries. Check bandwidth, latency and compute_scale."
        )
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
