"""An uneven halo exchange on a square grid of ranks, for Tracewind and for stock `smpirun -replay` alike."""

import math
import random
import re
import subprocess

from .traces import write_trace


def plain_config(eager_limit_bytes):
    """Makes stock SimGrid price a message as Tracewind does by default."""
    limits = dict.fromkeys(["smpi/async-small-thresh", "smpi/send-is-detached-thresh"], eager_limit_bytes)
    return {"network/model": "CM02", "network/crosstraffic": 0, "network/TCP-gamma": 0, **limits}


class Halo:
    """Sizes and computation vary by up to `jitter`, since even ones hide the solver's cost and its errors."""

    def __init__(self, ranks, steps, size_bytes=100_000, compute_ns=10_000, jitter=0.2, seed=1):
        chance = random.Random(seed)

        def uneven(value):
            return round(value * chance.uniform(1 - jitter, 1 + jitter))

        self.ranks, self.steps, self.messages = ranks, range(steps), 4 * ranks * steps
        self._compute_ns = [[uneven(compute_ns) for _ in range(ranks)] for _ in self.steps]
        self._bytes = [
            {(rank, peer): uneven(size_bytes) for rank in range(ranks) for peer in self._neighbours(rank)}
            for _ in self.steps
        ]

    def _neighbours(self, rank):
        side = math.isqrt(self.ranks)
        y, x = divmod(rank, side)
        return [(y + dy) % side * side + (x + dx) % side for dy, dx in ((0, 1), (0, -1), (1, 0), (-1, 0))]

    def write_otf2(self, directory):
        def program(mpi):
            peers = self._neighbours(mpi.rank)
            for step in self.steps:
                mpi.compute(self._compute_ns[step][mpi.rank])
                receives = [mpi.irecv(peer) for peer in peers]
                mpi.wait(*receives, *(mpi.isend(peer, self._bytes[step][mpi.rank, peer]) for peer in peers))

        return write_trace(directory, self.ranks, program)

    def _actions(self, rank):
        """SimGrid's replay format. Hosts do 1 Gflop/s, so a flop is a nanosecond; type 2 is a byte."""
        yield "init"
        for step in self.steps:
            yield f"compute {self._compute_ns[step][rank]}"
            yield from (
                f"irecv {peer} 0 {self._bytes[step][peer, rank]} 2" for peer in self._neighbours(rank)
            )
            yield from (
                f"isend {peer} 0 {self._bytes[step][rank, peer]} 2" for peer in self._neighbours(rank)
            )
            yield "waitall"
        yield "finalize"

    def for_stock_simgrid(self):
        """The hosts and each rank's actions, with rank r on the host node-r."""
        ranks = range(self.ranks)
        return [f"node-{rank}" for rank in ranks], map(self._actions, ranks)

    def run_in_stock_simgrid(self, directory, platform_file, config):
        return run_smpirun(directory, platform_file, *self.for_stock_simgrid(), config)


def run_smpirun(directory, platform_file, hosts, actions_by_rank, config):
    """The elapsed nanoseconds."""
    command = prepare_smpirun(directory, platform_file, hosts, actions_by_rank, config)
    return simulated_ns(
        subprocess.run(command, cwd=directory, capture_output=True, text=True, check=True).stderr
    )


def prepare_smpirun(directory, platform_file, hosts, actions_by_rank, config):
    """The command, which is to run in `directory`. smpirun takes no model from a file's <config>."""
    directory.mkdir()
    for rank, actions in enumerate(actions_by_rank):
        (directory / str(rank)).write_text("".join(f"{rank} {action}\n" for action in actions))
    (directory / "index").write_text("".join(f"{rank}\n" for rank in range(len(hosts))))
    (directory / "hosts").write_text("".join(f"{host}\n" for host in hosts))
    config = config | {"surf/precision": 1e-12}
    command = ["smpirun", "-np", str(len(hosts)), "-platform", platform_file, "-hostfile", "hosts"]
    command += ["-replay", "index", "--log=root.fmt:%.12r%e%m%n"]
    return [*command, *(f"--cfg={key}:{value}" for key, value in config.items())]


def simulated_ns(log):
    return float(re.search(r"^(\S+) Simulation time", log, re.MULTILINE)[1]) * 1e9
