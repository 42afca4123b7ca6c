"""Runs of failed polls become one span, and the work between them stays outside it."""

import os

import pytest

from support.otf2_print import Event, read_trace
from tracewind.capture import record

MS = 1_000_000


@pytest.fixture(scope="module", params=["wall", "cpu"])
def trace(request, program, tmp_path_factory):
    return read_trace(
        record([program("polling")], tmp_path_factory.mktemp("polling"), ranks=1, clock=request.param).anchor
    )


def computation_ns(before: Event, after: Event) -> int:
    if "tracewind::cpu_ns" not in after.attributes:
        return after.time - before.time
    on_core_ns = after.attributes["tracewind::cpu_ns"] - before.attributes["tracewind::cpu_ns"]
    return on_core_ns + after.attributes.get("tracewind::asleep_ns", 0)


def around_polls(trace, phase: str, rank: int = 0) -> list[Event]:
    """The end of the Irecv, both ends of the polls, and the start of the send."""
    return trace.select("ENTER", "LEAVE", location=rank, within=phase)[2:6]


@pytest.mark.parametrize(("phase", "polls"), [("tight", 1_000_000), ("working", 20), ("interrupted", 1)])
def test_failed_polls_are_one_span_and_a_successful_one_is_its_own(trace, phase, polls):
    leaves = trace.select("LEAVE", within=phase)[:-1]
    assert [(leave.path[-1], leave.attributes.get("tracewind::polls")) for leave in leaves] == [
        ("MPI_Irecv", None),
        ("MPI_Test", polls),
        ("MPI_Ssend", None),
        ("MPI_Test", None),
    ]
    assert len(trace.receives(phase)) == 1


@pytest.mark.parametrize("phase", ["working", "sleeping"])
def test_work_between_polls_comes_before_the_span(trace, phase):
    posted, first_poll, _, _ = around_polls(trace, phase)
    assert computation_ns(posted, first_poll) > 36 * MS


def test_work_after_the_last_poll_stays_after_the_span(trace):
    _, _, last_poll, send = around_polls(trace, "interrupted")
    assert computation_ns(last_poll, send) >= 1.9 * MS


@pytest.mark.parametrize("clock", ["wall", "cpu"])
def test_a_spinning_rank_that_loses_its_core_has_not_computed(capture, program, mpirun, clock):
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    spinning = ["--bind-to", "none", "--mca", "mpi_yield_when_idle", "0"]
    trace, _ = capture([*one_core, *mpirun, *spinning, "-n", "3", program("polling")], clock=clock)

    # Two thirds of the time are spent off the core, and a third or so of those begin between polls.
    loops = [around_polls(trace, "tight", rank) for rank in range(3)]
    computed_ns = sum(computation_ns(posted, first_poll) for posted, first_poll, _, _ in loops)
    assert computed_ns < 0.05 * sum(last_poll.time - posted.time for posted, _, last_poll, _ in loops)
