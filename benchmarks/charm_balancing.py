"""The predicted gain of a load balancer against its real gain, on two processors. docs/charm.md has the method.

Run from the checkout, on an idle machine: .venv/bin/python -m benchmarks.charm_balancing [ROUNDS]
The exit status is 1 if the target is missed.
"""

import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from tracewind import api
from tracewind.capture.charm import plan_charm_launch

PROGRAM = Path(__file__).with_name("charm_stencil.py")
LOADS = ("ramp", "hotspot", "drift")
BALANCERS = {"none": (), "greedy": ("+balancer", "GreedyLB"), "refine": ("+balancer", "RefineLB")}
PROCESSORS, TARGET = 2, 0.15

# Two processors that reach each other about as fast as over loopback.
PLATFORM = """<?xml version="1.0"?>
<platform version="4.1">
  <cluster id="loopback" prefix="node" suffix="" radical="0-1" speed="1Gf" bw="1GBps" lat="10us"/>
</platform>
"""


@dataclass
class Times:
    """For each balancer, its seconds in every round."""

    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    def gains(self, balancer: str) -> list[float]:
        """The share of the time that it saves, in each round."""
        pairs = zip(self.seconds["none"], self.seconds[balancer], strict=True)
        return [1 - balanced_s / plain_s for plain_s, balanced_s in pairs]


def real_s(command: list[str]) -> float:
    with plan_charm_launch(command, PROCESSORS, Path.cwd()) as launch:
        done = subprocess.run(
            launch.command, env=launch.environment, capture_output=True, text=True, check=True
        )
    [seconds] = re.findall(r"^elapsed (\S+)$", done.stdout, re.MULTILINE)
    return float(seconds)


def add_round(load: str, real: Times, predicted: Times, store: api.Store, platform: Path) -> None:
    """The recording has one processor and no balancer, so it has seen neither the imbalance nor the remedy."""
    command = [sys.executable, str(PROGRAM), load]
    run = api.capture(command, name=store.free_name(load), stdout=subprocess.DEVNULL, store=store)
    for balancer, options in BALANCERS.items():
        replay = api.replay(
            run, platform, settings={"workers": PROCESSORS, "balancer": balancer}, store=store
        )
        predicted.seconds[balancer].append(replay.manifest.elapsed_ns / 1e9)
        real.seconds[balancer].append(real_s([*command, *options]))
        times = f"{predicted.seconds[balancer][-1]:.3f} s, really {real.seconds[balancer][-1]:.3f} s"
        print(f"{load}, {balancer}: {times}", file=sys.stderr)


def report(load: str, balancer: str, real: Times, predicted: Times) -> float:
    """Prints a row of the table, and returns its error."""
    real_gains, predicted_gain = real.gains(balancer), median(predicted.gains(balancer))
    error = predicted_gain / median(real_gains) - 1
    cells = (
        load,
        balancer,
        *(
            f"{median(each.seconds['none']):.3f}, {median(each.seconds[balancer]):.3f}"
            for each in (real, predicted)
        ),
        f"{median(real_gains):.1%} ({min(real_gains):.0%} to {max(real_gains):.0%})",
        f"{predicted_gain:.1%}",
        f"{error:+.1%}",
    )
    print(f"| {' | '.join(cells)} |")
    return error


def main(rounds: int) -> int:
    cases = {load: (Times(), Times()) for load in LOADS}
    with tempfile.TemporaryDirectory() as folder:
        store, platform = api.Store(Path(folder, "store")), Path(folder, "loopback.xml")
        platform.write_text(PLATFORM)
        for _ in range(rounds):
            for load, times in cases.items():
                add_round(load, *times, store, platform)
    print(
        "| Load | Balancer | Real s: without, with | Predicted s | Real gain (range) | Predicted gain | Error |"
    )
    print("|---|---|---|---|---|---|---|")
    errors = [
        abs(report(load, balancer, *times))
        for load, times in cases.items()
        for balancer in BALANCERS
        if balancer != "none"
    ]
    print(f"\n{sum(error <= TARGET for error in errors)} of {len(errors)} cases are within {TARGET:.0%}.")
    return int(max(errors) > TARGET)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 5))
