"""The few functions of libotf2 that write definitions, through ctypes. The numbers are OTF2's own."""

import contextlib
import ctypes
import os
from collections.abc import Iterator, Sequence
from ctypes import c_bool, c_char_p, c_double, c_int64, c_uint8, c_uint32, c_uint64, c_void_p
from enum import IntEnum
from pathlib import Path
from typing import Any

from ...store.errors import TracewindError

UNDEFINED = 0xFFFF_FFFF
MIN_CHUNK_BYTES = 256 << 10
MAX_CHUNK_BYTES = 16 << 20

ROLE_FUNCTION, ROLE_CODE = 1, 4
PARADIGM_CLASS_PROCESS, PARADIGM_CLASS_THREAD_FORK_JOIN = 0, 1
LOCATION_GROUP_PROCESS = 1
LOCATION_CPU_THREAD = 1
PARAMETER_UINT64 = 2
HAS_CREATE_AND_DESTROY = 1
NO_FLAGS = 0


class Paradigm(IntEnum):
    USER = 1
    OPENMP = 3
    MPI = 4
    SAMPLING = 21


class GroupType(IntEnum):
    COMM_LOCATIONS = 4
    COMM_GROUP = 5
    COMM_SELF = 6


class Type(IntEnum):
    UINT32 = 3
    UINT64 = 4
    REGION = 14
    COMM = 17


class Mapping(IntEnum):
    REGION = 3
    GROUP = 4
    COMM = 6
    RMA_WIN = 8


_REF, _ENUM, _FLAGS = c_uint32, c_uint8, c_uint32
# The fields of each global definition, in the order of OTF2_GlobalDefWriter_Write<record>.
_RECORDS: dict[str, tuple[Any, ...]] = {
    "Attribute": (_REF, _REF, _REF, _ENUM),
    "ClockProperties": (c_uint64, c_uint64, c_uint64, c_uint64),
    "Comm": (_REF, _REF, _REF, _REF, _FLAGS),
    "Group": (_REF, _REF, _ENUM, _ENUM, _FLAGS, c_uint32, lambda items: (c_uint64 * len(items))(*items)),
    "InterComm": (_REF, _REF, _REF, _REF, _REF, _FLAGS),
    "Location": (c_uint64, _REF, _ENUM, c_uint64, _REF),
    "LocationGroup": (_REF, _REF, _ENUM, _REF, _REF),
    "Paradigm": (_ENUM, _REF, _ENUM),
    "Parameter": (_REF, _REF, _ENUM),
    "Region": (_REF, _REF, _REF, _REF, _ENUM, _ENUM, _FLAGS, _REF, c_uint32, c_uint32),
    "RmaWin": (_REF, _REF, _REF, _FLAGS),
    "String": (_REF, c_char_p),
    "SystemTreeNode": (_REF, _REF, _REF, _REF),
}

_WRITE, _POSIX, _UNCOMPRESSED, _FLUSH = 0, 1, 1, 1
_PreFlush = ctypes.CFUNCTYPE(c_uint8, c_void_p, c_uint8, c_uint64, c_void_p, c_bool)
_ALWAYS_FLUSH = (_PreFlush * 2)(_PreFlush(lambda *_: _FLUSH))  # OTF2_FlushCallbacks, with nothing afterwards


class Archive:
    """An archive whose definitions are being written. Its anchor file appears on `close`."""

    def __init__(
        self, library: ctypes.CDLL, folder: Path, event_chunk_bytes: int, definition_chunk_bytes: int
    ):
        self._library = library
        self._folder = folder
        self._strings: dict[str, int] = {}
        chunks = c_uint64(event_chunk_bytes), c_uint64(definition_chunk_bytes)
        self._handle = self._open(
            "Archive_Open", os.fsencode(folder), b"traces", _WRITE, *chunks, _POSIX, _UNCOMPRESSED
        )
        self._call("Archive_SetFlushCallbacks", self._handle, _ALWAYS_FLUSH, None)
        self._call("Archive_SetSerialCollectiveCallbacks", self._handle)
        self._call("Archive_SetCreator", self._handle, b"Tracewind")
        self._call("Archive_OpenDefFiles", self._handle)
        self._definitions = self._open("Archive_GetGlobalDefWriter", self._handle)

    def set_property(self, name: str, value: str) -> None:
        self._call("Archive_SetProperty", self._handle, name.encode(), value.encode(), c_bool(False))

    def define(self, record: str, *fields: int | str | Sequence[int]) -> None:
        """Writes a global definition. Text in `fields` stands for a reference to that string."""
        values = [self._string(field) if isinstance(field, str) else field for field in fields]
        arguments = [convert(value) for convert, value in zip(_RECORDS[record], values, strict=True)]
        self._call(f"GlobalDefWriter_Write{record}", self._definitions, *arguments)

    def define_location_view(
        self, location: int, mappings: dict[Mapping, list[int]], offsets_ns: dict[int, int]
    ) -> None:
        """Writes what a location's local ids mean, and what to add to its clock at given times."""
        writer = self._open("Archive_GetDefWriter", self._handle, c_uint64(location))
        for kind, ids in mappings.items():
            if not ids:
                continue
            with self._id_map(ids) as id_map:
                self._call("DefWriter_WriteMappingTable", writer, _ENUM(kind), id_map)
        for time_ns, offset_ns in offsets_ns.items():
            self._call(
                "DefWriter_WriteClockOffset", writer, c_uint64(time_ns), c_int64(offset_ns), c_double(0)
            )
        self._call("Archive_CloseDefWriter", self._handle, writer)

    def close(self) -> None:
        self._call("Archive_CloseDefFiles", self._handle)
        self._call("Archive_Close", self._handle)

    def _string(self, text: str) -> int:
        if text not in self._strings:
            self._strings[text] = len(self._strings)
            # Names come from the program as any bytes, and readers expect UTF-8.
            self.define("String", self._strings[text], text.encode(errors="replace"))
        return self._strings[text]

    @contextlib.contextmanager
    def _id_map(self, ids: list[int]) -> Iterator[c_void_p]:
        array = (c_uint32 * len(ids))(*ids)
        id_map = self._open("IdMap_CreateFromUint32Array", c_uint64(len(ids)), array, c_bool(False))
        try:
            yield id_map
        finally:
            self._library.OTF2_IdMap_Free(id_map)

    def _open(self, name: str, *arguments: object) -> c_void_p:
        function = getattr(self._library, f"OTF2_{name}")
        function.restype = c_void_p
        if handle := function(*arguments):
            return c_void_p(handle)
        raise self._failure(name)

    def _call(self, name: str, *arguments: object) -> None:
        if getattr(self._library, f"OTF2_{name}")(*arguments) != 0:
            raise self._failure(name)

    def _failure(self, name: str) -> TracewindError:
        return TracewindError(
            f"Cannot write the archive in {self._folder}: OTF2_{name} failed. Check that the disk has room."
        )
