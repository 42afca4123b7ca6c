"""OpenMP tasks that call MPI, against closed forms."""

import pytest

from support.task_replays import elapsed_ns, record, replay
from tracewind import api

pytestmark = pytest.mark.usefixtures("kept_engine")


def late_message(omp):
    with omp.single(2):
        if omp.rank == 0:
            with omp.task("send"):
                omp.compute(5000)
                omp.send(1, 984)
        else:
            with omp.task("receive", out=["halo"]):
                omp.recv(0, 984)
            with omp.task("interior"):
                omp.compute(4000)
            with omp.task("border", in_=["halo"]):
                omp.compute(300)


def test_a_task_blocked_in_mpi_holds_its_core_or_yields_it(lab):
    run, ring = record(lab, late_message, ranks=2), lab.platform()
    arrival_ns = 5000 + 1000 + 1000  # the latency, and 984 bytes with their envelope
    holding, yielding = (replay(lab, run, ring, workers=1, blocked_tasks=how) for how in ("hold", "yield"))

    assert elapsed_ns(lab, run, ring) == arrival_ns + 300
    assert lab.times(holding, 1) == {"compute": 4300, "wait": 5000, "transfer": 2000}
    assert lab.times(yielding, 1).items() >= {"compute": 4300, "idle": 1000, "transfer": 2000}.items()
    assert lab.rows(yielding, "SELECT send_ns, recv_ns FROM messages WHERE {run}") == [(5000, arrival_ns)]


def test_tasks_that_hold_all_cores_in_mpi_deadlock_and_the_remedy_works(lab):
    def program(omp):
        with omp.single(2):
            with omp.task("receive"):
                omp.recv(1 - omp.rank, 8)
            with omp.task("send"):
                omp.compute(100)
                omp.send(1 - omp.rank, 8)

    run = record(lab, program, ranks=2)

    with pytest.raises(api.DeadlockError, match=r"(?s)rank 1 in MPI_Recv.*blocked_tasks=yield"):
        lab.replay(run, workers=1)
    assert elapsed_ns(lab, run, workers=1, blocked_tasks="yield") == elapsed_ns(lab, run) == 100


def test_tasks_that_block_in_mpi_keep_the_order_under_which_the_program_ended(lab):
    def program(omp):
        for thread in omp.parallel(2):
            if thread == 1:
                with omp.task("send"):
                    for tag in range(2):
                        omp.send(1 - omp.rank, 8, tag)
            omp.compute(100)
            for tag in range(2 if thread == 0 else 0):
                with omp.task("receive"):
                    omp.recv(1 - omp.rank, 8, tag)

    assert elapsed_ns(lab, record(lab, program, ranks=2)) == 100


def test_a_task_that_polls_offers_its_core_meanwhile(lab):
    def program(omp):
        with omp.single(2):
            with omp.task("poll"):
                arrival = omp.irecv(1 - omp.rank, 8)
                with omp.call("MPI_Test"):
                    arrival()
            with omp.task("send"):
                omp.compute(100)
                omp.send(1 - omp.rank, 8)

    run = record(lab, program, ranks=2)

    assert elapsed_ns(lab, run, workers=1) == 100
    with pytest.raises(api.DeadlockError):
        lab.replay(run, workers=1, blocked_tasks="hold")


def test_one_worker_runs_a_task_before_its_maker_blocks_in_mpi(lab):
    def program(omp):
        with omp.single(1):
            with omp.task("send"):
                omp.compute(100)
                omp.send(1 - omp.rank, 8)
            omp.recv(1 - omp.rank, 8)

    assert elapsed_ns(lab, record(lab, program, ranks=2)) == 100
