"""Unmodified programs in other languages, and one that uses much of MPI."""

import re
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).with_name("programs")
ADDS_UP = """SELECT DISTINCT sum(compute_ns + wait_ns + transfer_ns + congestion_ns + overhead_ns + idle_ns)
             FROM breakdown WHERE {run} GROUP BY location"""


@pytest.fixture
def capture_and_replay(lab):
    def replayed(*command):
        lab.cli("capture", "--name", "app", "-n", 4, "--", *command)
        run = lab.replay(lab.store.open("app"), "dragonfly")
        assert lab.value(run, ADDS_UP) == run.manifest.elapsed_ns
        return run

    return replayed


def test_hpcc(lab, capture_and_replay):
    settings = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
    (lab.directory / "hpccinf.txt").write_text(re.sub(r"(?m)^\d+(\s+Ns)", r"200\1", settings))

    run = capture_and_replay("hpcc")

    assert "Success=1" in (lab.directory / "hpccoutf.txt").read_text()
    assert lab.value(run, "SELECT count(*) - count(recv_ns) FROM messages WHERE {run}") == 0
    assert ("alltoall",) in lab.rows(run, "SELECT DISTINCT op FROM collectives WHERE {run}")


def test_fortran_coarrays(lab, capture_and_replay):
    build = ["mpif90", "-fcoarray=lib", PROGRAMS / "tally.f90", "-o", "tally", "-lcaf_openmpi"]
    subprocess.run(build, cwd=lab.directory, check=True)

    run = capture_and_replay("./tally")

    halos = "SELECT origin, target, count(*) FROM rma WHERE {run} AND bytes = 8000 GROUP BY ALL ORDER BY ALL"
    assert lab.rows(run, halos) == [(image, (image + 1) % 4, 5) for image in range(4)]


def test_mpi4py(lab, capture_and_replay):
    run = capture_and_replay("/usr/bin/python3", PROGRAMS / "ring.py")

    ring = """SELECT tag, count(recv_ns) FROM messages
              WHERE {run} AND tag IN (1, 2) AND receiver = (sender + 1) % 4 GROUP BY tag ORDER BY tag"""
    assert lab.rows(run, ring) == [(1, 4), (2, 4)]
    assert lab.value(run, "SELECT sum(bytes) FROM flows WHERE {run} AND bytes > 1000") == 400_000
