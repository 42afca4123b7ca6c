"""The archive's global definitions, by Score-P's conventions, unified from the ranks' journals."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from . import libotf2 as otf2
from .callers import name_callers
from .journal import CallSite, Communicator, Function, Phase, Rank, Thread
from .libotf2 import NO_FLAGS, UNDEFINED, Archive, GroupType, Paradigm, Type

# In the order of `Attribute` in recorder/event_stream.hpp.
_ATTRIBUTES = (
    ("tracewind::cpu_ns", "The thread's CPU time so far", Type.UINT64),
    ("tracewind::asleep_ns", "Time asleep or in I/O since the previous event", Type.UINT64),
    ("tracewind::caller", "The function that made the call", Type.REGION),
    ("tracewind::bytes", "The size of this rank's block", Type.UINT64),
    ("tracewind::peer", "A rank in the collective's communicator", Type.UINT32),
)
_WORLD, _SELF = 0, 1


class Location(NamedTuple):
    rank: Rank
    thread: Thread
    position: int

    @property
    def id(self) -> int:
        return self.position << 32 | self.rank.number


class _Region(NamedTuple):
    name: str
    role: int
    paradigm: Paradigm
    file: str = ""
    line: int = 0


def locations_of(rank: Rank) -> list[Location]:
    """The thread that called MPI_Init comes first, then the others in the order of their first events."""
    threads = sorted(
        rank.journal.threads, key=lambda thread: (thread.number != rank.main_thread, thread.number)
    )
    return [Location(rank, thread, position) for position, thread in enumerate(threads)]


def define_additions(archive: Archive) -> None:
    for attribute, (name, description, kind) in enumerate(_ATTRIBUTES):
        archive.define("Attribute", attribute, name, description, kind)
    archive.define("Parameter", 0, "tracewind::bytes_to_peer", otf2.PARAMETER_UINT64)


def define_system(archive: Archive, ranks: Sequence[Rank]) -> None:
    archive.define("Paradigm", Paradigm.MPI, "MPI", otf2.PARADIGM_CLASS_PROCESS)
    archive.define("SystemTreeNode", 0, "Linux", "machine", UNDEFINED)
    nodes = {
        host: node for node, host in enumerate(dict.fromkeys(rank.journal.host for rank in ranks), start=1)
    }
    for host, node in nodes.items():
        archive.define("SystemTreeNode", node, host, "node", 0)
    for rank in ranks:
        name, node = f"MPI Rank {rank.number}", nodes[rank.journal.host]
        archive.define("LocationGroup", rank.number, name, otf2.LOCATION_GROUP_PROCESS, node, UNDEFINED)
    for location in chain.from_iterable(map(locations_of, ranks)):
        name = f"Thread {location.position}" if location.position else "Master thread"
        events = location.thread.events
        archive.define("Location", location.id, name, otf2.LOCATION_CPU_THREAD, events, location.rank.number)


def define_regions(archive: Archive, ranks: Sequence[Rank]) -> list[list[int]]:
    """Returns, for each rank, the archive's id for each of its own."""
    everything = chain.from_iterable(rank.journal.regions.values() for rank in ranks)
    callers = name_callers(region for region in everything if isinstance(region, CallSite))

    def describe(region: Function | Phase | CallSite) -> _Region:
        if isinstance(region, Function):
            return _Region(region.name, region.role, Paradigm.MPI, file="MPI")
        if isinstance(region, Phase):
            return _Region(region.name, otf2.ROLE_CODE, Paradigm.USER)
        # The paradigm that Score-P gives to functions that it knows only from a call stack.
        caller = callers[region]
        return _Region(caller.name, otf2.ROLE_FUNCTION, Paradigm.SAMPLING, caller.file, caller.line)

    ids: dict[_Region, int] = {}
    mappings = []
    for rank in ranks:
        mapping = [UNDEFINED] * (max(rank.journal.regions) + 1)
        for local, region in rank.journal.regions.items():
            mapping[local] = ids.setdefault(describe(region), len(ids))
        mappings.append(mapping)
    for (name, role, paradigm, file, line), number in ids.items():
        archive.define(
            "Region", number, name, name, "", role, paradigm, NO_FLAGS, file or UNDEFINED, line, line
        )
    return mappings


def define_communicators(archive: Archive, ranks: Sequence[Rank]) -> list[list[int]]:
    """Returns, for each rank, the archive's id for each of its own.

    Two ranks mean the same communicator if each made it as its nth with that parent, tag and members.
    """
    world = range(len(ranks))
    groups: dict[tuple[range, ...], int] = {(world,): 2}
    _define_group(archive, 0, GroupType.COMM_LOCATIONS, world)
    _define_group(archive, 1, GroupType.COMM_SELF, [])
    _define_group(archive, 2, GroupType.COMM_GROUP, world)

    ids: dict[tuple[Communicator, int], int] = {}
    mappings = []
    for rank in ranks:
        mapping = [_WORLD, _SELF]
        earlier: Counter[Communicator] = Counter()
        for local in rank.journal.communicators:
            shared = local._replace(parent=None if local.parent is None else mapping[local.parent])
            mapping.append(ids.setdefault((shared, earlier[shared]), len(ids) + 2))
            earlier[shared] += 1
            if shared.members not in groups:
                groups[shared.members] = group = len(groups) + 2
                _define_group(archive, group, GroupType.COMM_GROUP, list(chain(*shared.members)))
        mappings.append(mapping)

    flags = otf2.COMM_HAS_CREATE_AND_DESTROY
    archive.define("Comm", _WORLD, "MPI_COMM_WORLD", groups[world,], UNDEFINED, flags)
    archive.define("Comm", _SELF, "MPI_COMM_SELF", 1, UNDEFINED, flags)
    for ((parent, _, members), _), number in ids.items():
        archive.define("Comm", number, "", groups[members], UNDEFINED if parent is None else parent, flags)
    return mappings


def _define_group(archive: Archive, number: int, kind: GroupType, members: Sequence[int]) -> None:
    archive.define("Group", number, "", kind, Paradigm.MPI, NO_FLAGS, len(members), members)
