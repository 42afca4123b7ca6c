"""Calls that only our recorder describes. Each program's opening comment is its ground truth."""

import shutil
import subprocess
from pathlib import Path

import pytest

from support.otf2_print import read_trace
from tracewind.capture import include_dir, record

PROGRAMS = Path(__file__).with_name("programs")
MPICH = "mpicc.mpich"


@pytest.fixture
def recorded(lab):
    """Gives a program's run, once otf2-print has found no fault in its archive."""

    def run(name, ranks, *arguments, compiler="mpicc", **options):
        if not shutil.which(compiler):
            pytest.skip(f"{compiler} is not installed")
        program = lab.directory / name
        subprocess.run(
            [compiler, "-pthread", f"-I{include_dir()}", PROGRAMS / f"{name}.c", "-o", program], check=True
        )
        anchor = record([str(program), *arguments], lab.directory / "trace", ranks=ranks, **options).anchor
        read_trace(anchor).assert_all_completed()
        return lab.convert(anchor)

    return run


def stored(run, table):
    return run.table(table).to_pylist()


def calls_by_span(run):
    """Each span's name, and how many of that name its location had made before."""
    names = {path["path"]: path["name"] for path in stored(run, "paths")}
    calls, made = {None: None}, []
    for span in sorted(stored(run, "spans"), key=lambda span: span["span"]):
        call = span["location"], names[span["path"]]
        calls[span["span"]] = call[1], made.count(call)
        made.append(call)
    return calls


def codes(run):
    return {problem.code for problem in run.problems()}


def test_a_probe_is_tied_to_the_message_that_it_found(lab, recorded):
    run = recorded("probes", 3)

    calls = calls_by_span(run)
    last_iprobe = max(call for call in calls.values() if call and call[0] == "MPI_Iprobe")
    probes = {message["bytes"]: calls[message["probe_span"]] for message in stored(run, "messages")}
    assert probes == {10: None, 20: ("MPI_Probe", 1), 30: None, 40: last_iprobe, 50: None}
    assert "untied_probe" not in codes(run)
    assert lab.value(lab.replay(run), "SELECT count(recv_ns) FROM messages WHERE {run}") == 5


def test_a_probe_whose_message_a_window_cuts_is_not_tied_to_a_later_one(recorded):
    run = recorded("probes", 3, "cut")

    is_probed = {message["bytes"]: message["probe_span"] is not None for message in stored(run, "messages")}
    assert is_probed == {30: False, 40: True, 50: False, 60: False}


@pytest.mark.parametrize(
    ("compiler", "options"), [("mpicc", {"clock": "wall"}), (MPICH, {"clock": "cpu", "window": (0, None)})]
)
def test_each_start_of_a_persistent_collective_is_a_collective(lab, recorded, compiler, options):
    run = recorded("persistent_collectives", 3, compiler=compiler, **options)

    assert run.manifest.complete
    parts = """SELECT op, root, count(*), sum(bytes) FROM collectives WHERE {run} AND op != 'setup'
               GROUP BY instance, op, root ORDER BY ALL"""
    assert lab.rows(run, parts) == [
        ("allreduce", None, 3, 3 * 40),
        *2 * [("alltoallv", None, 3, 1_809)],
        *2 * [("alltoallv", None, 3, 18_090)],
        ("bcast", 1, 3, 3 * 300),
        *2 * [("neighbor_alltoall", None, 3, 6 * 5_000)],
    ]
    flows = """SELECT sender, receiver, list(bytes ORDER BY bytes) FROM flows JOIN paths USING (run, path)
               WHERE {run} AND name NOT IN ('MPI_Ibcast', 'MPI_Iallreduce') AND bytes > 0
               GROUP BY ALL ORDER BY ALL"""
    assert lab.rows(lab.replay(run), flows) == [
        (i, j, sorted(2 * [size, 10 * size, 5_000, *([7] if j == (i + 1) % 3 else [])]))
        for i in range(3)
        for j in range(3)
        if i != j and (size := 100 * (i + 1) + j)
    ]


@pytest.mark.parametrize("options", [{}, {"window": (0, None)}])
def test_isendrecv_and_partitioned_transfers_are_messages(lab, recorded, options):
    run = recorded("mpi4_transfers", 2, compiler=MPICH, **options)

    calls = calls_by_span(run)
    messages = [
        (each["tag"], each["bytes"], *(calls[each[f"{end}_span"]][0] for end in ("send", "recv_done")))
        for each in stored(run, "messages")
    ]
    assert sorted(messages) == [
        (1, 10, "MPI_Isendrecv", "MPI_Wait"),
        (1, 20, "MPI_Isendrecv", "MPI_Wait"),
        (2, 30, "MPI_Isendrecv_replace", "MPI_Test"),
        *2 * [(3, 5, "MPI_Send", "MPI_Recv")],
        *2 * [(3, 400, "MPI_Pready_list", "MPI_Waitall")],
        *2 * [(3, 2_000, "MPI_Pready_range", "MPI_Wait")],
    ]
    assert run.manifest.complete
    assert "whole_partitions" in codes(run)
    assert lab.value(lab.replay(run), "SELECT sum(bytes) FROM flows WHERE {run}") == 60 + 2 * 2_405


def test_a_window_keeps_the_starts_that_every_rank_saw(lab, recorded):
    run = recorded("mpi4_window", 2, compiler=MPICH)

    assert run.manifest.complete
    replayed = lab.replay(run)
    assert lab.rows(replayed, "SELECT bytes, count(recv_ns) FROM messages WHERE {run} GROUP BY ALL") == [
        (400, 3)
    ]
    parts = "SELECT op, bytes, count(*) FROM collectives WHERE {run} GROUP BY ALL ORDER BY ALL"
    assert lab.rows(replayed, parts) == [("bcast", 10, 2 * 3), ("bcast", 20, 2 * 3)]
