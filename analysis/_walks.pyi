from collections.abc import Sequence

from ..store.columns import Columns

class History:
    """See walks/history.hpp."""

    def __init__(self, tables: dict[str, Columns], main_thread_of: Sequence[int], /) -> None: ...
    def critical_path(self, last_location: int, start_ns: int, end_ns: int, /) -> Columns: ...
    def delay_costs(self, paths: int, /) -> Columns: ...
