"""Prepares an archive with cut event files for reading, and leaves the original as it is."""

import os
import shutil
from pathlib import Path

_END_OF_FILE = b"\x02"
_LONGEST_RECORD_BYTES = 1 << 16


def pad_cut_files(anchor: Path, into: Path) -> Path:
    """The anchor of an archive made of links, but for the cut files. Past their end, libotf2 would read whatever
    its buffer holds; in their copies it finds end-of-file marks instead."""
    events = anchor.with_suffix("")
    (into / events.name).mkdir(parents=True)
    for original in (anchor, anchor.with_suffix(".def"), *(events.iterdir() if events.is_dir() else ())):
        copy = into / original.relative_to(anchor.parent)
        if original.suffix == ".evt" and _is_cut(original):
            shutil.copyfile(original, copy)
            with copy.open("ab") as file:
                file.write(_END_OF_FILE * _LONGEST_RECORD_BYTES)
        else:
            copy.symlink_to(original.absolute())
    return into / anchor.name


def _is_cut(path: Path) -> bool:
    with path.open("rb") as file:
        size_bytes = file.seek(0, os.SEEK_END)
        file.seek(max(size_bytes - 3, 0))
        return size_bytes > 0 and not file.read().removesuffix(b"\n").endswith(b"\x02\x01")
