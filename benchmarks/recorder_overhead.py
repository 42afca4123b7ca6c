"""What the built-in recorder adds to an MPI call under each clock, writing to disk included.

Run with: python benchmarks/recorder_overhead.py
"""

import subprocess
import tempfile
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
CALLS = 1_000_000
REPEATS = 9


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


def main() -> None:
    print(f"{'ns per call':24}{'unrecorded':>12}{'wall adds':>12}{'cpu adds':>12}")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "recorder_overhead")
        compile_program(Path(__file__).with_suffix(".c"), program)
        for pattern, title in PATTERNS.items():
            command = [str(program), pattern, str(CALLS)]
            # Interleaved, so that a change in the machine's load falls on all three alike.
            runs = [[call_ns(command, clock) for clock in CLOCKS] for _ in range(REPEATS)]
            plain, wall, cpu = map(median, zip(*runs, strict=True))
            print(f"{title:24}{plain:12.0f}{wall - plain:12.0f}{cpu - plain:12.0f}")


if __name__ == "__main__":
    main()
