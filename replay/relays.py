"""Relays: transfers that no call sends or receives, but that leave once all that they depend on has arrived.

One-sided communication is built from them. So are probes, migrations and all of a Charm++ run's traffic.
"""

from collections.abc import Iterable

import numpy as np

from ..store.columns import NONE, Columns
from .timeline import Array


class Relays:
    def __init__(self) -> None:
        self._rows: list[tuple[int, ...]] = []
        self._dependencies: list[tuple[int, int]] = []
        self._awaits: list[tuple[int, int]] = []
        self._signals: list[tuple[int, int]] = []
        self.patterns: list[str] = []  # by relay: what a wait for the call that issues it is called

    def flow(
        self,
        sender: int,
        receiver: int,
        path: int,
        size_bytes: int = 0,
        *,
        issued_in: int | None = None,
        after: Iterable[int] = (),
        pattern: str = "late_write",
        message: int = NONE,
        new_node: int = NONE,
    ) -> int:
        """A new relay, which also waits for the call `issued_in` to begin."""
        relay = len(self._rows)
        call = NONE if issued_in is None else issued_in
        self._rows.append((sender, receiver, path, size_bytes, call, message, new_node))
        self.patterns.append(pattern)
        self.depend(relay, after)
        return relay

    def join(
        self, *, issued_in: int | None = None, after: Iterable[int] = (), pattern: str = "late_sender"
    ) -> int:
        """A relay that sends nothing, and arrives as soon as it may leave."""
        return self.flow(NONE, NONE, NONE, issued_in=issued_in, after=after, pattern=pattern)

    def depend(self, relay: int, after: Iterable[int]) -> None:
        self._dependencies.extend((before, relay) for before in after)

    def wait_in(self, span: int | None, relay: int) -> None:
        """Makes the call `span` block until the relay has arrived. Only one call may wait for a relay."""
        if span is not None:
            self._awaits.append((span, relay))

    def signal(self, relay: int, sync: int) -> None:
        """Makes its arrival an input of the engine's `sync`. A relay has at most one."""
        self._signals.append((relay, sync))

    def issuing_calls(self) -> Array:
        return np.array([issued_in for _, _, _, _, issued_in, _, _ in self._rows], np.int64)

    def columns(self) -> Columns:
        columns = _columns(
            self._rows, "sender", "receiver", "path", "bytes", "issued_in", "message", "new_node"
        )
        narrow = {name: columns[name].astype(np.int32) for name in ("sender", "receiver", "path")}
        signals, sync = _columns(self._signals, "relay", "sync"), np.full(len(self._rows), NONE)
        sync[signals["relay"]] = signals["sync"]
        return columns | narrow | {"sync": sync}

    def dependencies(self) -> Columns:
        return _columns(sorted(self._dependencies), "before", "after")

    def awaits(self) -> Columns:
        return _columns(self._awaits, "span", "relay")


def _columns(rows: Iterable[tuple[int, ...]], *names: str) -> Columns:
    return dict(zip(names, np.array(rows, np.int64).reshape(-1, len(names)).T.copy(), strict=True))
