"""Sends. Each message takes a token along in its header."""

from __future__ import annotations

import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy
from charm4py import charm

from .. import log
from ..tracer import Tracer
from .common import SECTION_RELAYS, STAMP, STAMP_BYTES, Hook, around, index_of, is_runtimes


@dataclass
class Outbox:
    """The message that was packed last."""

    token: int = 0
    size: int = 0
    result_of: object = None  # a section's reduction, while its result is being sent


def install(tracer: Tracer) -> Outbox:
    outbox = Outbox()

    @around(charm, "packMsg")
    def pack(original: Hook, local_receiver: Any, arguments: Sequence[Any], header: dict[Any, Any]) -> Any:
        token = header[STAMP] = tracer.new_number()
        message = original(local_receiver, arguments, header)
        outbox.token = token
        outbox.size = max(len(message[0]) - STAMP_BYTES, 0) + sum(map(_unpickled_bytes, arguments))
        return message

    def note_send(entry: int, *, to_all: bool) -> None:
        method = charm.entryMethods[entry]
        if outbox.result_of is not None:
            tracer.add(log.ALIAS, outbox.token, outbox.result_of)
        elif to_all or method.name in SECTION_RELAYS:
            tracer.mark(log.BROADCAST, outbox.token, outbox.size)
        elif not (method.name == "contrib" and is_runtimes(method)):  # a step up a section's tree
            tracer.mark(log.SEND, outbox.token, outbox.size)

    @around(charm, "CkChareSend")
    def send_to_main(original: Hook, address: Any, entry: int, message: Any) -> None:
        note_send(entry, to_all=False)
        original(address, entry, message)

    @around(charm, "CkGroupSend")
    @around(charm, "CkArraySend")
    def send(original: Hook, collection: int, index: Any, entry: int, message: Any) -> None:
        element = index_of(index)
        # A broadcast of AtSync is an ordinary one, on which each element calls it for itself.
        if element is None or charm.entryMethods[entry].name != "AtSync":
            note_send(entry, to_all=element is None)
        elif tracer.task and tracer.task.chare[1:] == (collection, element):
            tracer.mark(log.AT_SYNC, None)
        else:
            tracer.doubt("remote_at_sync")
        original(collection, index, entry, message)

    @around(charm.lib, "CkCreateGroup")
    @around(charm.lib, "CkCreateArray")
    def create(original: Hook, *arguments: Any) -> Any:
        tracer.mark(log.BROADCAST, outbox.token, outbox.size)
        return original(*arguments)

    @around(charm.lib, "CkInsert")
    def insert(original: Hook, *arguments: Any) -> None:
        tracer.mark(log.SEND, outbox.token, outbox.size)
        original(*arguments)

    return outbox


def _unpickled_bytes(argument: object) -> int:
    """These types travel behind the pickle, as they are."""
    if isinstance(argument, numpy.ndarray):
        return 0 if argument.dtype.hasobject else argument.nbytes
    return memoryview(argument).nbytes if isinstance(argument, (bytes, array.array)) else 0
