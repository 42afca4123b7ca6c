"""A program while it is written. Equal call paths, operands and tables of messages are kept once."""

import hashlib
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from numpy.typing import NDArray

from ...store.columns import NONE, Columns, joined
from ...store.errors import TracewindError
from ...store.program import Program, Statement
from ...store.schema import TABLES
from .arguments import MOST, Integers
from .messages import no_messages


class Listing:
    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self._paths: list[dict[str, Any]] = []
        self._path_numbers: dict[tuple[int | None, str, str], int] = {}
        self._operands: list[Integers] = []
        self._operand_numbers: dict[bytes, int] = {}
        self._messages = [no_messages()]
        self._message_rows: dict[bytes, range] = {}
        self._message_count = 0
        self._totals: dict[str, float] = {}
        self.call_path((), "MPI_Init")
        self.call_path((), "MPI_Finalize")

    def phase_path(self, phases: Sequence[str]) -> int:
        return self._path(phases[:-1], phases[-1], "user")

    def call_path(self, phases: Sequence[str], call: str) -> int:
        return self._path(phases, call, "mpi")

    def operand(self, values: Integers | None) -> int:
        if values is None:
            return NONE
        if (values == values[0]).all():
            values = values[:1].copy()
        number = self._operand_numbers.setdefault(_digest(values), len(self._operands))
        if number == len(self._operands):
            self._operands.append(values)
        return number

    def message_rows(self, messages: Columns) -> range:
        digest = _digest(*messages.values())
        if digest not in self._message_rows:
            first = self._message_count
            self._message_count += len(messages["sender"])
            self._message_rows[digest] = range(first, self._message_count)
            self._messages.append(messages)
        return self._message_rows[digest]

    def add_to_total(self, call: str, what: str, amount: float) -> None:
        total = self._totals.get(what, 0) + amount
        if total > MOST:
            raise TracewindError(
                f"{call}() brings the program's {what} to {total:.3g}, and at most {MOST:.3g} can be counted. "
                "Check the units, or repeat it less often."
            )
        self._totals[what] = total

    def program(self, ranks: int, jitter: float, seed: int) -> Program:
        paths = pa.Table.from_pylist(self._paths, TABLES["paths"])
        statements, operands = list(self.statements), list(self._operands)
        return Program(ranks, jitter, seed, paths, statements, operands, joined(self._messages))

    def _path(self, phases: Sequence[str], name: str, kind: str) -> int:
        """With the phase and the lead-in that a recording's path would have."""
        parent = self.phase_path(phases) if phases else None
        path = self._path_numbers.setdefault((parent, name, kind), len(self._paths))
        if path == len(self._paths):
            is_call = kind == "mpi"
            self._add_path(
                parent=parent,
                name=name,
                kind=kind,
                phase=phases[-1] if is_call and phases else name,
                activity="communication" if is_call else "compute",
                lead_in=path + 1 if parent is None else parent,
            )
            if parent is None:
                self._add_path(
                    name=f"before {name}", kind="before", phase=f"before {name}", activity="compute"
                )
        return path

    def _add_path(self, **columns: object) -> None:
        self._paths.append({"path": len(self._paths), **columns})


def _digest(*arrays: NDArray[Any]) -> bytes:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(array.data)
    return digest.digest()
