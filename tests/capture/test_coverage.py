"""What the recorder does not describe must still show, and must not disturb the program."""

import subprocess
from collections import Counter
from pathlib import Path

import pytest

from support.otf2_print import Trace, read_trace
from tracewind.capture import record

SCOREP_TRACES = Path(__file__).parents[3] / "shared" / "scorep-traces"
LOCAL_CALLS = ("MPI_Comm_rank", "MPI_Comm_size", "MPI_Comm_group", "MPI_Comm_set_name", "MPI_Group_")


@pytest.mark.parametrize(
    ("name", "ranks", "arguments", "calls"),
    [
        (
            "send_modes",
            2,
            [],
            {"MPI_Send_init": 1, "MPI_Start": 3, "MPI_Startall": 2, "MPI_Buffer_detach": 1},
        ),
        ("wildcard_polling", 4, [], {"MPI_Probe": 3}),
        ("wildcard_polling", 4, ["matched"], {"MPI_Mprobe": 3, "MPI_Mrecv": 3, "MPI_Imrecv": 3}),
        ("nonblocking_collectives", 4, [], {"MPI_Ibarrier": 2, "MPI_Iallreduce": 2, "MPI_Ialltoallw": 1}),
        ("neighbor_collectives", 4, [], {"MPI_Neighbor_allgather": 1, "MPI_Ineighbor_alltoall": 1}),
        ("mpi_io", 2, [], {"MPI_File_open": 1, "MPI_File_write_at_all": 1, "MPI_File_iread_at": 1}),
        ("rma", 4, [], {"MPI_Rput": 1, "MPI_Compare_and_swap": 1, "MPI_Win_post": 1}),
    ],
)
def test_other_calls_leave_their_regions(traced, monkeypatch, name, ranks, arguments, calls):
    monkeypatch.setenv("OMPI_MCA_osc", "sm,pt2pt")  # Open MPI 4.1's default crashes on rma.c, recorded or not
    trace = traced(name, ranks, *arguments)
    assert {call: len(trace.calls(call, location=0)) for call in calls} == calls


def test_local_calls_leave_nothing(traced):
    called = {event.path[-1] for event in traced("datatypes", 2).select("ENTER")}
    assert called == {
        "MPI_Init",
        "MPI_Send",
        "MPI_Recv",
        "MPI_Irecv",
        "MPI_Wait",
        "MPI_Bcast",
        "MPI_Finalize",
    }


@pytest.mark.skipif(
    not SCOREP_TRACES.is_dir(), reason="Score-P's sample traces are not beside the repository"
)
@pytest.mark.parametrize(
    ("name", "ranks"),
    [("pingpong", 2), ("halo", 8), ("sendrecv_ring", 4), ("collectives", 4), ("communicators", 6)],
)
def test_each_call_holds_the_same_records_as_in_score_p(traced, name, ranks):
    def records(trace: Trace) -> Counter:
        inside_calls = (event for event in trace.events if event.path and event.path[-1].startswith("MPI_"))
        return Counter(
            (event.location, event.path[-1], event.kind)
            for event in inside_calls
            if event.kind != "PARAMETER_UINT64" and not event.path[-1].startswith(LOCAL_CALLS)
        )

    assert records(traced(name, ranks)) == records(read_trace(SCOREP_TRACES / name / "traces.otf2"))


def test_traffic_on_an_intercommunicator_is_declared_missing(capture, program):
    trace, shown = capture([program("intercomm")], ranks=5)

    assert len(trace.calls("MPI_Send")) == 2
    assert trace.properties["OTF2::MPI_COMMUNICATION_COMPLETE"] == "false"
    assert "Warning: calls on intercommunicators" in shown
    (merged,) = {
        end.reference("Communicator") for end in trace.select("MPI_COLLECTIVE_END", within="MPI_Allreduce")
    }
    assert trace.members(merged) == (0, 1, 4, 3, 2)


def test_fortran_calls_in_a_c_program_are_declared_missing(capture, program):
    trace, shown = capture([program("fortran_bindings", "-lmpi_mpifh"), "mixed"], ranks=2)
    assert trace.properties["OTF2::MPI_COMMUNICATION_COMPLETE"] == "false"
    assert "Warning: MPI calls made through the Fortran bindings" in shown


@pytest.mark.parametrize("behaviour", ["fork", "atexit"])
def test_a_forked_child_or_a_late_finalize_leaves_the_trace_whole(traced, behaviour):
    calls = traced("behaviours", 2, behaviour).select("ENTER", location=1)
    assert [call.path for call in calls] == [("MPI_Init_thread",), ("MPI_Barrier",), ("MPI_Finalize",)]


def test_threads_that_end_give_back_their_files(capture, program):
    trace, _ = capture([program("behaviours"), "threads"], ranks=1, clock="cpu")
    assert [call.location for call in trace.calls("MPI_Barrier")] == [thread << 32 for thread in range(101)]


def test_a_full_buffer_is_flushed_inside_a_call_and_loses_nothing(program, tmp_path):
    barriers = 400_000
    anchor = record(
        [program("behaviours"), "barriers", str(barriers)], tmp_path, ranks=1, clock="wall"
    ).anchor

    kinds = Counter()
    with subprocess.Popen(["otf2-print", "-Werror", anchor], stdout=subprocess.PIPE, text=True) as printer:
        for line in printer.stdout:
            kind = line.partition(" ")[0]
            kinds[kind] += 1
            assert kind != "BUFFER_FLUSH" or kinds["ENTER"] == kinds["LEAVE"] + 1

    assert printer.returncode == 0
    assert kinds["BUFFER_FLUSH"] >= 1
    assert kinds["ENTER"] == kinds["MPI_COLLECTIVE_END"] == kinds["LEAVE"] == barriers + 3
