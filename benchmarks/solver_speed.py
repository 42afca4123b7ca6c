"""The fast solver beside SimGrid's, on a jittered halo of 1,024 ranks on the shipped fat-tree.

Run from the checkout: .venv/bin/python -m benchmarks.solver_speed [ROUNDS]
Times are the CPU seconds of whole commands, results stored, so start-up counts against the fast solver.
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.measure import TRACEWIND
from tests.support.halo import Halo, plain_config

ROUNDS = int(sys.argv[1]) if sys.argv[1:] else 3
PLATFORM = Path(__file__).parents[1] / "platforms" / "fattree.xml"


def tracewind(store: Path, *arguments: str | Path) -> str:
    command = [TRACEWIND, "--store", store, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(scratch: Path) -> None:
    halo = Halo(ranks=1024, steps=10)
    tracewind(scratch / "store", "convert", halo.write_otf2(scratch / "halo"))

    def replay(solver: str) -> float:
        arguments = "replay", "halo", "--platform", "fattree", "--set", f"solver={solver}", "--json"
        return json.loads(tracewind(scratch / "store", *arguments))["elapsed_ns"]

    def stock() -> float:
        return halo.run_in_stock_simgrid(
            Path(tempfile.mkdtemp(dir=scratch)) / "stock", PLATFORM, plain_config(65_536)
        )

    contenders: dict[str, Callable[[], float]] = {
        "solver=fast": lambda: replay("fast"),
        "solver=simgrid": lambda: replay("simgrid"),
        "smpirun -replay": stock,
    }
    costs_s: dict[str, list[float]] = {name: [] for name in contenders}
    predictions_ns = {}
    for _ in range(ROUNDS):
        for name, predict in contenders.items():
            before_s = children_cpu_s()
            predictions_ns[name] = predict()
            costs_s[name].append(children_cpu_s() - before_s)

    print(f"{halo.messages:,} messages; medians of {ROUNDS} interleaved rounds")
    print(f"{'':18}{'CPU s':>8}{'messages/s':>12}{'ratio':>8}{'predicted ns':>14}")
    for name, costs in costs_s.items():
        cost_s = statistics.median(costs)
        ratio = cost_s / statistics.median(costs_s["solver=fast"])
        print(
            f"{name:18}{cost_s:8.2f}{halo.messages / cost_s:12,.0f}{ratio:8.1f}{predictions_ns[name]:14,.0f}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
