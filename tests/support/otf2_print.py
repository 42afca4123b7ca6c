"""Reads an OTF2 archive through otf2-print, which shares no code with Tracewind's own reader."""

import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

_ATTRIBUTE = re.compile(r'\("([^"]+)" <\d+>; \w+; (?:(\d+)|"(.*?)" <(\d+)>)\)')
_EVENT = re.compile(r"([A-Z_0-9]+) +(\d+) +(\d+) *(.*)")
_DEFINITION = re.compile(r"([A-Z_]+) +(\d+) +(.*)")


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
    """`path` names the regions that are open, with the one that an ENTER or LEAVE is about."""

    location: int
    time: int
    path: tuple[str, ...]
    attributes: dict[str, int] = field(default_factory=dict)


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
        group = self.definitions["GROUP"][self.definitions["COMM"][communicator].reference("Group")]
        return tuple(map(int, re.findall(r'(\d+) \("', group.fields)))


def read_trace(anchor: Path) -> Trace:
    """Fails if otf2-print has any complaint, or if a location's regions do not nest."""
    printed = subprocess.run(["otf2-print", "-Werror", "-A", anchor], capture_output=True, text=True)
    assert (printed.returncode, printed.stderr) == (0, "")
    head, _, events = printed.stdout.partition("=== Events")
    definitions = defaultdict(dict)
    for kind, number, fields in (m.groups() for m in map(_DEFINITION.fullmatch, head.splitlines()) if m):
        definitions[kind][int(number)] = Record(kind, fields)
    properties = dict(re.findall(r"Property name +(\S+)\nProperty value +(\S+)", head))
    return Trace(properties, definitions, _read_events(events))


def _read_events(text: str) -> list[Event]:
    events = []
    paths = defaultdict(tuple)
    for line in text.splitlines():
        if "ADDITIONAL ATTRIBUTES" in line:
            found = _ATTRIBUTE.findall(line)
            events[-1].attributes = {name: int(value or reference) for name, value, _, reference in found}
        elif match := _EVENT.fullmatch(line):
            location = int(match[2])
            event = Event(match[1], match[4], location, int(match[3]), paths[location])
            if event.kind == "ENTER":
                event.path = paths[location] = (*event.path, event.name("Region"))
            elif event.kind == "LEAVE":
                assert event.path[-1] == event.name("Region")
                paths[location] = event.path[:-1]
            events.append(event)
    assert not any(paths.values()), "regions were left open"
    return events
