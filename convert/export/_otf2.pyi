from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ...store.columns import Columns

class Archive:
    """A failure raises OSError."""

    def __init__(self, folder: Path, definition_chunk_bytes: int, /) -> None: ...
    def set_creator(self, text: str, /) -> None: ...
    def set_description(self, text: str, /) -> None: ...
    def set_machine_name(self, text: str, /) -> None: ...
    def set_property(self, name: str, value: str, overwrite: bool, /) -> None: ...
    def close(self) -> None: ...
    def __getattr__(self, definition: str) -> Callable[..., None]:
        """Those of OTF2_GlobalDefWriter_Write* that writers/otf2_module.cpp lists, such as `Region`."""

class EventWriter:
    """See writers/otf2_events.hpp."""

    def __init__(
        self,
        archive: Archive,
        calls: Sequence[tuple[int, int, bool]],
        edges: Iterable[Columns],
        records: Iterable[Columns],
        samples: Iterable[Columns],
        /,
    ) -> None: ...
    def write_location(self, location: int, program: int, end_ns: int, /) -> int: ...
