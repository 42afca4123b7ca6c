"""An archive's global definitions, by Score-P's conventions. The numbers are those of OTF2's enumerations."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from .handles import SELF, Communicator, Group, Handles
from .otf2_regions import Paradigm, Region
from .timeline import Row

if TYPE_CHECKING:
    from ._otf2 import Archive

UNDEFINED = 2**32 - 1
_NO_TIME = 2**64 - 1
_NO_FLAGS = 0
_UINT32, _UINT64, _DOUBLE, _REGION, _COMM = 3, 4, 10, 14, 17
_MACHINE, _SHARED_MEMORY = 0, 1
_PROCESS, _ACCELERATOR = 1, 2
_COMM_LOCATIONS, _COMM_GROUP, _COMM_SELF = 4, 5, 6
_ACCUMULATED, _ABSOLUTE = 0, 17
_PROCESS_PARADIGM, _UINT64_PARAMETER, _OTHER_METRIC, _DECIMAL = 0, 2, 0, 1
_LOCATION_TYPES = {"thread": 1, "stream": 2, "metric": 3}

# In the order of `Attribute` in writers/otf2_events.cpp.
_ATTRIBUTES = (
    ("cpu_ns", "The thread's CPU time so far", _UINT64),
    ("caller", "The function that made the call", _REGION),
    ("bytes", "The size of this rank's block", _UINT64),
    ("peer", "A rank in the call's communicator", _UINT32),
    ("send_mode", "1 synchronous, 2 buffered", _UINT32),
    ("file_wait", "1 if the call completed only requests on files", _UINT32),
    ("offset", "The displacement in the target's window", _UINT64),
    ("communicator", "Of the message that a probe found", _COMM),
    ("tag", "Of the message that a probe found, with its series in the upper half", _UINT64),
    ("series", "Only operations of one series match", _UINT32),
)


class Definitions:
    def __init__(self, archive: "Archive") -> None:
        self._archive = archive
        self._strings: dict[str, int] = {}
        self._groups: dict[Group, int] = {}

    def string(self, text: str) -> int:
        if text not in self._strings:
            self._archive.String(self._strings.setdefault(text, len(self._strings)), text)
        return self._strings[text]

    def _define(self, record: str, *fields: object) -> None:
        getattr(self._archive, record)(
            *(self.string(each) if isinstance(each, str) else each for each in fields)
        )

    def add_basics(self, duration_ns: int) -> None:
        self._define("ClockProperties", 10**9, 0, duration_ns, _NO_TIME)
        self._define("Paradigm", Paradigm.MPI, "MPI", _PROCESS_PARADIGM)
        for number, (name, description, kind) in enumerate(_ATTRIBUTES):
            self._define("Attribute", number, f"tracewind::{name}", description, kind)
        self._define("Parameter", 0, "tracewind::bytes_to_peer", _UINT64_PARAMETER)

    def add_system(
        self, machine: str, mains: Sequence[Row], lanes: Sequence[Row], events: Mapping[int, int]
    ) -> None:
        """`mains` has a location for each rank. A device's streams form a group that their rank created."""
        self._define("SystemTreeNode", 0, machine, "machine", UNDEFINED)
        self._define("SystemTreeNodeDomain", 0, _MACHINE)
        nodes: dict[str | None, int] = {}
        for name in dict.fromkeys(lane["node"] for lane in (*mains, *lanes)):
            self._define("SystemTreeNode", nodes.setdefault(name, len(nodes) + 1), name or "", "node", 0)
            self._define("SystemTreeNodeDomain", nodes[name], _SHARED_MEMORY)
        groups: dict[tuple[int | None, bool, str | None], int] = {}
        for main in mains:
            number = groups[_group_of(main)] = main["rank"]
            self._define(
                "LocationGroup", number, f"MPI Rank {number}", _PROCESS, nodes[main["node"]], UNDEFINED
            )
        for rank, is_device, node in dict.fromkeys(map(_group_of, lanes)):
            if (rank, is_device, node) not in groups:
                number = groups[rank, is_device, node] = len(groups)
                name = ("Devices" if is_device else "Others") + (
                    "" if rank is None else f" of MPI Rank {rank}"
                )
                kind, creator = _ACCELERATOR if is_device else _PROCESS, UNDEFINED if rank is None else rank
                self._define("LocationGroup", number, name, kind, nodes[node], creator)
        for lane in sorted(lanes, key=lambda lane: lane["location"]):
            location, kind = lane["location"], _LOCATION_TYPES[lane["kind"]]
            self._define("Location", location, lane["name"], kind, events[location], groups[_group_of(lane)])

    def add_regions(self, regions: Iterable[Region]) -> None:
        for number, each in enumerate(regions):
            file = each.file or ("MPI" if each.paradigm == Paradigm.MPI else UNDEFINED)
            names, line = (each.name, each.name, ""), each.line or 0
            self._define("Region", number, *names, each.role, each.paradigm, _NO_FLAGS, file, line, line)

    def add_counters(self, counters: Iterable[Row]) -> None:
        for each in counters:
            number, mode = each["counter"], _ACCUMULATED if each["cumulative"] else _ABSOLUTE
            scale = (_DECIMAL, 0, each["unit"] or "")
            self._define("MetricMember", number, each["name"], "", _OTHER_METRIC, mode, _DOUBLE, *scale)
            self._define("MetricClass", number, number)

    def add_groups(self, mains: Sequence[Row], of_epochs: Iterable[Group]) -> None:
        """The list of the ranks' locations is group 0, and those of the epochs follow."""
        self._define("Group", 0, "", _COMM_LOCATIONS, [main["location"] for main in mains])
        for members in of_epochs:
            self._group(members)

    def add_handles(self, handles: Handles) -> None:
        names = {handles.world: "MPI_COMM_WORLD", handles.alone: "MPI_COMM_SELF"}
        for number in range(max(handles.communicators) + 1):
            each = handles.communicators.get(number, Communicator(SELF))
            name = names.get(number, f"Comm {number}" if number in handles.communicators else "unused")
            if each.remote is None:
                self._define("Comm", number, name, self._group(each.group), UNDEFINED, _NO_FLAGS)
            else:
                groups = self._group(each.group), self._group(each.remote)
                self._define("InterComm", number, name, *groups, UNDEFINED, _NO_FLAGS)
        for number in range(max(handles.windows, default=-1) + 1):
            name = f"Window {number}" if number in handles.windows else "unused"
            self._define("RmaWin", number, name, handles.windows.get(number, handles.alone), _NO_FLAGS)

    def _group(self, members: Group) -> int:
        if members not in self._groups:
            number = self._groups[members] = len(self._groups) + 1
            self._define("Group", number, "", _COMM_SELF if members == SELF else _COMM_GROUP, members)
        return self._groups[members]


def _group_of(lane: Row) -> tuple[int | None, bool, str | None]:
    return lane["rank"], lane["kind"] == "stream", lane["node"]
