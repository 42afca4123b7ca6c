"""How a workload's real program is built."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ...capture import compile_program
from .parameters import Values

WRONG_ANSWER_STATUS = 3  # kWrongAnswer in codes/workload.h


class Program(Protocol):
    """It checks its own answer without communicating, and exits with `WRONG_ANSWER_STATUS` if that is wrong."""

    def memory_bytes(self, ranks: int, values: Values) -> int:
        """What the data of all its ranks take at most."""

    def build(self, directory: Path, values: Values) -> list[str]:
        """The command for each rank. A missing compiler or runtime is an error that names the package."""


@dataclass(frozen=True)
class CProgram:
    """One C file, which takes its parameters as KEY=VALUE."""

    source: Path
    data_bytes: Callable[[int, Values], int]

    def memory_bytes(self, ranks: int, values: Values) -> int:
        return self.data_bytes(ranks, values)

    def build(self, directory: Path, values: Values) -> list[str]:
        executable = directory / self.source.stem
        compile_program(self.source, executable)
        return [str(executable), *(f"{key}={value}" for key, value in values.items())]
