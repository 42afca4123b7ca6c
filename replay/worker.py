"""The engine's process: `python -m tracewind.replay.worker FOLDER`."""

import os
import pickle
import sys
from pathlib import Path
from typing import Any, NoReturn

from ..platforms import Link, Router, ZonedNetwork, link_columns
from ..store.columns import Columns
from ..store.errors import TracewindError
from . import _engine
from .exchange import PLAN, PLATFORM, REFUSAL, RESULTS, SETTINGS, read_tables, write_tables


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
    plan = read_tables(directory / PLAN)
    if "zones" not in settings["fabric"]:
        return _engine.simulate(plan, settings | {"platform_file": ""})
    fabric = _StockFabric(settings["fabric"]["zones"], directory)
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


def main(directory: Path) -> None:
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


if __name__ == "__main__":
    main(Path(sys.argv[1]))
