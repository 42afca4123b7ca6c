"""Takes a case's snapshot."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from ...analysis import compare_runs
from ...replay import Prediction, Site, SiteSums, check_replayable
from ...store.errors import TracewindError
from ...store.phases import check_rules
from ...store.problems import Problem
from ...store.run import Run
from ...store.units import counted
from ..predicting import store_replay
from .computation import measured_computation
from .doubts import is_decided, is_precise
from .holding import Holder
from .provenance import provenance_of
from .snapshot import Computation, Snapshot, Totals
from .sources import Sources
from .suite import Case, Program
from .tally import one_if_equal, tally

ROUNDS = 3  # of `repeats` captures each, while noise leaves the computation undecided
_COMPONENTS = {
    "compute_ns": "computation",
    "wait_ns": "waiting",
    "transfer_ns": "transfer",
    "congestion_ns": "congestion",
    "overhead_ns": "overhead",
    "idle_ns": "idle",
    "hidden_ns": "hidden",
}


@dataclass(frozen=True)
class Measurement:
    snapshot: Snapshot
    recordings: list[Run]
    replay: Run  # the one whose time is in the middle
    shifts: dict[Site, tuple[float, float]] = field(default_factory=dict)

    @property
    def problems(self) -> list[Problem]:
        return [problem for problem in self.replay.problems() if problem.code != "held_computation"]


def measure(case: Case, baseline: Snapshot | None, sources: Sources) -> Measurement:
    """Without a `baseline`, a fresh case's computation is held at its own."""
    if isinstance(case.source, Program):
        return _measure_fresh(case, case.source, baseline, sources)
    recording = sources.frozen(case.source)
    with sources.reporter.working(f"Replaying {case.name}"):
        replay = store_replay(sources.workspace, _prediction(case, recording))
    return Measurement(_snapshot(case, [recording], [replay], None), [recording], replay)


def _measure_fresh(case: Case, program: Program, baseline: Snapshot | None, sources: Sources) -> Measurement:
    predictions: list[Prediction] = []
    sums: list[SiteSums] = []

    def capture_round() -> Computation:
        for capture in sources.captures(program, len(sums), len(sums) + case.repeats):
            _check_comparable(capture, baseline)
            predictions.append(_prediction(case, capture))
            sums.append(predictions[-1].stretches().sums)
        return measured_computation(sums, sources.conditions(program)[: len(sums)])

    most_captures, computation = ROUNDS * case.repeats, capture_round()
    while not (baseline or is_precise(case, computation) or len(sums) == most_captures):
        computation = capture_round()
    holder = Holder((baseline and baseline.computation) or computation, computation)
    replays: list[Run] = []
    while True:
        with sources.reporter.working(f"Replaying {case.name}"):
            # Once a round's replays have all taken the same time, the others would too.
            for prediction in predictions[len(replays) :]:
                if len(replays) < case.repeats or len(_elapsed_ns(replays)) > 1:
                    replays.append(store_replay(sources.workspace, _held(prediction, holder)))
        recordings = [prediction.source for prediction in predictions]
        snapshot = _snapshot(case, recordings, replays, computation)
        if not baseline or is_decided(case, baseline, snapshot) or len(sums) == most_captures:
            return Measurement(snapshot, recordings, _middle(replays), holder.shifts)
        computation = capture_round()


def _prediction(case: Case, recording: Run) -> Prediction:
    if not recording.manifest.complete:
        reasons = " ".join(each.message for each in recording.problems() if each.severity == "error")
        raise TracewindError(f"The recording is incomplete, so its replay cannot be a gate. {reasons}")
    check_replayable(recording, allow_incomplete=False)
    check_rules(case.phases, [recording.table("paths")])
    return Prediction(recording, case.platform, case.scenario, case.phases)


def _check_comparable(capture: Run, baseline: Snapshot | None) -> None:
    old, new = baseline and baseline.provenance, capture.manifest
    if old and (old.ranks, old.clock) != (new.ranks, new.clock):
        raise TracewindError(
            f"The baseline has {counted(old.ranks, 'rank')} on the {old.clock} clock, and the capture {new.ranks:,} on "
            f"the {new.clock} clock, so their computation cannot be compared. Make a new baseline with --update."
        )


def _held(prediction: Prediction, holder: Holder) -> Prediction:
    stretches = prediction.stretches()
    return prediction.holding(stretches.evened_out(holder.held_ns(stretches.sums)))


def _elapsed_ns(replays: Sequence[Run]) -> list[int]:
    return one_if_equal([replay.manifest.elapsed_ns for replay in replays])


def _middle(replays: Sequence[Run]) -> Run:
    return sorted(replays, key=lambda replay: replay.manifest.elapsed_ns)[len(replays) // 2]


def _snapshot(
    case: Case, recordings: Sequence[Run], replays: Sequence[Run], computation: Computation | None
) -> Snapshot:
    sent = tally(recordings, case.phases)
    [summary] = compare_runs([_middle(replays)]).runs
    time_ns = {
        phase: {
            name: time_ns for part, name in _COMPONENTS.items() if (time_ns := round(getattr(split, part)))
        }
        for phase, split in summary.phases.items()
    }
    return Snapshot(
        kind=case.kind,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        provenance=provenance_of(case, recordings),
        totals=Totals(elapsed_ns=_elapsed_ns(replays), **sent.totals),
        time_ns={phase: components for phase, components in time_ns.items() if components},
        traffic=sent.traffic,
        calls=sent.calls,
        warnings=sorted(
            {each.code for run in recordings for each in run.problems() if each.severity != "info"}
        ),
        computation=computation,
    )
