"""Predictions against real runs, beside the estimate that needs no simulator. docs/accuracy.md has the method.

Run from the checkout, as root, on an idle machine: .venv/bin/python -m benchmarks.accuracy [ROUNDS [NETWORK...]]
A NETWORK, such as 1000-half, is Mbit/s and duplex, and replaces the usual ones.
The exit status is 1 if a target is missed.
"""

import contextlib
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from benchmarks.accuracy_cases import NETWORKS, PROGRAMS, RANKS, Network
from tracewind import api

COMMUNICATION_BOUND = 0.7
LEAST_BOUND_CASES, MEDIAN_TARGET, WORST_TARGET = 4, 0.03, 0.10


@dataclass
class Case:
    """Seconds, one of each from every round."""

    program: str
    network: Network
    real: list[float] = field(default_factory=list)
    predicted: list[float] = field(default_factory=list)
    computation: list[float] = field(default_factory=list)
    by_nominal_rate: list[float] = field(default_factory=list)
    by_measured_rate: list[float] = field(default_factory=list)

    @property
    def communication(self) -> float:
        return 1 - median(self.computation) / median(self.real)

    def error_of(self, estimates_s: list[float]) -> float:
        return median(estimates_s) / median(self.real) - 1


class Bench:
    def __init__(self, scratch: Path, networks: list[Network], running: contextlib.ExitStack) -> None:
        self.scratch, self.store = scratch, api.Store(scratch / "store")
        self.stopwatch = build_stopwatch(scratch)
        self.commands = {}
        for program, prepare in PROGRAMS.items():
            (scratch / program).mkdir()
            self.commands[program] = prepare(scratch / program)
        self.launchers = {network: running.enter_context(network.launcher(scratch)) for network in networks}
        self.calibrations = {network: self._calibrate(network) for network in networks}

    def _calibrate(self, network: Network) -> api.Calibration:
        found = api.calibrate(self.launchers[network], self.scratch / f"{network.name}.xml")
        errors = [abs(point.error) for point in found.fit]
        note(
            f"{network.name}: {found.network.bytes_per_s * 8e-6:.1f} Mbit/s, {found.network.duplex} duplex, "
            f"{found.network.delivery}; "
            f"fit off by {median(errors):.1%}, at worst {max(errors):.1%}",
            *(problem.message for problem in found.problems if problem.severity == "warning"),
        )
        return found

    def capture(self, program: str) -> str:
        name = self.store.free_name(program)
        with contextlib.chdir(self.scratch / program):
            api.capture(
                self.commands[program], name=name, ranks=RANKS, stdout=subprocess.DEVNULL, store=self.store
            )
        return name

    def add_round(self, case: Case, recording: str) -> None:
        calibration = self.calibrations[case.network]
        replay = api.replay(recording, calibration.file, store=self.store)
        case.predicted.append(replay.manifest.elapsed_ns / 1e9)

        computation_s = max(self._by_rank("compute_ns", "breakdown", "rank", replay.name)) / 1e9
        sent_bytes = self._by_rank("bytes", "flows", "sender", replay.name)
        wire_bytes = sum(sent_bytes) if case.network.duplex == "half" else max(sent_bytes)
        case.computation.append(computation_s)
        case.by_nominal_rate.append(computation_s + wire_bytes * 8e-6 / case.network.mbit_per_s)
        case.by_measured_rate.append(computation_s + wire_bytes / calibration.network.bytes_per_s)

        command = [*self.launchers[case.network], "env", f"LD_PRELOAD={self.stopwatch}"]
        case.real.append(elapsed_s([*command, *self.commands[case.program]], self.scratch / case.program))
        note(
            f"{case.program} on {case.network.name}: {case.predicted[-1]:.3f} s, really {case.real[-1]:.3f} s"
        )

    def _by_rank(self, column: str, view: str, rank: str, run: str) -> list[int]:
        sql = f"SELECT sum({column})::BIGINT AS total FROM {view} WHERE run = '{run}' GROUP BY {rank}"
        return api.query(sql, store=self.store)["total"].to_pylist()


def build_stopwatch(folder: Path) -> Path:
    library = folder / "stopwatch.so"
    source = Path(__file__).with_name("stopwatch.c")
    subprocess.run(["mpicc", "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
    return library


def elapsed_s(command: list[str], folder: Path) -> float:
    """Of a run with the stopwatch preloaded: from the last return of MPI_Init to the last entry to MPI_Finalize."""
    log = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stderr
    starts_ns, ends_ns = zip(*re.findall(r"stopwatch (\d+) (\d+)", log), strict=True)
    return (max(map(int, ends_ns)) - max(map(int, starts_ns))) / 1e9


def note(*lines: str) -> None:
    print(*lines, sep="\n  ", file=sys.stderr)


def print_table(cases: list[Case]) -> None:
    print("| Program | Mbit/s, duplex | Communication | Real s (range) | Predicted s | Error ", end="")
    print("| Sum, nominal rate | Sum, measured rate |\n|---|---|---|---|---|---|---|---|")
    for case in cases:
        cells = (
            case.program,
            f"{case.network.mbit_per_s}, {case.network.duplex}",
            f"{case.communication:.0%}",
            f"{median(case.real):.3f} ({min(case.real):.3f}-{max(case.real):.3f})",
            f"{median(case.predicted):.3f}",
            *(
                f"{case.error_of(each):+.1%}"
                for each in (case.predicted, case.by_nominal_rate, case.by_measured_rate)
            ),
        )
        print(f"| {' | '.join(cells)} |")


def meets_targets(cases: list[Case]) -> bool:
    bound = [case for case in cases if case.communication >= COMMUNICATION_BOUND]
    others = [case for case in cases if case not in bound]
    within = [case for case in others if min(case.real) <= median(case.predicted) <= max(case.real)]
    print(f"\n{len(bound)} cases communicate for {COMMUNICATION_BOUND:.0%} of their time or more.")
    if len(bound) < LEAST_BOUND_CASES:
        print(f"The targets take at least {LEAST_BOUND_CASES}.")
        return False
    errors = {
        estimate: [abs(case.error_of(getattr(case, estimate))) for case in bound]
        for estimate in ("predicted", "by_nominal_rate", "by_measured_rate")
    }
    for estimate, each in errors.items():
        print(f"  {estimate.replace('_', ' ')}: median error {median(each):.1%}, worst {max(each):.1%}")
    print(f"Of the other {len(others)}, {len(within)} are predicted within the range of their real runs.")
    ours = errors["predicted"]
    return median(ours) <= MEDIAN_TARGET and max(ours) <= WORST_TARGET and within == others


def main(rounds: int, networks: list[Network]) -> int:
    cases = [Case(program, network) for program in PROGRAMS for network in networks]
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as running:
        bench = Bench(Path(folder), networks, running)
        for _ in range(rounds):
            for program in PROGRAMS:
                recording = bench.capture(program)
                for case in cases:
                    if case.program == program:
                        bench.add_round(case, recording)
    print_table(cases)
    return int(not meets_targets(cases))


if __name__ == "__main__":
    sys.exit(
        main(int(sys.argv[1]) if sys.argv[1:] else 5, [*map(Network.named, sys.argv[2:])] or [*NETWORKS])
    )
