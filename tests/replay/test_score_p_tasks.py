"""Score-P's OpenMP traces replayed, against what their programs planted."""

import pytest

from support.files import shared
from support.task_replays import elapsed_ns, replay

pytestmark = pytest.mark.usefixtures("kept_engine")


any_score_p = pytest.mark.parametrize("instrumentation", ["", "_ompt"])


@any_score_p
def test_score_ps_loop_gives_its_planted_waits(lab, instrumentation):
    run = replay(lab, lab.convert(shared(f"scorep-traces/omp_for{instrumentation}")))

    sql = """SELECT sum(wait_ns) / 1e6 FROM waits JOIN locations USING (run, location)
             WHERE {run} AND pattern = 'wait_at_omp_barrier' AND thread < 2 GROUP BY thread, location ORDER BY thread"""
    assert [wait_ms for (wait_ms,) in lab.rows(run, sql)] == pytest.approx([40, 40, 20, 20], abs=2)


def test_score_ps_tasks_take_their_planted_work_on_one_worker(lab):
    run = lab.convert(shared("scorep-traces/omp_tasks"))

    assert elapsed_ns(lab, run, workers=1) / 1e6 == pytest.approx(45 + 25 + 24, rel=0.05)


@any_score_p
@pytest.mark.parametrize("workers", [1, 2])
def test_score_ps_tasks_call_mpi_on_any_number_of_workers(lab, instrumentation, workers):
    recording = lab.convert(shared(f"scorep-traces/omp_task_mpi{instrumentation}"))

    run = replay(lab, recording, lab.platform(), workers=workers)

    assert lab.rows(run, "SELECT count(*), sum(bytes) FROM flows WHERE {run} AND message IS NOT NULL") == [
        (12, 48_000)
    ]


def test_a_devices_streams_keep_their_spans_beside_replayed_threads(lab):
    recording = lab.convert(shared("public-traces/jacobi-xeonphi-tasks"))
    sql = """SELECT count(*), sum(end_ns - start_ns) FROM spans JOIN locations USING (run, location)
             WHERE {run} AND thread IS NULL"""

    [(spans, _)] = on_devices = lab.rows(recording, sql)

    assert spans > 0
    assert lab.rows(lab.replay(recording, "ideal", workers=1), sql) == on_devices
