"""Predictions against real runs on a congested ring and tree of namespaces. docs/accuracy.md has the method.

Run from the checkout, as root: .venv/bin/python -m benchmarks.congestion [--rounds N] [--plain-tcp]
The exit status is 1 if a target is missed.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from itertools import combinations, product
from pathlib import Path
from statistics import median
from xml.etree import ElementTree

from benchmarks.accuracy import build_stopwatch, elapsed_s, note
from benchmarks.accuracy_cases import lammps
from tests.support.networks import wired
from tracewind import api
from tracewind.capture import compile_program

BITS_PER_S = 40e6
WORST_TARGET = 0.15
NODES = [f"node-{number}" for number in range(6)]
PLACEMENTS = {"in order": NODES, "scattered": [NODES[number] for number in (0, 4, 2, 3, 1, 5)]}
# Over TCP, the answer to a rendezvous or to a first connection queues behind whole messages, as it does in no
# fabric that has packets of its own for that. So messages need no answer, and ranks connect in MPI_Init.
_SETTINGS = {"btl_tcp_eager_limit": 1_000_000, "btl_tcp_max_send_size": 1_000_000, "mpi_preconnect_all": 1}
WITHOUT_HANDSHAKES = [word for name, value in _SETTINGS.items() for word in ("--mca", name, str(value))]


@dataclass(frozen=True)
class Network:
    cables: list[tuple[str, str]]
    topology: str
    shape: str


NETWORKS = {
    # In this order of cables, a packet for the opposite node goes round the way that it does on the platform.
    "ring": Network([(NODES[each], NODES[(each + 1) % 6]) for each in (2, 1, 0, 5, 4, 3)], "TORUS", "6"),
    "tree": Network(
        [
            *((node, f"leaf-{number // 3}") for number, node in enumerate(NODES)),
            ("leaf-0", "root"),
            ("leaf-1", "root"),
        ],
        "FAT_TREE",
        "2;3,2;1,1;1,1",
    ),
}


@dataclass
class Case:
    program: str
    network: str
    placement: str
    real_s: list[float] = field(default_factory=list)
    predicted_s: list[float] = field(default_factory=list)

    @property
    def error(self) -> float:
        return median(self.predicted_s) / median(self.real_s) - 1


class Bench:
    def __init__(self, scratch: Path, is_plain_tcp: bool, running: contextlib.ExitStack) -> None:
        self.scratch, self.store = scratch, api.Store(scratch / "store")
        self.options = [] if is_plain_tcp else WITHOUT_HANDSHAKES
        self.stopwatch = build_stopwatch(scratch)
        compile_program(Path(__file__).with_name("ring_halo.c"), scratch / "halo")
        self.commands = {"halo": [str(scratch / "halo")], "melt": lammps("melt", 40, scratch)}
        self.real = {}
        for name, network in NETWORKS.items():
            (scratch / name).mkdir()
            self.real[name] = running.enter_context(
                wired(scratch / name, network.cables, BITS_PER_S, lossless=not is_plain_tcp)
            )
        self._write_platforms()

    def _write_platforms(self) -> None:
        """One cable is calibrated, and each network is that cable in its shape."""
        cable = api.calibrate(
            [*self.real["ring"].launcher(*NODES[:2]), *self.options], self.scratch / "cable.xml"
        )
        for name, network in NETWORKS.items():
            platform = ElementTree.parse(cable.file)
            shape = {
                "topology": network.topology,
                "topo_parameters": network.shape,
                "radical": f"0-{len(NODES) - 1}",
            }
            cluster = next(platform.iter("cluster"))
            # A veth pair has no delay to speak of, so the measured latency is spent in the two end nodes.
            ElementTree.SubElement(
                cluster, "prop", id="tracewind/latency/injection", value=cluster.attrib["lat"]
            )
            cluster.attrib.update(shape, lat="0s")
            platform.write(self.scratch / f"{name}.xml")

    def capture(self, program: str) -> str:
        name = self.store.free_name(program)
        with contextlib.chdir(self.scratch):
            api.capture(
                self.commands[program],
                name=name,
                ranks=len(NODES),
                stdout=subprocess.DEVNULL,
                store=self.store,
            )
        return name

    def add_round(self, case: Case, recording: str) -> None:
        nodes, placement = PLACEMENTS[case.placement], self.scratch / "placement"
        placement.write_text("\n".join(nodes))
        platform = self.scratch / f"{case.network}.xml"
        replay = api.replay(recording, platform, settings={"placement": placement}, store=self.store)
        case.predicted_s.append(replay.manifest.elapsed_ns / 1e9)
        launcher = [
            *self.real[case.network].launcher(*nodes),
            *self.options,
            "env",
            f"LD_PRELOAD={self.stopwatch}",
        ]
        case.real_s.append(elapsed_s([*launcher, *self.commands[case.program]], self.scratch))
        note(
            f"{case.program}, {case.network}, {case.placement}: "
            f"{case.predicted_s[-1]:.3f} s, really {case.real_s[-1]:.3f} s"
        )


def print_table(cases: list[Case]) -> None:
    print(
        "| Program | Network | Placement | Real s (range) | Predicted s | Error |\n|---|---|---|---|---|---|"
    )
    for case in cases:
        real = f"{median(case.real_s):.3f} ({min(case.real_s):.3f}-{max(case.real_s):.3f})"
        cells = (
            case.program,
            case.network,
            case.placement,
            real,
            f"{median(case.predicted_s):.3f}",
            f"{case.error:+.1%}",
        )
        print(f"| {' | '.join(cells)} |")


def meets_targets(cases: list[Case]) -> bool:
    """A choice is between two networks or two placements. It has a winner if their real runs do not overlap."""
    choices = [
        sorted(pair, key=lambda case: median(case.real_s))
        for pair in combinations(cases, 2)
        if pair[0].program == pair[1].program
        and (pair[0].network == pair[1].network or pair[0].placement == pair[1].placement)
    ]
    decided = [(fast, slow) for fast, slow in choices if max(fast.real_s) < min(slow.real_s)]
    right = sum(median(fast.predicted_s) < median(slow.predicted_s) for fast, slow in decided)
    worst = max(abs(case.error) for case in cases)
    print(
        f"\nOf {len(choices)} choices, {len(decided)} have a real winner, and {right} of those are predicted."
    )
    print(f"The worst error is {worst:.1%}.")
    return 0 < right == len(decided) and worst <= WORST_TARGET


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--plain-tcp", action="store_true", help="keep the defaults of TCP and Open MPI")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as running:
        bench = Bench(Path(folder), arguments.plain_tcp, running)
        cases = [Case(*each) for each in product(bench.commands, NETWORKS, PLACEMENTS)]
        for _, program in product(range(arguments.rounds), bench.commands):
            recording = bench.capture(program)
            for case in cases:
                if case.program == program:
                    bench.add_round(case, recording)
    print_table(cases)
    return int(not meets_targets(cases))


if __name__ == "__main__":
    sys.exit(main())
