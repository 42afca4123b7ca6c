"""Coroutines, futures and channels.

A value's message is awaited where the value is used, whether or not it had arrived by then. So the graph does not
depend on the timing of the recorded run.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from charm4py import charm
from charm4py.channel import _Channel
from charm4py.threads import Future
from greenlet import getcurrent

from ..tracer import Tracer
from .common import Hook, around


class Mailbox:
    """Keeps tokens on the futures and channels themselves, with which they migrate."""

    in_hand: int | None = None  # the token of the message that the runtime is passing on

    def keep_for_future(self, future: Any) -> None:
        if self.in_hand:
            vars(future).setdefault("_tokens", []).append(self.in_hand)

    def keep_for_channel(self, channel: Any, sequence_number: int) -> None:
        if self.in_hand:
            vars(channel).setdefault("_tokens", {})[sequence_number] = self.in_hand


def install(tracer: Tracer) -> Mailbox:
    mailbox = Mailbox()

    def use(source: Any, stints_before: int, sequence_number: int | None = None) -> None:
        tokens = getattr(source, "_tokens", None)
        if not tokens or tracer.task is None:
            return
        if isinstance(source, _Channel):
            token = tokens.pop(source.recv_seqno if sequence_number is None else sequence_number, None)
            tracer.depend([token] if token else [], stints_before)
        elif getattr(source, "_user", None) != tracer.task.chare:
            source._user = tracer.task.chare
            tracer.depend(tokens, stints_before)

    @around(charm.threadMgr, "pauseThread")
    def suspend(original: Hook) -> Any:
        getcurrent().tracewind_task = tracer.task
        return original()

    @around(charm.threadMgr, "_resumeThread")
    def resume(original: Hook, coroutine: Any, value: Any) -> None:
        interrupted, task = tracer.task, getattr(coroutine, "tracewind_task", None)
        tracer.switch(task, tracer.hand_over(task.chare) if task else ())
        try:
            original(coroutine, value)
        finally:
            tracer.switch(interrupted)

    @around(Future, "deposit")
    def deposit(original: Hook, future: Any, value: Any) -> Any:
        mailbox.keep_for_future(future)
        return original(future, value)

    @around(Future, "get")
    def get(original: Hook, future: Any) -> Any:
        stints_before = tracer.stints
        try:
            return original(future)
        finally:  # the value may be an exception
            use(future, stints_before)

    @around(_Channel, "recv")
    def receive(original: Hook, channel: Any) -> Any:
        stints_before, sequence_number = tracer.stints, channel.recv_seqno
        value = original(channel)
        use(channel, stints_before, sequence_number)
        return value

    @around(Future, "ready")
    @around(_Channel, "ready")
    def poll(original: Hook, source: Any) -> Any:
        if is_ready := original(source):
            use(source, tracer.stints)
        return is_ready

    @around(charm, "iwait")
    def wait_for_each(original: Hook, sources: Any) -> Iterator[Any]:
        stints_before = tracer.stints
        for source in original(sources):
            use(source, stints_before)
            yield source
            stints_before = tracer.stints

    return mailbox
