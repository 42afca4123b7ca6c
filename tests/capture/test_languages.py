"""Unmodified programs in other languages, and under MPICH."""

import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from support.otf2_print import Trace, read_trace, total
from tracewind.capture import record

PYTHON_RING = Path(__file__).with_name("programs") / "python_ring.py"
SYSTEM_PYTHON = "/usr/bin/python3"
HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")


def needs(tool: str):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"{tool} is not installed")


def callers(trace: Trace, call: str) -> set[str]:
    return {trace.caller(enter).name("Name") for enter in trace.calls(call)}


@pytest.mark.parametrize(
    "compiler", [pytest.param(name, marks=needs(name)) for name in ("mpifort", "mpifort.mpich")]
)
@pytest.mark.parametrize("bindings", ["-DUSE_MPI", "-DF08", "-DMPIF_H"])
def test_fortran_is_recorded_once_with_its_own_callers(capture, program, compiler, bindings):
    trace, _ = capture([program("fortran_ring", bindings, "-w", "-O0", compiler=compiler)], ranks=2)

    assert total(trace.sends()) == (6, 4_800)
    trace.assert_all_received()
    trace.assert_all_completed()
    sums = trace.select("MPI_COLLECTIVE_END", within="MPI_Allreduce")
    assert [(end.number("Sent"), end.attributes["tracewind::bytes"]) for end in sums] == [(8, 8)] * 6
    assert callers(trace, "MPI_Isend") == callers(trace, "MPI_Waitall") == {"ring::exchange"}
    assert callers(trace, "MPI_Allreduce") == {"ring::total"}


@needs("caf")
def test_coarrays_are_one_sided_calls(capture, program):
    trace, _ = capture([program("coarrays", compiler="caf")], ranks=3)

    for kind, size in (("RMA_PUT", 800), ("RMA_GET", 400)):
        moved = sorted((it.location, it.reference("Remote"), it.number("Bytes")) for it in trace.select(kind))
        assert moved == [(rank, (rank + 1) % 3, size) for rank in range(3)]
    assert trace.properties["OTF2::MPI_COMMUNICATION_COMPLETE"] == "true"
    assert callers(trace, "MPI_Put") == {"images::push"}
    assert callers(trace, "MPI_Allreduce") == {"MAIN__"}


@needs(SYSTEM_PYTHON)
def test_mpi4py_calls_carry_their_python_function_and_line(capture):
    if subprocess.run([SYSTEM_PYTHON, "-c", "import mpi4py"], capture_output=True).returncode != 0:
        pytest.skip("mpi4py is not installed")

    trace, _ = capture([SYSTEM_PYTHON, str(PYTHON_RING)], ranks=2)

    assert len(trace.sends()) == 2
    assert trace.sends()[0].number("Length") == 800
    trace.assert_all_received()
    assert callers(trace, "MPI_Mrecv") == {"receive"}
    caller = trace.caller(trace.calls("MPI_Send")[0])
    assert (caller.name("Name"), caller.name("File")) == ("send", str(PYTHON_RING))
    assert "world.Send(" in PYTHON_RING.read_text().splitlines()[caller.number("Begin") - 1]


@pytest.mark.skipif(not HPCC_INPUT.exists(), reason="hpcc is not installed")
def test_hpcc_succeeds_and_every_message_arrives(tmp_path):
    settings = re.sub(r"(?m)^\d+( +Ns)", r"100\1", HPCC_INPUT.read_text())
    (tmp_path / "hpccinf.txt").write_text(re.sub(r"(?m)^\d+( +Ps)", r"1\1", settings))

    anchor = record(["hpcc"], tmp_path / "trace", ranks=2, cwd=tmp_path).anchor

    assert "Success=1" in (tmp_path / "hpccoutf.txt").read_text()
    trace = read_trace(anchor)
    assert trace.properties["OTF2::MPI_COMMUNICATION_COMPLETE"] == "true"
    assert len(trace.sends()) > 1000
    trace.assert_all_received()


@needs("mpicc.mpich")
@pytest.mark.parametrize(
    ("name", "ranks"),
    [("send_modes", 2), ("nonblocking_collectives", 4), ("rma", 4), ("uneven_calls", 3), ("mpi_io", 2)],
)
def test_mpich_is_found_by_itself_and_gives_the_same_records(traced, capture, program, tmp_path, name, ranks):
    def records(trace: Trace) -> Counter:
        return Counter(
            (event.location, event.path, event.kind, re.sub(r"<\d+>", "", event.fields))
            for event in trace.events
            if event.kind not in ("ENTER", "LEAVE")
        )

    trace, _ = capture([program(name, compiler="mpicc.mpich")], ranks=ranks, cwd=tmp_path)

    assert records(trace) == records(traced(name, ranks))


@needs("mpicc.mpich")
def test_large_counts_are_recorded_and_an_isendrecv_from_any_source_declared_missing(capture, program):
    launcher = ["mpiexec.mpich", "-hosts", "127.0.0.1", "-genv", "UCX_NET_DEVICES", "lo", "-n", "2"]
    trace, _ = capture([*launcher, program("mpi4_calls", compiler="mpicc.mpich")])

    assert total(trace.sends("MPI_Ssend")) == total(trace.receives("MPI_Recv")) == (1, 40)
    assert [
        end.number("Received") for end in trace.select("MPI_COLLECTIVE_END", within="MPI_Allgatherv")
    ] == [12, 12]
    assert trace.properties["TRACEWIND::UNRECORDED"] == "MPI_Isendrecv"
