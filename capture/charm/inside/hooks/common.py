"""What all hooks need."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from typing import Any

from charm4py import charm

from ..tracer import Chare

Hook = Callable[..., Any]

STAMP = b"tw"  # in a message's header, the key of its token
STAMP_BYTES = 14  # what that adds to the pickle
UNSTAMPED = 0  # stands for the token of a message that the runtime made
SECTION_RELAYS = ("sendToSection", "sendToSectionLocal")
FUTURE_DEPOSITS = ("_future_deposit_result", "_coll_future_deposit_result")


def around(owner: object, name: str) -> Callable[[Hook], Hook]:
    """Replaces a function of `owner` by the decorated one, which takes the original as its first argument."""

    def replace(hook: Hook) -> Hook:
        original = getattr(owner, name)
        setattr(owner, name, lambda *arguments, **options: hook(original, *arguments, **options))
        return hook

    return replace


def chare_of(obj: Any) -> Chare:
    proxy = obj.thisProxy
    if hasattr(proxy, "aid"):
        return "singleton" if proxy.elemIdx else "array", proxy.aid, obj.thisIndex
    if hasattr(proxy, "gid"):
        return "group", proxy.gid, (obj.thisIndex,)
    return "singleton", 0, ()


def index_of(index: Any) -> tuple[int, ...] | None:
    """An element's index in a group or an array, in plain integers; None for all elements."""
    if isinstance(index, tuple):
        return tuple(map(int, index)) or None
    return None if index == -1 else (int(index),)


def is_runtimes(method: Any) -> bool:
    return bool(method.C.__module__.startswith("charm4py."))


class _Counter:
    size = 0

    def write(self, data: Any) -> None:
        self.size += memoryview(data).nbytes


def pickled_bytes(value: object) -> int | None:
    counter = _Counter()
    try:
        pickle.dump(value, counter, charm.options.pickle_protocol)
    except Exception:  # the program's own classes can raise anything
        return None
    return counter.size
