"""The fast solver beside SimGrid's, on a jittered halo of 1,024 ranks on the shipped fat-tree.

Run from the checkout: .venv/bin/python -m benchmarks.solver_speed [ROUNDS]
Times are the CPU seconds of whole commands, results stored, so start-up counts against the fast solver.
"""

import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.contenders import Outcome, replay, stock_replay
from tests.support.files import ROOT
from tests.support.halo import Halo
from tracewind import api

ROUNDS = int(sys.argv[1]) if sys.argv[1:] else 3
PLATFORM = ROOT / "platforms" / "fattree.xml"


def main(scratch: Path) -> None:
    halo, store = Halo(ranks=1024, steps=10), scratch / "store"
    api.convert(halo.write_otf2(scratch / "halo"), store=store)
    contenders: dict[str, Callable[[], Outcome]] = {
        "solver=fast": lambda: replay(store, "halo", PLATFORM, {"solver": "fast", "precision": "exact"}),
        "solver=simgrid": lambda: replay(store, "halo", PLATFORM, {"solver": "simgrid"}),
        "smpirun -replay": lambda: stock_replay(halo, PLATFORM),
    }
    rounds = [{name: run() for name, run in contenders.items()} for _ in range(ROUNDS)]
    costs_s = {name: statistics.median(each[name].cost.cpu_s for each in rounds) for name in contenders}

    print(f"{halo.messages:,} messages; medians of {ROUNDS} interleaved rounds")
    print(f"{'':18}{'CPU s':>8}{'messages/s':>12}{'ratio':>8}{'predicted ns':>14}")
    for name, cost_s in costs_s.items():
        ratio, predicted_ns = cost_s / costs_s["solver=fast"], rounds[0][name].predicted_ns
        print(f"{name:18}{cost_s:8.2f}{halo.messages / cost_s:12,.0f}{ratio:8.1f}{predicted_ns:14,.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
