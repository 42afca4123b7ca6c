"""Writes the definitions of a job's archive, and moves the event files into it.

Events are never rewritten: each location gets tables that map its process's ids to the archive's.
"""

import ctypes
import os
from collections.abc import Sequence
from pathlib import Path

from ...store.errors import TracewindError
from .definitions import (
    Location,
    define_additions,
    define_communicators,
    define_regions,
    define_system,
    locations_of,
)
from .journal import WARNINGS, Rank
from .libotf2 import MAX_CHUNK_BYTES, MIN_CHUNK_BYTES, Archive, Mapping

ARCHIVE_FILES = ("traces.otf2", "traces.def", "traces")
_END_OF_FILE = b"\x02\x01"


def assemble(ranks: Sequence[Rank], directory: Path, libotf2: ctypes.CDLL) -> Path:
    """Makes the archive of `ranks`, which are all of a job's, in order. Returns its anchor file."""
    locations = [location for rank in ranks for location in locations_of(rank)]
    offsets_ns = _host_offsets_ns(ranks)
    archive = Archive(
        libotf2, directory.absolute(), ranks[0].journal.chunk_bytes, _definition_chunk_bytes(ranks)
    )

    whole = not any(WARNINGS[code].loses_traffic for rank in ranks for code in rank.journal.warnings)
    archive.set_property("OTF2::MPI_COMMUNICATION_COMPLETE", "true" if whole else "false")
    archive.set_property("TRACEWIND::CLOCK", ranks[0].clock)
    _define_clock(archive, locations, offsets_ns)
    define_additions(archive)
    define_system(archive, ranks)
    regions = define_regions(archive, ranks)
    communicators = define_communicators(archive, ranks)

    for location in locations:
        rank, thread, _ = location
        mappings = {Mapping.REGION: regions[rank.number], Mapping.COMM: communicators[rank.number]}
        offset_ns = offsets_ns[rank.journal.host]
        corrections = dict.fromkeys([thread.first_ns, thread.last_ns + 1], offset_ns) if offset_ns else {}
        archive.define_location_view(location.id, mappings, corrections)
        rank.journal.event_file(thread).rename(directory / "traces" / f"{location.id}.evt")
    archive.close()

    for path in (directory / "traces.def", *(directory / "traces").iterdir()):
        _check_whole(path)
    return directory / "traces.otf2"


def _host_offsets_ns(ranks: Sequence[Rank]) -> dict[str, int]:
    """Timestamps count from a host's boot. This brings each host's to those of the first to boot."""
    epochs_ns = {rank.journal.host: rank.journal.epoch_ns for rank in ranks}
    earliest_ns = min(epochs_ns.values())
    return {host: epoch_ns - earliest_ns for host, epoch_ns in epochs_ns.items()}


def _define_clock(archive: Archive, locations: Sequence[Location], offsets_ns: dict[str, int]) -> None:
    start_ns = min(thread.first_ns + offsets_ns[rank.journal.host] for rank, thread, _ in locations)
    end_ns = max(thread.last_ns + offsets_ns[rank.journal.host] for rank, thread, _ in locations)
    epoch_ns = min(location.rank.journal.epoch_ns for location in locations)
    archive.define("ClockProperties", 10**9, start_ns, end_ns - start_ns, epoch_ns + start_ns)


def _definition_chunk_bytes(ranks: Sequence[Rank]) -> int:
    """A chunk must hold the longest group or mapping table, at up to 10 bytes an item."""
    tables = (max(len(rank.journal.regions), len(rank.journal.communicators)) for rank in ranks)
    return min(MIN_CHUNK_BYTES + 10 * max(len(ranks), *tables), MAX_CHUNK_BYTES)


def _check_whole(path: Path) -> None:
    """libotf2 can miss a write that fails as it closes a file, and its reader then misses the lost events."""
    with path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - len(_END_OF_FILE), 0))
        if file.read() != _END_OF_FILE:
            raise TracewindError(f"{path} was cut short as it was written. Check that the disk has room.")
