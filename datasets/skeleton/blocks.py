"""What `phase` and `repeat` give to a `with`."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from ...store.errors import TracewindError


class Block:
    """It notes its use: without `with`, a repeat would silently run once."""

    def __init__(self, call: str, within: Callable[[], AbstractContextManager[None]]) -> None:
        self._call, self._within = call, within
        self._is_used = False
        self._open: list[AbstractContextManager[None]] = []

    def __enter__(self) -> None:
        self._is_used = True
        context = self._within()
        context.__enter__()
        self._open.append(context)

    def __exit__(self, *raised: object) -> None:
        self._open.pop().__exit__(None, None, None)

    def check_used(self) -> None:
        if not self._is_used:
            raise TracewindError(
                f"{self._call} holds no statements unless it follows `with`. Write `with s.{self._call}:`."
            )
