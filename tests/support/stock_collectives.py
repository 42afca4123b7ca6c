"""The same collectives for Tracewind and for a real MPI program under stock smpirun."""

import re
import subprocess
from collections import Counter
from pathlib import Path

from .halo import plain_config

SOURCE = Path(__file__).parents[1] / "replay/programs/timed_collective.c"
ROOTED = ("bcast", "gather", "scatter", "reduce")
ROOT = 1
LATE_NS = 700  # times its rank
TIMED_SEND = re.compile(r"^1\.\d+ New send .*size = (\d+), src = (\d+), dst = (\d+)", re.MULTILINE)


def compile_program(directory):
    subprocess.run(["smpicc", SOURCE, "-o", directory / "timed"], check=True)
    return directory / "timed"


def run(program, platform, node_of_rank, op, size, config):
    """The messages of one call, and each rank's end in nanoseconds."""
    hosts = program.with_name("hosts")
    hosts.write_text("".join(f"node-{node}\n" for node in node_of_rank))
    config = plain_config(65_536) | {"surf/precision": 1e-12, "network/optim": "Full"} | config
    config |= {"smpi/simulate-computation": 0, "smpi/wtime": 0}
    command = ["smpirun", "-np", len(node_of_rank), "-platform", platform, "-hostfile", hosts, program]
    command += [
        op,
        size,
        ROOT,
        LATE_NS / 1e9,
        "--log=root.fmt:%.12r%e%m%n",
        "--log=smpi_request.thres:verbose",
    ]
    command += [f"--cfg={key}:{value}" for key, value in config.items()]
    done = subprocess.run(
        list(map(str, command)), cwd=program.parent, capture_output=True, text=True, check=True, timeout=60
    )
    sends = (map(int, found) for found in TIMED_SEND.findall(done.stderr))
    messages = Counter(
        (sender - 1, receiver - 1, size) for size, sender, receiver in sends
    )  # actors count from 1
    ends = sorted(
        (int(rank), float(time_s) * 1e9) for rank, time_s in map(str.split, done.stdout.splitlines())
    )
    return messages, [end_ns for _, end_ns in ends]


def record(lab, ranks, op, size):
    def program(mpi):
        mpi.compute(mpi.rank * LATE_NS)
        if op == "alltoallv":
            mpi.alltoallv([size * (1 + (mpi.rank + 2 * peer) % 3) for peer in range(ranks)])
        elif op == "allgatherv":
            mpi.collective(op, size * (1 + mpi.rank % 3))
        else:
            mpi.collective(op, size * (op != "barrier"), **({"root": ROOT} if op in ROOTED else {}))

    return lab.record(ranks, program)


def outcome_of(lab, replay):
    """As `run` gives it."""
    messages = Counter(lab.rows(replay, "SELECT sender, receiver, bytes FROM flows WHERE {run}"))
    return messages, [
        end for (end,) in lab.rows(replay, "SELECT end_ns FROM collectives WHERE {run} ORDER BY rank")
    ]
