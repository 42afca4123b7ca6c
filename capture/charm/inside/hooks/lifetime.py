"""A processor's start and end, and the features whose dependences cannot be seen."""

import sys
import time
from typing import Any

from charm4py import chare, charm, threads

from .. import log
from ..tracer import Tracer
from .common import Hook, around


def install(tracer: Tracer) -> None:
    @around(charm, "registerMainModule")
    def start(original: Hook) -> None:
        after_options = dict(zip(sys.argv, sys.argv[1:]))  # noqa: B905 - the program's Python may be older
        tracer.open(charm.lib.CkMyPe(), charm.lib.CkNumPes(), after_options.get("+balancer", ""))
        if charm.options.local_msg_optim:
            tracer.doubt("local_messages")
        original()

    @around(charm, "buildMainchare")
    def construct_main(original: Hook, *arguments: Any) -> None:
        original(*arguments)
        tracer.add(log.READY, time.monotonic_ns())

    @around(charm.lib, "CkExit")
    def leave(original: Hook, status: int) -> None:
        tracer.switch(None)
        tracer.add(log.EXIT, time.monotonic_ns())
        original(status)

    @around(chare, "group_proxy_localbranch")
    def reach_into_group(original: Hook, proxy: Any) -> Any:
        if tracer.task and tracer.task.chare[1] != proxy.gid:
            tracer.doubt("local_branch")
        return original(proxy)

    @around(threads.Future, "create_object")
    def store_object(original: Hook, *arguments: Any) -> Any:
        tracer.doubt("object_store")
        return original(*arguments)
