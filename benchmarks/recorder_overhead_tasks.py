"""What the built-in recorder adds to an OpenMP task under each clock, beside the unrecorded run on the same libomp.

The figures are CPU time, and include writing to disk. Runs of the three kinds alternate.

Run with: python -m benchmarks.recorder_overhead_tasks [RUNS]
"""

import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from tracewind.capture import record
from tracewind.capture.openmp import find_libomp

from .recorder_overhead import describe

CLOCKS = {"wall clock": "wall", "CPU clock": "cpu"}
DEPTH = 17  # 262,142 tasks in each pattern
GOAL_NS = 1000


def run_once(program: Path, clock: str | None) -> dict[str, float]:
    """The nanoseconds of a task in each pattern. Without a clock, nothing is recorded."""
    command = [str(program), str(DEPTH)]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as output:
        if clock is None:
            subprocess.run(
                command, env={**os.environ, "LD_PRELOAD": str(find_libomp())}, stdout=output, check=True
            )
        else:
            record(command, Path(folder), clock=clock, stdout=output)
        output.seek(0)
        return {pattern: float(time_ns) for pattern, time_ns in (line.split(";") for line in output)}


def main(runs: int = 11) -> None:
    times_ns: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "empty_tasks")
        subprocess.run(
            ["gcc", "-O2", "-fopenmp", Path(__file__).with_suffix(".c"), "-o", program], check=True
        )
        for threads in (1, 2) * runs:
            os.environ.update(OMP_NUM_THREADS=str(threads), OMP_WAIT_POLICY="passive")
            unrecorded_ns = run_once(program, None)
            recorded_ns = {name: run_once(program, clock) for name, clock in CLOCKS.items()}
            for pattern, alone_ns in unrecorded_ns.items():
                row = times_ns[f"{pattern}, {threads} thread{'s' * (threads > 1)}"]
                row["unrecorded"].append(alone_ns)
                for name in CLOCKS:
                    row[name].append(recorded_ns[name][pattern] - alone_ns)

    print(f"ns for a task, and ns added to it: the median (and range) of {runs} runs")
    print(" " * 32, *(f"{column:>19}" for column in ("unrecorded", *CLOCKS)))
    for pattern, row in times_ns.items():
        print(f"{pattern:32}", *(f"{describe(column):>19}" for column in row.values()))
    worst_ns = max(median(row["wall clock"]) for row in times_ns.values())
    print(f"The wall clock adds at most {worst_ns:.0f} ns; the goal is under {GOAL_NS}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
