"""`analyze` on summaries and on approximate replays. The ring's links carry a byte in a nanosecond."""

from contextlib import contextmanager

import numpy as np
import pytest

from support.summaries import MS, SHARED, SIZE, crossing
from tracewind import api

pytestmark = pytest.mark.usefixtures("kept_engine")
SUMMARY = {"detail": "summary"}


class Listener(api.Reporter):
    def __init__(self):
        self.lines = []

    def note(self, text):
        self.lines.append(text)

    @contextmanager
    def working(self, description):
        self.lines.append(description)
        yield lambda share: None


def analyze(lab, skeleton, **options):
    run = api.store_skeleton(skeleton, store=lab.store)
    return api.analyze(run, lab.platform(), store=lab.store, **options)


def cause_of(diagnosis, kind):
    [cause] = [cause for cause in diagnosis.causes if cause.kind == kind]
    return cause


def test_a_summary_names_the_link_and_proves_it_in_the_few_replays_that_it_announced(lab):
    listener = Listener()

    diagnosis = analyze(lab, crossing(), settings=SUMMARY, reporter=listener)

    cause = cause_of(diagnosis, "congestion")
    assert (cause.link, cause.phase) == (SHARED, "halo")
    assert cause.gains[0].settings == {"bandwidth_scale": "2"}
    assert cause.gains[0].saved_ns == pytest.approx(MS, rel=0.01)
    assert diagnosis.sensitivity.bandwidth_share == pytest.approx(1, rel=0.01)
    assert diagnosis.sensitivity.critical_latencies is None
    assert listener.lines[0].startswith("This takes up to 12 replays")
    assert len(listener.lines) - 1 == diagnosis.replays <= 12


def test_an_imbalance_that_no_replay_is_left_for_stands_as_an_estimate(lab):
    skeleton = api.Skeleton(8)
    with skeleton.phase("forces"):
        skeleton.compute(np.where(skeleton.rank == 5, 9e-3, 1e-3))
    skeleton.barrier()

    diagnosis = analyze(lab, skeleton, settings=SUMMARY, replays=2)

    cause = diagnosis.causes[0]
    assert (cause.kind, cause.phase, cause.ranks, cause.stake_ns) == ("imbalance", "forces", [5], 7 * MS)
    assert (cause.gains, diagnosis.replays) == ([], 2)
    assert "is an estimate" in cause.details[-1]
    assert diagnosis.efficiency.load_balance == pytest.approx(2 / 9)


def test_a_summarys_collective_gets_another_algorithm(lab):
    skeleton = api.Skeleton(8)
    with skeleton.phase("solve"):
        skeleton.allreduce(8 * SIZE)

    diagnosis = analyze(lab, skeleton, settings=SUMMARY | {"allreduce": "doubling"})

    cause = cause_of(diagnosis, "collective")
    assert "'solve' makes 24 flows of 8 MB" in cause.details[0]
    assert cause.gains[0].settings == {"allreduce": "ring"}
    assert cause.gains[0].elapsed_ns == pytest.approx(2 * 7 * MS, rel=0.01)


def test_a_stored_summary_is_judged_without_any_replay(lab):
    replay = lab.replay(api.store_skeleton(crossing(), store=lab.store), **SUMMARY)

    text = lab.cli("analyze", replay.name, "--replays", 0)

    assert f"The link {SHARED} is overloaded: 500 us at stake" in text.stdout
    assert "the stakes are estimates" in text.stdout
    assert "Replay 1" not in text.stderr


def test_no_gain_is_claimed_within_the_precisions_error(lab):
    """Twice the bandwidth saves 0.5 ms of 11, which is over 2%, and under twice 4%."""
    skeleton = api.Skeleton(2)
    skeleton.compute(10e-3)
    skeleton.exchange(([1, -1], SIZE))

    exact, rough = (
        analyze(lab, skeleton, settings=SUMMARY | {"precision": each}) for each in ("exact", "4%")
    )

    assert cause_of(exact, "bandwidth").gains[0].saved_ns == pytest.approx(MS / 2)
    assert "bandwidth" not in [cause.kind for cause in rough.causes]
    assert any(note.startswith("bandwidth_scale=2 cannot be told apart") for note in rough.notes)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [({"replays": 1}, "2 or more"), ({"replays": -1}, "2 or more"), ({"replays": 0}, "allows none")],
)
def test_a_limit_that_cannot_be_kept_is_refused(lab, options, complaint):
    with pytest.raises(api.TracewindError, match=complaint):
        analyze(lab, crossing(), **options)


def test_a_recordings_summary_is_balanced_in_a_replay(lab):
    def program(mpi):
        with mpi.region("forces"):
            mpi.compute(5 * MS if mpi.rank == 2 else MS)
        mpi.collective("barrier")

    run = lab.record(4, program)

    cause = api.analyze(run, lab.platform(), settings=SUMMARY).causes[0]

    assert (cause.ranks, cause.gains[0].settings) == ([2], {"balance.forces": "true"})
    assert cause.gains[0].saved_ns == pytest.approx(3 * MS, rel=0.01)


def test_a_summary_is_refused_where_it_would_hide_that_ranks_moved(lab):
    moving = {"ranks_per_core": 2, "step_phase": "halo", "balancer": "greedy"}

    with pytest.raises(api.TracewindError, match="A summary cannot show where a balancer moves ranks"):
        analyze(lab, crossing(), settings=SUMMARY | moving)
