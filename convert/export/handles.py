"""A run stores no definitions of communicators and windows. This infers them from who used each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count

import pyarrow as pa

from ...store.session import run_script
from .timeline import SQL, Row, Timeline

Group = tuple[int, ...]  # world ranks
SELF: Group = ()

# OTF2's ids have no gaps, so keeping a run's own takes a definition for each unused one.
_LARGEST_KEPT_ID = 100_000


@dataclass(frozen=True)
class Communicator:
    group: Group
    remote: Group | None = None  # of an intercommunicator

    def holds(self, ranks: Collection[int]) -> bool:
        return self.remote is None and set(self.group).issuperset(ranks)


class Handles:
    """By their ids in the archive. Making this also leaves, in the session, the tables that say so."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.communicators: dict[int, Communicator] = {}
        self.windows: dict[int, int] = {}  # each one's communicator
        run_script(timeline.session, SQL / "otf2_handles.sql")
        handle_of = self._add_communicators()
        self.world = self._find_or_add(Communicator(tuple(range(timeline.run.manifest.ranks))))
        self.alone = self._find_or_add(Communicator(SELF))
        self._add_windows(handle_of)

    def _add_communicators(self) -> dict[int, int]:
        users = self._timeline.rows("FROM users_of_comms ORDER BY comm")
        handle_of = _number([row["comm"] for row in users])
        members = []
        for row in users:
            handle, communicator = handle_of[row["comm"]], _infer(row)
            self.communicators[handle] = communicator
            first, second = communicator.group, communicator.remote
            members += [(row["comm"], handle, rank, 0, 0, 1) for rank in row["ranks"] if first == SELF]
            for side, (own, peers) in enumerate([(first, second or first), (second or (), first)]):
                members += [(row["comm"], handle, rank, at, side, len(peers)) for at, rank in enumerate(own)]
        self._load("members", ["comm", "handle", "rank", "place", "half", "peers"], members)
        return handle_of

    def _find_or_add(self, wanted: Communicator) -> int:
        found = (handle for handle, each in self.communicators.items() if each == wanted)
        handle = next(found, next(free for free in count() if free not in self.communicators))
        self.communicators[handle] = wanted
        return handle

    def _add_windows(self, handle_of: dict[int, int]) -> None:
        """A window lies on the communicator of its fences; else on one that made a window and holds its users."""
        makers = [
            row["comm"] for row in self._timeline.rows("SELECT DISTINCT comm FROM window_calls ORDER BY 1")
        ]
        users = self._timeline.rows('FROM users_of_windows ORDER BY "window"')
        window_handle_of = _number([row["window"] for row in users])
        windows, places = [], []
        for row in users:
            candidates = (each for each in (row["comm"], *makers) if each is not None)
            comm = next(
                (each for each in candidates if self.communicators[handle_of[each]].holds(row["ranks"])), None
            )
            handle = window_handle_of[row["window"]]
            self.windows[handle] = self.world if comm is None else handle_of[comm]
            place_of = {rank: at for at, rank in enumerate(self.communicators[self.windows[handle]].group)}
            windows.append((row["window"], handle, comm))
            places += [(row["window"], rank, place_of[rank]) for rank in row["ranks"]]
        self._load("windows", ["window", "handle", "comm"], windows)
        self._load("targets", ["window", "target", "place"], places)
        run_script(self._timeline.session, SQL / "otf2_fences.sql")
        free = (handle for handle in count() if handle not in self.windows)
        spares = []
        for row in self._timeline.rows("SELECT DISTINCT comm FROM fenced WHERE handle IS NULL ORDER BY 1"):
            spares.append((row["comm"], handle := next(free)))
            self.windows[handle] = handle_of[row["comm"]]
        self._load("spare_windows", ["comm", "handle"], spares)

    def _load(self, table: str, columns: list[str], rows: Sequence[tuple[int | None, ...]]) -> None:
        session = self._timeline.session
        arrays = [pa.array([row[at] for row in rows], pa.int64()) for at in range(len(columns))]
        session.from_arrow(pa.table(arrays, names=columns)).create(table)


def _number(ids: list[int]) -> dict[int, int]:
    is_small = max(ids, default=0) <= _LARGEST_KEPT_ID
    return {each: each if is_small else number for number, each in enumerate(ids)}


def _infer(users: Row) -> Communicator:
    ranks, sides = users["ranks"], users["sides"]
    if users["is_self"]:
        return Communicator(SELF)
    if set(sides) == {0, 1}:
        return Communicator(tuple(ranks[: sides.count(0)]), tuple(ranks[sides.count(0) :]))
    return Communicator(tuple(ranks))
