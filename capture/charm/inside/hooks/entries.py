"""Receives, and the entry methods that they start."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable, Sequence
from typing import Any

from charm4py import charm
from charm4py.chare import DefaultMainchare
from charm4py.entry_method import EntryMethod

from .. import log
from ..tracer import Region, Task, Tracer
from .common import FUTURE_DEPOSITS, SECTION_RELAYS, STAMP, UNSTAMPED, Hook, around, chare_of, is_runtimes
from .coroutines import Mailbox
from .migration import note_arrival

Header = dict[Any, Any]


def install(tracer: Tracer, mailbox: Mailbox) -> None:
    @around(charm, "unpackMsg")
    def unpack(original: Hook, message: Any, copied_from: int, addressee: Any) -> Any:
        tracer.unpacking_since = None if tracer.task else tracer.now()
        tracer.addressee = None if addressee is None else chare_of(addressee)
        header, values = original(message, copied_from, addressee)
        if token := header.setdefault(STAMP, UNSTAMPED):
            tracer.add(log.ARRIVAL, token)
        return header, values

    @around(charm, "invokeEntryMethod")
    def deliver(original: Hook, obj: Any, entry: int, header: Header, values: Any, **options: Any) -> None:
        name = charm.entryMethods[entry].name
        if header.get(STAMP) == UNSTAMPED:
            header = {**header, STAMP: tracer.new_number()}  # a broadcast's receivers share the original
            tag = values[0] if name in FUTURE_DEPOSITS or name in SECTION_RELAYS else 0
            tracer.add(log.RECEIPT, header[STAMP], (*chare_of(obj)[1:], name, tag), time.monotonic_ns())
        original(obj, entry, header, values, **options)
        tracer.unpacking_since = None

    def run_entry(method: Any, original: Hook, obj: Any, header: Header, values: Any, **options: Any) -> None:
        interrupted, chare = tracer.task, chare_of(obj)
        if method.name == "migrated":
            note_arrival(tracer, chare)
        awaited = [header[STAMP]] if header.get(STAMP) else tracer.hand_over(chare)
        tracer.switch(Task(tracer.new_number(), chare, tracer.region(_region_of(method))), awaited)
        try:
            original(obj, header, values, **options)
        finally:
            tracer.switch(interrupted)

    def run_errand(
        method: Any, original: Hook, obj: Any, header: Header, values: Any, **options: Any
    ) -> None:
        """The runtime's own entry methods only pass a message on, so they are not tasks."""
        mailbox.in_hand = header.get(STAMP)
        if method.name in SECTION_RELAYS and mailbox.in_hand:
            values[2].setdefault(STAMP, mailbox.in_hand)
        elif method.name == "_channelRecv__":
            mailbox.keep_for_channel(obj.__channels__[values[0]], sequence_number=values[1])
        original(obj, header, values, **options)
        mailbox.in_hand = tracer.unpacking_since = None

    @around(EntryMethod, "__init__")
    def define(original: Hook, method: Any, *arguments: Any) -> None:
        original(method, *arguments)
        method.run = functools.partial(run_errand if _is_errand(method) else run_entry, method, method.run)

    @around(charm, "scheduleCallableAfter")
    def set_timer(original: Hook, action: Callable[..., Any], secs: float, args: Sequence[Any] = ()) -> None:
        setter, token = tracer.task, tracer.new_number()
        tracer.mark(log.WAKE, token)
        if secs > 0:
            tracer.doubt("timer")

        def ring(*values: Any) -> None:
            if setter:
                tracer.switch(
                    Task(tracer.new_number(), setter.chare, tracer.region(("timer", "", 0))), [token]
                )
            try:
                action(*values)
            finally:
                tracer.switch(None)

        original(ring, secs, args)


def _is_errand(method: Any) -> bool:
    if method.name in (*FUTURE_DEPOSITS, "_channelRecv__"):
        return True
    if not is_runtimes(method):
        return False
    is_set_up = method.name == "__init__" and method.C.__name__ in (
        "CharmRemote",
        "SectionManager",
        "PoolScheduler",
    )
    return is_set_up or method.name in (*SECTION_RELAYS, "contrib")


@functools.cache
def _region_of(method: Any) -> Region:
    function, name = getattr(method.C, method.name), f"{method.C.__name__}.{method.name}"
    if method.C is DefaultMainchare and method.name == "__init__":
        function, name = charm.entry_func, charm.entry_func.__name__
    code = getattr(function, "__code__", None)
    return (name, code.co_filename, code.co_firstlineno) if code else (name, "", 0)
