"""Reductions and quiescence. The runtime makes their messages, so all that can be noted is where those will go."""

from __future__ import annotations

import functools
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from charm4py import charm

from .. import log
from ..tracer import Tracer
from .common import Hook, around, chare_of, index_of, pickled_bytes
from .sends import Outbox


def install(tracer: Tracer, outbox: Outbox) -> None:
    group_reductions: Counter[int] = Counter()
    prepared: list[Any] = []

    def note_target(token: object, kind: str, receivers: tuple[Any, ...], entry: int, future: int) -> None:
        name = charm.entryMethods[entry].name
        if kind == "Chare":
            address: tuple[Any, ...] = (0, (), name, future)
        elif kind == "Section":
            address = (charm.sectionMgr.thisProxy.gid, None, "sendToSection", receivers[0])
        else:
            address = (receivers[0], index_of(receivers[1]), name, future)
        tracer.add(log.TARGET, token, address, time.monotonic_ns())

    @around(charm.lib, "getContributeInfo")
    def prepare(original: Hook, entry: int, future: int, contribution: Any, obj: Any) -> Any:
        kind, collection, _ = chare_of(obj)
        if kind == "group":  # Charm++ tells only how many of a group's reductions have finished
            group_reductions[collection] += 1
        number = group_reductions[collection] if kind == "group" else obj.__getRedNo__()
        prepared[:] = ("reduction", collection, number), entry, future
        return original(entry, future, contribution, obj)

    def contribute(kind: str, original: Hook, info: Any, *receivers: Any) -> None:
        token, entry, future = prepared
        tracer.mark(log.CONTRIBUTE, token, info.getDataSize())
        note_target(token, kind, receivers, entry, future)
        original(info, *receivers)

    def detect_quiescence(kind: str, original: Hook, *arguments: Any) -> None:
        entry, future = (arguments[-1], 0) if kind == "Section" else arguments[-2:]
        note_target(("quiescence", tracer.new_number()), kind, arguments, entry, future)
        original(*arguments)

    for kind in ("Chare", "Group", "Array", "Section"):
        around(charm, f"CkContributeTo{kind}")(functools.partial(contribute, kind))
        around(charm.lib, f"CkStartQD_{kind}Callback")(functools.partial(detect_quiescence, kind))

    @around(charm, "contribute")
    def contribute_in_section(
        original: Hook, data: Any, reducer: Any, target: Callable[..., Any], obj: Any, section: Any = None
    ) -> None:
        """A section's reduction is done in Python, and its root calls `target`."""
        if section is None and not obj.thisProxy.issec:
            original(data, reducer, target, obj, section)
            return
        name = (
            section
            if isinstance(section, tuple)
            else (obj.thisProxy if section is None else section).section[1]
        )
        token = ("section", name, getattr(obj, "_scookies", {}).get(name, 0))
        tracer.mark(log.CONTRIBUTE, token, 0 if data is None else pickled_bytes(data))

        def send_result(result: Any) -> None:
            outbox.result_of = token
            try:
                target(result)
            finally:
                outbox.result_of = None

        original(data, reducer, send_result, obj, section)
