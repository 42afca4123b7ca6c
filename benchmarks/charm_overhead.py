"""What recording costs a charm4py program for each entry method, in CPU time, beside the program alone.

Run from the checkout: .venv/bin/python -m benchmarks.charm_overhead [ENTRIES]
"""

import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from tracewind import api
from tracewind.capture.charm import plan_charm_launch

ROUNDS = 3
PROGRAM = """
import time
from charm4py import Chare, charm

class Main(Chare):
    def __init__(self, arguments):
        self.entries = int(arguments[1])
        self.thisProxy.hop(0)

    def hop(self, hops):
        if hops == 0:
            self.start_s = time.thread_time()
        if hops == self.entries:
            print("cpu", time.thread_time() - self.start_s)
            charm.exit()
        self.thisProxy.hop(hops + 1)

charm.start(Main)
"""


def loop_s(output: str) -> float:
    [seconds] = re.findall(r"^cpu (\S+)$", output, re.MULTILINE)
    return float(seconds)


def alone_s(command: list[str]) -> float:
    with plan_charm_launch(command, None, Path.cwd()) as launch:
        return loop_s(subprocess.check_output(launch.command, env=launch.environment, text=True))


def captured_s(command: list[str], clock: str, folder: Path) -> tuple[float, float, float]:
    """The program's loop, the work in its entries that a replay would take, and making the archive and the run."""
    store, before = api.Store(folder / "store"), resource.getrusage(resource.RUSAGE_SELF)
    with (folder / "output").open("w") as output:
        run = api.capture(command, name=store.free_name(clock), clock=clock, stdout=output, store=store)
    after = resource.getrusage(resource.RUSAGE_SELF)
    work_s = sum(run.table("breakdown")["compute_ns"].to_pylist()) / 1e9
    return loop_s((folder / "output").read_text()), work_s, sum(after[:2]) - sum(before[:2])


def main(entries: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "hops.py").write_text(PROGRAM)
        command = [sys.executable, str(folder / "hops.py"), str(entries)]
        rounds = [
            (alone_s(command), *captured_s(command, "wall", folder), *captured_s(command, "cpu", folder))
            for _ in range(ROUNDS)
        ]
    alone, *figures = (median(column) / entries * 1e6 for column in zip(*rounds, strict=True))
    print(
        "| Clock | Alone, us | Recorded, us | Of that in the entry, us | Archive and run, us |\n|---|---|---|---|---|"
    )
    for clock, row in (("wall", figures[:3]), ("cpu", figures[3:])):
        print(f"| {clock} | {alone:.1f} | {' | '.join(f'{each:.1f}' for each in row)} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50_000)
