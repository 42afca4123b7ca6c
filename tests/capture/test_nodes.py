"""Real launches across two nodes, which are made of namespaces."""

import re
import subprocess

import pytest

from support.nodes import CLOCK_SHIFTS_S, INTERFACE, NoNamespacesError, two_nodes
from support.otf2_print import read_trace, total

IN_A_SCRIPT = ["sh", "-c", '"$@"', "sh"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    try:
        with two_nodes(tmp_path_factory.mktemp("cluster")) as nodes:
            yield nodes
    except NoNamespacesError as reason:
        pytest.skip(f"cannot make nodes from namespaces: {reason}")


def open_mpi(cluster, hosts):
    settings = {"plm_rsh_agent": cluster.remote_shell, "pml": "ob1", "btl": "self,vader,tcp"}
    settings["mpi_yield_when_idle"] = 1
    options = [word for name, value in settings.items() for word in ("--mca", name, value)]
    return ["mpirun", "--allow-run-as-root", "--bind-to", "none", *options, "--host", hosts, "-n", 4]


def mpich(cluster, hosts):
    shell = ["-launcher", "ssh", "-launcher-exec", cluster.remote_shell]
    network = ["-genv", "UCX_TLS", "self,tcp", "-genv", "UCX_NET_DEVICES", INTERFACE]
    return ["mpiexec.mpich", *shell, *network, "-hosts", hosts, "-n", 4]


@pytest.mark.parametrize(
    ("script", "launcher", "compiler", "first", "second"),
    [
        ([], open_mpi, "mpicc", "alpha", "beta"),
        (IN_A_SCRIPT, open_mpi, "mpicc", "alpha", "beta"),
        ([], mpich, "mpicc.mpich", "beta", "alpha"),
    ],
    ids=["Open MPI", "Open MPI in a script", "MPICH"],
)
def test_every_rank_is_recorded_on_the_clock_of_rank_0(
    lab, cluster, program, script, launcher, compiler, first, second
):
    anchor = lab.directory / "trace" / "traces.otf2"
    ring = [program("ring_across_nodes", compiler=compiler), lab.directory / "meeting"]
    job = [*script, *launcher(cluster, f"{first}:2,{second}:2"), *ring]

    capture = cluster.on("alpha", *lab.command("capture", "-o", anchor.parent, "--", *job))
    done = subprocess.run(capture, capture_output=True, text=True, timeout=200)

    assert done.returncode == 0, done.stderr
    trace = read_trace(anchor)
    nodes = [group.name("Parent") for group in trace.definitions["LOCATION_GROUP"].values()]
    assert nodes == [f"node::{node}" for node in (first, first, second, second)]
    assert total(trace.sends()) == (4 * 10, 4 * 10 * 256 * 1024)
    trace.assert_all_received()

    # The clocks differ by exactly their shifts. The measurement must be as good as it claims to be.
    claim = re.search(r"Aligned the clocks of 2 nodes.* within ([\d.,]+) us", done.stdout + done.stderr)
    error_ns = 1_000 * float(claim[1].replace(",", "")) + 100
    true_ns = (CLOCK_SHIFTS_S[first] - CLOCK_SHIFTS_S[second]) * 10**9
    printed = subprocess.check_output(["otf2-print", "-C", anchor], text=True)
    offsets = re.findall(r"CLOCK_OFFSET +(\d+) .*Offset: ([-+]?\d+)", printed)
    assert [rank for rank, _ in offsets] == ["2", "2", "3", "3"]
    assert all(abs(int(offset_ns) - true_ns) <= error_ns for _, offset_ns in offsets)

    run = lab.convert(anchor)
    assert run.manifest.complete
    assert run.manifest.duration_ns < 200 * 10**9
