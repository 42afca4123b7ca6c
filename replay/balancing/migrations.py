"""The moves that a plan makes, which become the replay's `migrations` table."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...platforms import Platform
from ...store.columns import NONE, Columns, to_arrow
from ..timeline import Timeline

PHASE = "load balancing"


class _Move(NamedTuple):
    relay: int
    step: int
    chare: int
    source_node: int
    target_node: int


class Migrations:
    def __init__(self, timeline: Timeline, platform: Platform) -> None:
        self._timeline, self._hosts = timeline, platform.hosts
        self._moves: list[_Move] = []

    @cached_property
    def path(self) -> int:
        """That of the balancer's messages and the migrations. A replay without any does not have it."""
        paths = self._timeline.paths
        row = {
            "path": len(paths),
            "name": PHASE,
            "kind": "runtime",
            "phase": PHASE,
            "activity": "communication",
        }
        self._timeline.paths = pa.concat_tables([paths, pa.Table.from_pylist([row], paths.schema)])
        return len(paths)

    def note(self, relay: int, step: int, source_node: int, target_node: int, chare: int = NONE) -> None:
        self._moves.append(_Move(relay, step, chare, source_node, target_node))

    def table(self, found: dict[str, Columns]) -> pa.Table:
        relay, step, chare, *ends = np.array(self._moves, np.int64).reshape(-1, len(_Move._fields)).T
        table = to_arrow(
            {"flow": found["relays"]["flow"][relay], "step": step, "chare": chare}, {"step", "chare"}
        )
        for column, nodes in zip(("source_node", "target_node"), ends, strict=True):
            table = table.append_column(
                column, pa.array(map(self._hosts.name_of, nodes.tolist()), pa.string())
            )
        return table
