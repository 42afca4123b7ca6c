"""What the built-in recorder adds to an MPI call under each clock, beside Score-P if that is on PATH.

The built-in recorder's figures include writing to disk. Score-P writes in MPI_Finalize, which is left out.

Run with: python -m benchmarks.recorder_overhead
"""

import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from tracewind.capture import compile_program, record

RECORDERS = {"wall clock": ("builtin", "wall"), "CPU clock": ("builtin", "cpu")}
PEER = "Score-P"
ROUNDS = 100
RUNS = 11


def run_once(program: Path, backend: str, clock: str) -> Iterator[tuple[str, float, float]]:
    """For each pattern: its name, the nanoseconds of an unrecorded call, and those that recording adds."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as output:
        command = [str(program), str(ROUNDS)]
        record(command, Path(folder), ranks=1, backend=backend, clock=clock, stdout=output)
        output.seek(0)
        for line in output:
            pattern, unrecorded_ns, recorded_ns = line.split(";")
            yield pattern, float(unrecorded_ns), float(recorded_ns) - float(unrecorded_ns)


def describe(times_ns: list[float]) -> str:
    return f"{median(times_ns):.0f} ({min(times_ns):.0f}-{max(times_ns):.0f})"


def main() -> None:
    recorders = RECORDERS | ({PEER: ("scorep", "wall")} if shutil.which("scorep") else {})
    times_ns: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "recorder_overhead")
        compile_program(Path(__file__).with_suffix(".c"), program)
        for _ in range(RUNS):
            for recorder, (backend, clock) in recorders.items():
                for pattern, unrecorded_ns, added_ns in run_once(program, backend, clock):
                    times_ns[pattern]["unrecorded"].append(unrecorded_ns)
                    times_ns[pattern][recorder].append(added_ns)

    print(f"ns for a call, and ns added to it: the median (and range) of {RUNS} runs")
    print(" " * 22, *(f"{column:>17}" for column in ("unrecorded", *recorders)))
    for pattern, row in times_ns.items():
        cells = [f"{describe(column):>17}" for column in row.values()]
        if PEER in row:
            cells.append(f"  wall clock / {PEER} = {median(row['wall clock']) / median(row[PEER]):.2f}")
        print(f"{pattern:22}", *cells)
    if PEER not in recorders:
        print(f"{PEER} is not on PATH, so there is no peer.")


if __name__ == "__main__":
    main()
