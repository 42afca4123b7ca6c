"""libotf2 can miss a write that fails as it closes a file, and its reader then misses the lost events."""

import os
from pathlib import Path

_END_MARK = b"\x02\x01"


def find_cut_file(folder: Path) -> Path | None:
    """A file of events or definitions, of the archive in `folder`, that does not end as OTF2 ends them all."""
    for path in (folder / "traces.def", *(folder / "traces").iterdir()):
        with path.open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - len(_END_MARK), 0))
            if file.read() != _END_MARK:
                return path
    return None
