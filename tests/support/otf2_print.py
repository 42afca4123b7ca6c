"""Reads an OTF2 archive through otf2-print, which shares no code with Tracewind's own reader."""

import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

_ATTRIBUTE = re.compile(r'\("([^"]+)" <\d+>; \w+; (?:(\d+)|"(.*?)" <(\d+)>)\)')
_EVENT = re.compile(r"([A-Z_0-9]+) +(\d+) +(\d+) *(.*)")
_DEFINITION = re.compile(r"([A-Z_]+) +(\d+) +(.*)")
_REQUESTS = (
    ("MPI_ISEND", "MPI_ISEND_COMPLETE"),
    ("MPI_IRECV_REQUEST", "MPI_IRECV"),
    ("NON_BLOCKING_COLLECTIVE_REQUEST", "NON_BLOCKING_COLLECTIVE_COMPLETE"),
)


@dataclass
class Record:
    """An event or a definition, with its fields as otf2-print words them."""

    kind: str
    fields: str

    def number(self, label: str) -> int:
        return int(self._find(label, r"(\d+)"))

    def word(self, label: str) -> str:
        return self._find(label, r'"?(\w+)')

    def name(self, label: str) -> str:
        return self._find(label, r'"(.*?)" <\d+>')

    def reference(self, label: str) -> int:
        """The id of the definition that a field names. For a rank in a communicator, its location."""
        return int(self._find(label, r".*?<(\d+)>"))

    def _find(self, label: str, pattern: str) -> str:
        found = re.search(f"{label}: {pattern}", self.fields)
        assert found, f"no {label} in {self}"
        return found[1]


@dataclass
class Event(Record):
    """`path` names the regions that are open in its task, with the one that an ENTER or LEAVE is about."""

    location: int
    time: int
    path: tuple[str, ...]
    attributes: dict[str, int] = field(default_factory=dict)

    @property
    def rank(self) -> int:
        return self.location % 2**32

    @property
    def task(self) -> tuple[int, int, int]:
        return self.reference("Thread Team"), self.number("Creating Thread"), self.number("Generation Number")

    @property
    def channel(self) -> tuple[int, int]:
        return self.reference("Communicator"), self.number("Tag")


@dataclass
class Trace:
    properties: dict[str, str]
    definitions: dict[str, dict[int, Record]]
    events: list[Event]

    def select(self, *kinds: str, location: int | None = None, within: str | None = None) -> list[Event]:
        return [
            event
            for event in self.events
            if event.kind in kinds and location in (None, event.location) and within in (None, *event.path)
        ]

    def calls(self, name: str, location: int | None = None) -> list[Event]:
        return [event for event in self.select("ENTER", location=location) if event.path[-1] == name]

    def sends(self, within: str | None = None) -> list[Event]:
        return self.select("MPI_SEND", "MPI_ISEND", within=within)

    def receives(self, within: str | None = None) -> list[Event]:
        return self.select("MPI_RECV", "MPI_IRECV", within=within)

    def caller(self, call: Event) -> Record:
        return self.definitions["REGION"][call.attributes["tracewind::caller"]]

    def members(self, communicator: int) -> tuple[int, ...]:
        return self.group(self.definitions["COMM"][communicator].reference("Group"))

    def group(self, group: int) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r'(\d+) \("', self.definitions["GROUP"][group].fields)))

    def requests(self, kind: str, **where) -> list[tuple[int, int]]:
        return [(event.rank, event.number("Request")) for event in self.select(kind, **where)]

    def assert_all_received(self) -> None:
        """Each channel's sends and receives have the same sizes, in the order in which MPI matches them."""
        posted = {request: place for place, request in enumerate(self.requests("MPI_IRECV_REQUEST"))}
        starts = self.select("MPI_IRECV_REQUEST")

        def posting_time(receive: Event) -> tuple[int, int]:
            if receive.kind == "MPI_RECV":
                return receive.time, 0
            place = posted[receive.rank, receive.number("Request")]
            return starts[place].time, place

        sent, received = defaultdict(list), defaultdict(list)
        for send in self.sends():
            sent[send.rank, send.reference("Receiver"), *send.channel].append(send.number("Length"))
        for recv in sorted(self.receives(), key=posting_time):
            received[recv.reference("Sender"), recv.rank, *recv.channel].append(recv.number("Length"))
        assert sent == received

    def assert_all_completed(self, **where) -> None:
        for start, end in _REQUESTS:
            assert sorted(self.requests(start, **where)) == sorted(self.requests(end, **where))


def total(messages: list[Event]) -> tuple[int, int]:
    """Their number and their bytes."""
    return len(messages), sum(message.number("Length") for message in messages)


def read_trace(anchor: Path) -> Trace:
    """Fails if otf2-print has any complaint, or if a task's regions do not nest."""
    printed = subprocess.run(["otf2-print", "-Werror", "-A", anchor], capture_output=True, text=True)
    assert (printed.returncode, printed.stderr) == (0, "")
    head, _, events = printed.stdout.partition("=== Events")
    definitions = defaultdict(dict)
    for kind, number, fields in (m.groups() for m in map(_DEFINITION.fullmatch, head.splitlines()) if m):
        definitions[kind][int(number)] = Record(kind, fields)
    properties = dict(re.findall(r"Property name +(\S+)\nProperty value +(.+)", head))
    trace = Trace(properties, definitions, _read_events(events))
    if "TRACEWIND::TRUNCATED" not in properties:
        assert len(trace.select("ENTER")) == len(trace.select("LEAVE")), "regions were left open"
    return trace


def _read_events(text: str) -> list[Event]:
    events = []
    paths = defaultdict(tuple)  # by location, or by explicit task, which may move between locations
    running, forkers = {}, defaultdict(list)
    for line in text.splitlines():
        if "ADDITIONAL ATTRIBUTES" in line:
            found = _ATTRIBUTE.findall(line)
            events[-1].attributes = {name: int(value or reference) for name, value, _, reference in found}
        elif match := _EVENT.fullmatch(line):
            location = int(match[2])
            owner = running.get(location, location)
            event = Event(match[1], match[4], location, int(match[3]), paths[owner])
            if event.kind == "ENTER":
                event.path = paths[owner] = (*event.path, event.name("Region"))
            elif event.kind == "LEAVE":
                assert event.path[-1] == event.name("Region")
                paths[owner] = event.path[:-1]
            elif event.kind == "THREAD_TEAM_BEGIN":
                forkers[location].append(owner)
            elif event.kind == "THREAD_TEAM_END":
                forkers[location].pop()
            elif event.kind == "THREAD_TASK_SWITCH":
                running[location] = event.task if event.task[2] else (forkers[location] or [location])[-1]
            events.append(event)
    return events
