"""How often a fresh case is judged rightly, beside a plain wall-clock test of the same captures.

Run from the checkout: .venv/bin/python -m benchmarks.gate_reliability [jacobi|melt [UNCHANGED_RUNS]]
The baseline is taken on an idle machine, and the gate runs with its defaults. Changes are planted only in jacobi.
The peer compares the median wall time of the same captures with the baseline's, at the same 10% tolerance.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tracewind import api

PROGRAM = sys.argv[1] if sys.argv[1:] else "jacobi"
UNCHANGED_RUNS = int(sys.argv[2]) if sys.argv[2:] else 30
PLANTED_RUNS, SLOWED_RUNS = 10, 5
PEER_TOLERANCE = 0.1
JACOBI = Path(__file__).parents[1] / "tests" / "support" / "jacobi.c"
MELT = Path("/usr/share/lammps/examples/melt/in.melt")
COMMANDS = {"jacobi": "./jacobi", "melt": "lmp -in in.melt -log none -screen none"}
# Each change's macro, and what a result must hold to have named it.
PLANTED = {
    "an extra allreduce": (
        "EXTRA_ALLREDUCE",
        lambda case: any(each.operation == "allreduce" for each in case.traffic),
    ),
    "4% more bytes": ("HALO_PADDING=80", lambda case: any(each.phase == "relax" for each in case.traffic)),
    "Sendrecv": ("SENDRECV", lambda case: any(each.component == "hidden" for each in case.moves[:2])),
    "an early wait": ("EARLY_WAIT", lambda case: any(each.component == "hidden" for each in case.moves[:4])),
}


class Gate:
    def __init__(self, directory: Path, name: str) -> None:
        self._suite = directory / f"{name}.toml"
        self._suite.write_text(
            f'[[case]]\nname = "{name}"\ncommand = "{COMMANDS[name]}"\nranks = 4\n'
            'platform = "torus"\nset = { bandwidth = "10Gbps" }\n'
        )
        _, self._baseline_wall_ns = self._run(update=True)

    def report(self, label: str, runs: int, is_named=lambda case: True) -> None:
        verdicts: Counter[str] = Counter()
        peer_failures = captures = 0
        for _ in range(runs):
            case, wall_ns = self._run(update=False)
            verdicts[
                "failed, but not named" if case.status == "failed" and not is_named(case) else case.status
            ] += 1
            peer_failures += wall_ns > (1 + PEER_TOLERANCE) * self._baseline_wall_ns
            captures += case.captures
        print(
            f"{self._suite.stem}, {label}: {dict(verdicts)} after {captures / runs:.1f} captures on average; "
            f"the wall-clock test failed {peer_failures} of {runs}",
            flush=True,
        )

    def _run(self, *, update: bool) -> tuple[api.CaseResult, float]:
        with tempfile.TemporaryDirectory() as store:
            [case] = api.regress(self._suite, update=update, keep=True, store=store).cases
            if case.error:
                raise SystemExit(case.error)
            captures = (api.open_run(name, store=store) for name in case.runs[: case.captures])
            return case, statistics.median(capture.manifest.elapsed_ns for capture in captures)


@contextmanager
def one_core_busy() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as spinner:
        try:
            yield
        finally:
            spinner.kill()


def build(directory: Path, *options: str) -> None:
    subprocess.run(["mpicc", "-O2", *options, JACOBI, "-o", directory / "jacobi"], check=True)


def report_slowdowns(gate: Gate, directory: Path, percents: tuple[int, ...]) -> None:
    for percent in percents:
        build(directory, f"-DEXTRA_ROWS={percent}")
        gate.report(
            f"{percent}% more computation", SLOWED_RUNS, lambda case: case.moves[0].component == "computation"
        )


def main(directory: Path) -> None:
    shutil.copy(MELT, directory)
    build(directory)
    gate = Gate(directory, PROGRAM)
    print("With one core busy:", flush=True)
    with one_core_busy():
        gate.report("unchanged", UNCHANGED_RUNS)
        if PROGRAM != "jacobi":
            return
        for label, (macro, is_named) in PLANTED.items():
            build(directory, f"-D{macro}")
            gate.report(label, PLANTED_RUNS, is_named)
        report_slowdowns(gate, directory, (100, 150))
    print("Idle:", flush=True)
    report_slowdowns(gate, directory, (50, 75, 100))
    build(directory)
    gate.report("unchanged", PLANTED_RUNS)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
