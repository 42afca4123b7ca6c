"""The program that `tracewind demo` captures."""

from pathlib import Path

from ..capture import compile_program

DEMO_RANKS = 32


def build_demo(directory: Path) -> Path:
    executable = directory / "heat"
    compile_program(Path(__file__).parent / "programs" / "heat.c", executable)
    return executable
