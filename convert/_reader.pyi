from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..store.columns import Columns

OTF2_VERSION: str

class DamagedArchiveError(Exception): ...
class OversizedArchiveError(Exception): ...

def read_archive(anchor: Path, salvage: bool, on_batch: Callable[[str, Columns], None], /) -> dict[str, Any]:
    """Gives `on_batch` the rows of reader/rows.hpp, by table name, and returns the fields of a Summary."""
