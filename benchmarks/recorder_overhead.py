"""What the built-in recorder adds to an MPI call under each clock, writing to disk included.

Run with: python benchmarks/recorder_overhead.py
"""

import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median

from tracewind.capture import compile_program, record
from tracewind.capture.launcher import plan_launch

PATTERNS = {
    "send_recv": "Send, Recv",
    "nonblocking": "Irecv, Isend, Waitall",
    "allreduce": "Allreduce",
    "failed_poll": "Iprobe that fails",
}
CLOCKS = (None, "wall", "cpu")
CALLS = 300_000
REPEATS = 11


def call_ns(command: list[str], clock: str | None) -> float:
    """The mean time of a call in one run, which is not recorded if `clock` is None."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        if clock is None:
            launch = plan_launch(command, 1, Path(folder))
            subprocess.run(launch.command, env=launch.environment, stdout=output, check=True)
        else:
            record(command, Path(folder), ranks=1, clock=clock, stdout=output)
        output.seek(0)
        return float(output.read())


def added_ns(runs: list[list[float]], summary: Callable[[Iterable[float]], float]) -> list[float]:
    """The unrecorded time, and what each clock adds to it."""
    plain, *recorded = map(summary, zip(*runs, strict=True))
    return [plain, *(time_ns - plain for time_ns in recorded)]


def main() -> None:
    print(f"{'ns per call: best (median)':28}{'unrecorded':>14}{'wall adds':>14}{'cpu adds':>14}")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "recorder_overhead")
        compile_program(Path(__file__).with_suffix(".c"), program)
        for pattern, title in PATTERNS.items():
            command = [str(program), pattern, str(CALLS)]
            # Interleaved, so that a change in the machine's load falls on all three alike.
            runs = [[call_ns(command, clock) for clock in CLOCKS] for _ in range(REPEATS)]
            best, typical = (added_ns(runs, summary) for summary in (min, median))
            cells = (f"{least:.0f} ({usual:.0f})" for least, usual in zip(best, typical, strict=True))
            print(f"{title:28}", *(f"{cell:>13}" for cell in cells))


if __name__ == "__main__":
    main()
