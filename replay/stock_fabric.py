"""The work of the engine's process on a platform that only SimGrid can route."""

from pathlib import Path
from typing import Any

from ..platforms import Link, Router, ZonedNetwork, link_columns
from ..store.columns import Columns
from ..store.errors import TracewindError
from . import _engine
from .exchange import PLAN, PLATFORM, read_tables, refuse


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
            refuse(self._directory, str(error))  # no exception may pass through SimGrid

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


def simulate(directory: Path, settings: dict[str, Any]) -> dict[str, Columns]:
    fabric = _StockFabric(settings["fabric"]["zones"], directory)
    if settings["driver"] == "direct":  # SMPI loads the file itself
        _engine.open_platform_file(str(fabric.platform_file))
    own = {"fabric": fabric, "platform_file": str(fabric.platform_file)}
    found = _engine.simulate(read_tables(directory / PLAN), settings | own)
    return found | {"links": link_columns(fabric.links)}


def find_routes(directory: Path, settings: dict[str, Any]) -> dict[str, Columns]:
    fabric = _StockFabric(settings["fabric"]["zones"], directory)
    _engine.open_platform_file(str(fabric.platform_file))
    routes = [fabric.route(source, target) for source, target in settings["pairs"]]
    return {"links": link_columns(routes[-1])}
