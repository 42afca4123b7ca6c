"""A skeleton's program, which is all that a synthetic run stores. docs/store.md describes its tables."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .catalog import Draft
from .columns import NONE, Columns, read_columns, to_arrow
from .manifest import Manifest
from .run import Run
from .writer import write_table

ROOTED = ("bcast", "reduce", "gather", "gatherv", "scatter", "scatterv")
WITH_OWN_BLOCKS = ("gatherv", "scatterv", "allgatherv")  # whose size differs from rank to rank


@dataclass(frozen=True)
class Statement:
    """A row of `statements`. NONE stands for null."""

    kind: str  # compute, exchange, collective, wait, loop; or a phase's enter or leave
    op: str | None = None
    blocking: bool = True
    path: int = NONE  # of the phase, or of the call that blocks
    send_path: int = NONE
    receive_path: int = NONE
    amounts: int = NONE  # these three index the operands
    factors: int = NONE
    groups: int = NONE
    root: int = NONE
    first_message: int = NONE
    end_message: int = NONE
    first_in_loop: int = NONE
    times: int = NONE


@dataclass(frozen=True)
class Program:
    """One list of statements, which every rank goes through."""

    ranks: int
    jitter: float
    jitter_seed: int
    paths: pa.Table
    statements: list[Statement]
    operands: list[NDArray[np.int64]]  # each has a value for each rank, or one for all
    messages: Columns

    def by_rank(self, operand: int) -> NDArray[np.int64]:
        """Zeros for NONE: no bytes, or one group."""
        return np.broadcast_to(np.int64(0) if operand == NONE else self.operands[operand], self.ranks)

    def messages_of(self, exchange: Statement) -> Columns:
        rows = slice(exchange.first_message, exchange.end_message)
        return {name: column[rows] for name, column in self.messages.items()}

    def call_path(self, call: str) -> int:
        """That of MPI_Init or MPI_Finalize."""
        rows = zip(self.paths["name"].to_pylist(), self.paths["kind"].to_pylist(), strict=True)
        return list(rows).index((call, "mpi"))

    def distinct_statements(self) -> Counter[Statement]:
        """All but the loops, each with how often it runs, wherever it stands."""
        counts: Counter[Statement] = Counter()
        for statement, times in zip(self.statements, self.repetitions(), strict=True):
            if statement.kind != "loop":
                counts[statement] += times
        return counts

    def digest(self) -> str:
        """Of all that it does."""
        arrays = (*self.operands, *self.messages.values())
        outline = (self.ranks, self.jitter, self.jitter_seed, self.statements, [len(each) for each in arrays])
        digest = hashlib.sha256(repr((outline, self.paths.select(["name", "phase"]).to_pydict())).encode())
        for values in arrays:
            digest.update(values.astype("<i8").tobytes())
        return digest.hexdigest()

    def repetitions(self) -> list[int]:
        """How often each statement runs. A loop counts as one that runs when it is left."""
        counts, open_loops = [], [(0, 1)]
        for index, statement in reversed(list(enumerate(self.statements))):
            while index < open_loops[-1][0]:
                open_loops.pop()
            counts.append(open_loops[-1][1])
            if statement.kind == "loop":
                open_loops.append((statement.first_in_loop, counts[-1] * statement.times))
        return counts[::-1]


def store_program(program: Program, draft: Draft, provenance: Mapping[str, Any]) -> Run:
    rows = {
        field.name: [
            None if (value := getattr(each, field.name)) == NONE else value for each in program.statements
        ]
        for field in fields(Statement)
    }
    lengths = [len(operand) for operand in program.operands]
    operands = {
        "operand": np.repeat(np.arange(len(lengths), dtype=np.int32), lengths),
        "value": np.concatenate([np.empty(0, np.int64), *program.operands]),
    }
    write_table(draft.directory, "paths", program.paths)
    write_table(draft.directory, "statements", pa.table(rows))
    write_table(draft.directory, "operands", to_arrow(operands))
    write_table(draft.directory, "listed_messages", to_arrow(program.messages))
    return draft.publish(
        Manifest(
            kind="synthetic",
            ranks=program.ranks,
            clock="none",
            complete=True,
            detail="program",
            duration_ns=0,
            elapsed_ns=0,
            provenance={**provenance, "jitter": program.jitter, "jitter_seed": program.jitter_seed},
        )
    )


def read_program(run: Run) -> Program:
    """Of a synthetic run."""
    statements = [
        Statement(**{name: value for name, value in row.items() if value is not None})
        for row in run.table("statements").to_pylist()
    ]
    operands = read_columns(run, "operands", "operand", "value")
    firsts = np.flatnonzero(np.diff(operands["operand"], prepend=NONE))
    return Program(
        ranks=run.manifest.ranks,
        jitter=run.manifest.provenance["jitter"],
        jitter_seed=run.manifest.provenance["jitter_seed"],
        paths=run.table("paths"),
        statements=statements,
        operands=np.split(operands["value"], firsts)[1:],
        messages=read_columns(run, "listed_messages", "sender", "receiver", "bytes"),
    )
