"""POP's factors and the sensitivities, against closed forms. Links take 1 us, and a nanosecond for each byte."""

import pytest

from support.programs import MACHINES, random_program
from tracewind import api

MS = 1_000_000
ENVELOPE_BYTES = 16


def analyze(lab, run, platform=None):
    return api.analyze(run.name, platform or lab.platform(), store=lab.store)


@pytest.mark.parametrize("seed", range(4))
def test_the_factors_multiply_to_the_parallel_efficiency(lab, seed):
    recording = lab.record(6 + seed, random_program(seed, 6 + seed))
    platform = lab.platform(*MACHINES[seed % 3])
    real, ideal = lab.replay(recording, platform), lab.replay(recording, "ideal")
    [(mean_ns, most_ns)] = lab.rows(
        real,
        """SELECT avg(useful), max(useful)::DOUBLE
           FROM (SELECT sum(compute_ns) AS useful FROM breakdown WHERE {run} GROUP BY rank)""",
    )

    found = analyze(lab, recording, platform).efficiency

    assert found.load_balance * found.serialisation * found.transfer == pytest.approx(
        mean_ns / real.manifest.elapsed_ns
    )
    assert found.load_balance == pytest.approx(mean_ns / most_ns)
    assert found.serialisation == pytest.approx(most_ns / ideal.manifest.elapsed_ns)
    assert found.transfer == pytest.approx(ideal.manifest.elapsed_ns / real.manifest.elapsed_ns)
    assert max(found.load_balance, found.serialisation, found.transfer) < 1


def test_each_factor_has_its_closed_form(lab):
    def relay(mpi):
        if mpi.rank == 0:
            mpi.compute(3 * MS)
            mpi.send(1, MS - 1_000 - ENVELOPE_BYTES)
        else:
            mpi.recv(0)
            mpi.compute(MS)

    found = analyze(lab, lab.record(2, relay)).efficiency

    assert (found.load_balance, found.serialisation, found.transfer) == pytest.approx((2 / 3, 3 / 4, 4 / 5))
    assert (found.parallel, found.communication) == pytest.approx((2 / 5, 3 / 5))


def test_a_ping_pong_pays_for_every_message(lab):
    def ping_pong(mpi):
        for turn in range(20):
            if turn % 2 == mpi.rank:
                mpi.compute(6_000)
                mpi.send(1 - mpi.rank, 3_000 - ENVELOPE_BYTES)
            else:
                mpi.recv(1 - mpi.rank)

    found = analyze(lab, lab.record(2, ping_pong)).sensitivity

    assert (found.latency_share, found.bandwidth_share) == pytest.approx((0.1, 0.3), rel=0.001)
    assert found.critical_latencies == pytest.approx(20, rel=0.01)
    assert found.tolerated_latency_ns == pytest.approx(0.01 * 10_000, rel=0.02)


def test_a_hidden_message_tolerates_latency_until_it_shows(lab):
    def hidden(mpi):
        request = mpi.isend(1, 1_000 - ENVELOPE_BYTES) if mpi.rank == 0 else mpi.irecv(0)
        mpi.compute(MS)
        mpi.wait(request)

    found = analyze(lab, lab.record(2, hidden)).sensitivity

    assert (found.latency_share, found.bandwidth_share, found.critical_latencies) == (0, 0, 0)
    assert found.tolerated_latency_ns == pytest.approx(MS - 2_000 + 0.01 * MS, rel=0.001)


def test_a_program_that_sends_nothing_tolerates_any_latency(lab):
    diagnosis = analyze(lab, lab.record(2, lambda mpi: mpi.compute(MS)))

    assert diagnosis.sensitivity.tolerated_latency_ns is None
    assert (diagnosis.efficiency.parallel, diagnosis.causes) == (1, [])
