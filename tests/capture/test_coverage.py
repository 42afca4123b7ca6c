"""Which calls leave which records, and programs that the recorder must not disturb."""

import subprocess
from collections import Counter
from pathlib import Path

import pytest

from support.otf2_print import Trace, read_trace
from tracewind.capture import record

SCOREP_TRACES = Path(__file__).parents[3] / "shared" / "scorep-traces"
LOCAL_CALLS = (
    "MPI_Comm_rank",
    "MPI_Comm_size",
    "MPI_Comm_group",
    "MPI_Comm_set_name",
    "MPI_Group_",
    "MPI_Type_",
)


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
    [
        ("pingpong", 2),
        ("halo", 8),
        ("sendrecv_ring", 4),
        ("collectives", 4),
        ("communicators", 6),
        ("intercomm", 5),
        ("request_order", 2),
        ("datatypes", 2),
        ("late_broadcast", 4),
        ("wait_allreduce", 4),
    ],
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


@pytest.mark.parametrize("behaviour", ["fork", "atexit"])
def test_a_forked_child_or_a_late_finalize_leaves_the_trace_whole(traced, behaviour):
    calls = traced("behaviours", 2, behaviour).select("ENTER", location=1)
    assert [call.path for call in calls] == [("MPI_Init_thread",), ("MPI_Barrier",), ("MPI_Finalize",)]


def test_threads_that_end_give_back_their_files(capture, program):
    trace, _ = capture([program("behaviours"), "threads"], ranks=1, clock="cpu")
    assert [call.location for call in trace.calls("MPI_Barrier")] == [thread << 32 for thread in range(101)]


def test_a_full_buffer_is_flushed_inside_a_call_and_loses_nothing(program, tmp_path):
    barriers = 100_000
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
