"""Communication behind computation, and phases that run at once. Links carry a byte in a nanosecond."""

from itertools import permutations

import numpy as np
import pytest

from support.files import shared
from support.programs import random_program
from tracewind import api

US = 1_000
FLOW_NS = 50_000 + 16 + 1_000  # the bytes, SMPI's envelope and one link's latency
OVERLAP = """SELECT sum(communication_ns), sum(potential_ns), sum(achieved_ns), sum(exposed_ns)
             FROM overlap WHERE {run} AND rank = 1"""


def receive_during(work_ns):
    def program(mpi):
        request = mpi.isend(1, 50_000) if mpi.rank == 0 else mpi.irecv(0)
        with mpi.region("interior"):
            mpi.compute(work_ns)
        mpi.wait(request)
        with mpi.region("edges"):
            mpi.compute(7 * US)

    return program


@pytest.mark.parametrize("work_ns", [20 * US, 300 * US])
def test_work_hides_a_transfer_for_as_long_as_both_last(lab, work_ns):
    run = lab.replay(lab.record(2, receive_during(work_ns)))

    hidden_ns = min(work_ns, FLOW_NS)
    assert lab.rows(run, OVERLAP) == [(FLOW_NS, work_ns, hidden_ns, FLOW_NS - hidden_ns)]


def test_without_progress_the_potential_stays_and_nothing_is_achieved(lab):
    run = lab.replay(lab.record(2, receive_during(300 * US)), progress="in_mpi", eager_limit="1KiB")

    assert lab.rows(run, OVERLAP) == [(FLOW_NS, 300 * US, 0, FLOW_NS)]


def test_a_recording_knows_only_the_potential(lab):
    run = lab.record(2, receive_during(300 * US))

    assert lab.rows(run, OVERLAP) == [(None, 300 * US, None, None)]
    assert lab.rows(run, "SELECT DISTINCT phase FROM overlap WHERE {run} AND potential_ns > 0") == [
        ("interior",)
    ]


def test_phases_overlap_once_however_many_ranks_are_in_them(lab):
    def program(mpi):
        for phase, work_us in {"push": (10, 30, 40)[mpi.rank], "solve": 15, "smooth": 2}.items():
            with mpi.region(phase):
                mpi.compute(work_us * US)

    run = lab.record(3, program)

    # push: 0 to 40. solve: 10 to 25 and 30 to 55. smooth: 25 to 27, 45 to 47 and 55 to 57.
    pairs = "SELECT phase, other_phase, together_ns FROM phase_overlap WHERE {run} AND phase < other_phase"
    assert sorted(lab.rows(run, pairs)) == [
        ("push", "smooth", 2 * US),
        ("push", "solve", 25 * US),
        ("smooth", "solve", 2 * US),
    ]
    regrouped = api.query(pairs.format(run="true"), phases={"field": "^s"}, store=lab.store)
    assert regrouped.to_pylist() == [{"phase": "field", "other_phase": "push", "together_ns": 27 * US}]


@pytest.fixture(scope="module", params=[1, 2])
def run(request, module_lab):
    return module_lab.replay(module_lab.record(7, random_program(request.param, 7)))


def test_what_is_achieved_is_what_the_engine_counted_as_hidden(module_lab, run):
    sql = "SELECT achieved_ns, hidden_ns, potential_ns FROM overlap FULL JOIN breakdown USING (run, rank, phase)"
    rows = module_lab.rows(run, f"{sql} WHERE {{run}} AND (achieved_ns > 0 OR hidden_ns > 0)")

    assert rows
    for achieved_ns, hidden_ns, potential_ns in rows:
        assert achieved_ns == pytest.approx(hidden_ns, abs=50)  # each flow's ends are rounded
        assert achieved_ns <= potential_ns


def test_phase_overlap_equals_a_count_of_each_nanosecond(module_lab, run):
    is_computed = {}
    sql = "SELECT phase, start_ns, end_ns FROM stretches WHERE {run} AND activity = 'compute'"
    for phase, start_ns, end_ns in module_lab.rows(run, sql):
        is_computed.setdefault(phase, np.zeros(run.manifest.elapsed_ns, bool))[start_ns:end_ns] = True

    counts = [(a, b, int((is_computed[a] & is_computed[b]).sum())) for a, b in permutations(is_computed, 2)]
    found = module_lab.rows(run, "SELECT phase, other_phase, together_ns FROM phase_overlap WHERE {run}")
    assert sorted(found) == sorted(each for each in counts if each[2]) != []


def test_a_rank_hides_nothing_once_its_replayed_steps_are_over(lab):
    def program(mpi):
        with mpi.region("main"):
            for _ in range(3):
                with mpi.region("step"):
                    if mpi.rank == 0:
                        mpi.recv(1)
                    else:
                        mpi.send(0, 50_000)
                    mpi.compute(5 * US)

    run = lab.replay(lab.record(2, program), step_phase="step", steps="1:2")

    # The send is eager, so its rank is done long before the flow is.
    assert lab.rows(run, OVERLAP) == [(5 * US, 5 * US, 5 * US, 0)]


def test_a_thread_between_its_regions_overlaps_with_nothing(lab):
    run = lab.convert(shared("scorep-traces/omp_for"))
    sql = """WITH computing AS (FROM stretches WHERE {run} AND activity = 'compute')
             SELECT DISTINCT a.phase, b.phase AS other_phase FROM computing a, computing b
             WHERE a.phase != b.phase AND a.start_ns < b.end_ns AND b.start_ns < a.end_ns"""

    assert lab.value(run, "SELECT count(*) FROM stretches WHERE {run} AND activity = 'idle'") > 0
    found = lab.rows(run, "SELECT phase, other_phase FROM phase_overlap WHERE {run}")
    assert sorted(found) == sorted(lab.rows(run, sql)) != []
