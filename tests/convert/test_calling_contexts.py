"""Archives as Score-P writes them when it unwinds the stack and takes samples."""

import pytest
from otf2.enums import InterruptGeneratorMode, Paradigm


@pytest.fixture
def unwound(lab):
    """Rank 0 sends from `solve` at 1,000 ns, and rank 1 waits for that in `exchange`. Each is sampled twice."""
    contexts = {}

    def context(mpi, *names):
        if names and names not in contexts:
            region = mpi.archive.region(names[-1], Paradigm.MPI if "MPI" in names[-1] else Paradigm.SAMPLING)
            contexts[names] = mpi.archive.definitions.calling_context(region, None, context(mpi, *names[:-1]))
        return contexts.get(names)

    def program(mpi):
        timer = mpi.archive.definitions.interrupt_generator("timer", InterruptGeneratorMode.TIME, period=100)
        for time_ns in (100, 200):
            mpi.events.calling_context_sample(time_ns, context(mpi, "main", "kernel"), 2, timer)
        if mpi.rank == 0:
            call = context(mpi, "main", "solve", "MPI_Send")
            mpi.events.calling_context_enter(1_000, call, 3)
            mpi.events.mpi_send(1_000, 1, mpi.archive.comm(None), 7, 64)
        else:
            call = context(mpi, "main", "exchange", "MPI_Recv")
            mpi.events.calling_context_enter(300, call, 3)
            mpi.events.mpi_recv(1_100, 0, mpi.archive.comm(None), 7, 64)
        mpi.events.calling_context_leave(1_100, call)
        mpi.now_ns = 1_100

    return lab.record(2, program)


def test_a_calling_context_is_a_call_in_the_phase_of_its_caller(lab, unwound):
    calls = """SELECT rank, name, phase, start_ns, end_ns FROM spans
               WHERE {run} AND name NOT IN ('MPI_Init', 'MPI_Finalize') ORDER BY rank"""
    assert lab.rows(unwound, calls) == [
        (0, "MPI_Send", "solve", 1_000, 1_100),
        (1, "MPI_Recv", "exchange", 300, 1_100),
    ]
    messages = "SELECT sender, receiver, tag, bytes FROM messages WHERE {run}"
    assert lab.rows(unwound, messages) == lab.rows(lab.replay(unwound), messages) == [(0, 1, 7, 64)]
    assert [lab.times(unwound, rank)["compute"] for rank in (0, 1)] == [1_000, 300]


def test_samples_are_counted_and_not_used(unwound):
    [problem] = [each for each in unwound.problems() if "CallingContextSample" in each.message]
    assert (problem.severity, problem.count) == ("info", 4)
    assert unwound.manifest.complete
