"""Reads the journal in which a recorded process describes itself and the ids that its events use."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple


class Caveat(NamedTuple):
    message: str
    loses_traffic: bool = False


WARNINGS = {
    "fortran": Caveat("MPI calls made through the Fortran bindings were not recorded.", loses_traffic=True),
    "unknown_communicator": Caveat(
        "calls on intercommunicators, or on communicators made out of the recorder's sight, "
        "were recorded without their peers and sizes.",
        loses_traffic=True,
    ),
    "phase_not_begun": Caveat("tracewind_phase_end was called with no phase open, and was ignored."),
    "phase_not_ended": Caveat(
        "phases still open at MPI_Finalize, or when their thread ended, were ended there."
    ),
    "phase_too_deep": Caveat(
        "phases nested more than 64 deep were ignored. Is a tracewind_phase_end missing?"
    ),
}


class Function(NamedTuple):
    name: str
    role: int


class Phase(NamedTuple):
    name: str


class CallSite(NamedTuple):
    """An address as the file `module` has it, and when that file was last changed."""

    module: str
    modified_ns: int
    address: int


class Communicator(NamedTuple):
    """`parent` is an id in the same journal. `members` are world ranks in the communicator's order."""

    parent: int | None
    tag: int
    members: tuple[range, ...]


class Thread(NamedTuple):
    number: int
    events: int
    first_ns: int
    last_ns: int


@dataclass(frozen=True)
class Rank:
    """A process that returned from MPI_Init. The crowding is that of the job's most crowded cores."""

    journal: "Journal" = field(repr=False)
    number: int
    world_size: int
    main_thread: int
    clock: str
    crowded_ranks: int
    crowded_cores: int


@dataclass
class Journal:
    """`epoch_ns` is the calendar time at which the host's timestamps begin."""

    folder: Path
    host: str = ""
    epoch_ns: int = 0
    chunk_bytes: int = 0
    rank: Rank | None = None
    regions: dict[int, Function | Phase | CallSite] = field(default_factory=dict)
    communicators: list[Communicator] = field(default_factory=list)
    threads: list[Thread] = field(default_factory=list)
    warnings: set[str] = field(default_factory=set)
    failure: str | None = None
    early_exit_status: int | None = None
    finished: bool = False

    def event_file(self, thread: Thread) -> Path:
        return self.folder / "traces" / f"{thread.number}.evt"


def read_journals(parts: Path) -> list[Journal]:
    return [_read(path) for path in sorted(parts.glob("*/journal"))]


def _read(path: Path) -> Journal:
    journal = Journal(path.parent)
    *lines, _cut_short = path.read_bytes().split(b"\n")
    for line in lines:
        try:
            entry = json.loads(line.decode(errors="surrogateescape"))
        except json.JSONDecodeError:  # a write that a full disk cut short
            break
        _apply(journal, entry.pop("kind"), entry)
    return journal


def _apply(journal: Journal, kind: str, fields: dict[str, Any]) -> None:
    match kind:
        case "process":
            journal.host, journal.epoch_ns = fields["host"], fields["epoch_ns"]
            journal.chunk_bytes = fields["chunk_bytes"]
        case "init":
            journal.rank = Rank(journal, **fields)
        case "function" | "phase" | "call_site":
            region = fields.pop("id")
            journal.regions[region] = {"function": Function, "phase": Phase, "call_site": CallSite}[kind](
                **fields
            )
        case "communicator":
            members = tuple(
                range(first, first + step * count, step) for first, step, count in fields["members"]
            )
            journal.communicators.append(Communicator(fields["parent"], fields["tag"], members))
        case "thread":
            journal.threads.append(Thread(**fields))
        case "warning":
            journal.warnings.add(fields["code"])
        case "failure":
            journal.failure = (
                f"The recorder could not write its events: {fields['reason']}. "
                "Capture into a folder with more room, or capture a shorter run."
            )
        case "other_mpi":
            journal.failure = (
                f"The program uses {fields['used']}, but the recorder was built for {fields['linked']}. "
                "Set MPICC and MPIEXEC to the compiler wrapper and the launcher of the program's MPI."
            )
        case "exit":
            journal.early_exit_status = fields["status"]
        case "finished":
            journal.finished = True
