"""Hidden folders in a store, and the clearing away of those whose process was killed."""

import fcntl
import os
import shutil
import socket
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def hidden_path(store: Path) -> Path:
    return store / f"{_prefix()}{uuid.uuid4().hex}"


@contextmanager
def in_use(folder: Path) -> Iterator[None]:
    """Keeps `clear_abandoned` off a hidden folder, and deletes the folder afterwards if it is still there."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        # Where the file system has no locks, nobody can take this one to clear the folder either.
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os.close(descriptor)


def clear_abandoned(store: Path) -> None:
    for folder in store.glob(f"{_prefix()}*"):
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                entries = [entry.name for entry in folder.iterdir()]
                # An empty one may be about to be locked, and a capture's archive cannot be made again.
                if entries and "otf2" not in entries:
                    shutil.rmtree(folder)
            finally:
                os.close(descriptor)


def _prefix() -> str:
    """Names the host, since a lock on a shared file system may not be seen from another."""
    return f".draft-{zlib.crc32(socket.gethostname().encode()):08x}-"
