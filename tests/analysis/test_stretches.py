"""A location's time, cut at each Enter and Leave."""

import pytest

STRETCHES = """SELECT phase, activity, start_ns, end_ns FROM stretches
               WHERE {{run}} AND rank = {rank} ORDER BY start_ns"""


def steps(mpi):
    with mpi.region("main"):
        for _ in range(4):
            with mpi.region("step"):
                mpi.compute(1_000)
            mpi.compute(100 * (mpi.rank + 1))


def test_each_stretch_is_charged_to_the_innermost_path_or_to_what_it_leads_up_to(lab):
    def program(mpi):
        mpi.compute(10)
        with mpi.region("outer"):
            mpi.compute(20)
            with mpi.region("inner"):
                mpi.compute(30)
            mpi.blocked("MPI_Wait", 100)
        mpi.compute(5)

    assert lab.rows(lab.record(2, program), STRETCHES.format(rank=1)) == [
        ("before outer", "compute", 0, 10),
        ("outer", "compute", 10, 30),
        ("inner", "compute", 30, 60),
        ("outer", "communication", 60, 100),
        ("before MPI_Finalize", "compute", 100, 105),
    ]


@pytest.mark.parametrize("rank", [0, 1])
def test_a_replay_of_some_steps_has_their_stretches_and_none_after_a_rank_stops(lab, rank):
    run = lab.replay(lab.record(2, steps), step_phase="step", steps="1:3")

    step_ns = 1_000 + 100 * (rank + 1)
    assert lab.rows(run, STRETCHES.format(rank=rank)) == [
        ("step", "compute", 0, 1_000),
        ("main", "compute", 1_000, step_ns),
        ("step", "compute", step_ns, step_ns + 1_000),
        ("main", "compute", step_ns + 1_000, 2 * step_ns),
    ]
