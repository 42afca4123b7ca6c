"""OpenMP task programs recorded on one thread, against their real runs on two. docs/tasks.md has the method.

Run from the checkout, on an idle machine: .venv/bin/python -m benchmarks.task_accuracy PROGRAMS INPUTS [ROUNDS]
PROGRAMS is a folder with the Barcelona OpenMP Tasks Suite's executables, under the names in CASES, and INPUTS is the
suite's folder of inputs. The exit status is 1 if the target is missed.
"""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import pyarrow.compute as pc

from tracewind import api

CASES = {
    "alignment": "-f {inputs}/alignment/prot.20.aa",
    "fft": "-n 4194304",
    "fib": "-n 42",
    "floorplan": "-f {inputs}/floorplan/input.15",
    "health": "-f {inputs}/health/small.input",
    "nqueens": "-n 12",
    "sort": "-n 8388608",
    "sparselu": "-n 30 -m 64",
    "strassen": "-n 2048",
}
THREADS = 2
TOLERANCE, LEAST_WITHIN = 0.10, 3


@dataclass
class Case:
    """Seconds, one of each from every round."""

    name: str
    command: list[str]
    tasks: int = 0
    serial: list[float] = field(default_factory=list)
    real: list[float] = field(default_factory=list)
    predicted: list[float] = field(default_factory=list)

    @property
    def error(self) -> float:
        return median(self.predicted) / median(self.real) - 1

    def add_round(self) -> None:
        self.serial.append(self._real_s(1))
        with tempfile.TemporaryDirectory() as folder:
            store = api.Store(Path(folder))
            command = ["env", "OMP_NUM_THREADS=1", *self.command]
            api.capture(command, name=self.name, stdout=subprocess.DEVNULL, store=store)
            self.real.append(self._real_s(THREADS))
            replay = api.replay(self.name, "ideal", settings={"workers": THREADS}, store=store)
            tasks = replay.table("tasks", ["kind", "start_ns", "end_ns"])
        self.tasks = tasks.filter(pc.field("kind") == "task").num_rows
        # The suite times its parallel regions, and not the preparing of their input.
        regions = tasks.filter(pc.field("kind") == "thread").to_pylist()
        self.predicted.append((regions[-1]["end_ns"] - regions[0]["start_ns"]) / 1e9)

    def _real_s(self, threads: int) -> float:
        environment = os.environ | {"OMP_NUM_THREADS": str(threads)}
        printed = subprocess.check_output(self.command, env=environment, text=True)
        [seconds] = re.findall(r"Time Program\s*= ([\d.]+)", printed)
        return float(seconds)


def print_table(cases: list[Case]) -> None:
    print("| Program | Tasks | Real s (range) | Predicted s | Error | Half of one thread's time |")
    print("|---|---|---|---|---|---|")
    for case in cases:
        cells = (
            case.name,
            f"{case.tasks:,}",
            f"{median(case.real):.3f} ({min(case.real):.3f}-{max(case.real):.3f})",
            f"{median(case.predicted):.3f}",
            f"{case.error:+.1%}",
            f"{median(case.serial) / THREADS / median(case.real) - 1:+.1%}",
        )
        print(f"| {' | '.join(cells)} |")


def main(programs: Path, inputs: Path, rounds: int) -> int:
    cases = [
        Case(name, [str(programs / name), *(word.format(inputs=inputs) for word in arguments.split())])
        for name, arguments in CASES.items()
    ]
    for _ in range(rounds):
        for case in cases:
            case.add_round()
            print(f"{case.name}: {case.predicted[-1]:.3f} s, really {case.real[-1]:.3f} s", file=sys.stderr)
    print_table(cases)
    within = sum(abs(case.error) <= TOLERANCE for case in cases)
    print(f"\n{within} of {len(cases)} are within {TOLERANCE:.0%}.")
    return int(within < LEAST_WITHIN)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    sys.exit(
        main(
            Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), int(sys.argv[3]) if sys.argv[3:] else 7
        )
    )
