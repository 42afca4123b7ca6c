"""Converting and replaying a million tasks, beside a reader that stores nothing.

Run from the checkout: .venv/bin/python -m benchmarks.task_scale [ROUNDS]
The exit status is 1 if a target is missed.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.measure import TRACEWIND, Cost, measure

CASES = [(shape, threads) for shape in ("grid", "tree") for threads in (1, 2)]
WORKERS = 64
MOST_S, MOST_MB = 30, 2000


def costs_of(scratch: Path, shape: str, threads: int, rounds: int) -> dict[str, list[Cost]]:
    trace, store = scratch / f"{shape}{threads}", scratch / "store"
    program = ["env", f"OMP_NUM_THREADS={threads}", scratch / "tasks", shape]
    measure(TRACEWIND, "capture", "-o", trace, "--", *program)
    tracewind = [TRACEWIND, "--store", store]
    commands = {
        "read": ["otf2-print", "--silent", trace / "traces.otf2"],
        "convert": [*tracewind, "convert", trace, "--name", "tasks"],
        "replay": [*tracewind, "replay", "tasks", "--platform", "ideal", "--set", f"workers={WORKERS}"],
    }
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            costs[name].append(measure(*command))
        shutil.rmtree(store)
    return costs


def main(scratch: Path, rounds: int) -> int:
    source = Path(__file__).with_suffix(".c")
    subprocess.run(["cc", "-O2", "-fopenmp", source, "-o", scratch / "tasks"], check=True)
    print(
        "| Graph | Recorded on | Convert | Replay | Both, in reads by `otf2-print` |\n|---|---|---|---|---|"
    )
    is_met = True
    for shape, threads in CASES:
        costs = costs_of(scratch, shape, threads, rounds)
        wall_s = {name: median(cost.wall_s for cost in each) for name, each in costs.items()}
        peak_mb = {name: max(cost.peak_mb for cost in each) for name, each in costs.items()}
        both_s = wall_s["convert"] + wall_s["replay"]
        steps = " | ".join(f"{wall_s[step]:.1f} s, {peak_mb[step]:,.0f} MB" for step in ("convert", "replay"))
        print(f"| {shape} | {threads} | {steps} | {both_s / wall_s['read']:.0f} |", flush=True)
        is_met &= both_s < MOST_S and max(peak_mb.values()) < MOST_MB
    return int(not is_met)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 3))
