"""Defines OpenMP's thread teams as Score-P does: each is a communicator over a group of locations."""

from collections.abc import Sequence

from .encoding import Encoding
from .handles import Handles
from .libotf2 import NO_FLAGS, PARADIGM_CLASS_THREAD_FORK_JOIN, UNDEFINED, Archive, GroupType, Paradigm


def define_teams(archive: Archive, encoding: Encoding, handles: Handles) -> list[list[int]]:
    """Returns, for each rank, the archive's communicator for each of its teams."""
    if not any(encoding.teams):
        return [[] for _ in encoding.teams]
    archive.define("Paradigm", Paradigm.OPENMP, "OpenMP", PARADIGM_CLASS_THREAD_FORK_JOIN)
    places = {location.id: place for place, location in enumerate(encoding.locations)}
    group, communicator = handles.next_group, handles.next_communicator
    _define_group(archive, group, GroupType.COMM_LOCATIONS, list(places))

    ids = []
    for teams in encoding.teams:
        ids.append(list(range(communicator, communicator + len(teams))))
        for team in teams:
            group += 1
            _define_group(archive, group, GroupType.COMM_GROUP, [places[member] for member in team])
            archive.define("Comm", communicator, "", group, UNDEFINED, NO_FLAGS)
            communicator += 1
    return ids


def _define_group(archive: Archive, number: int, kind: GroupType, members: Sequence[int]) -> None:
    archive.define("Group", number, "", kind, Paradigm.OPENMP, NO_FLAGS, len(members), members)
