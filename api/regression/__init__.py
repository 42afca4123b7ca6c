"""A gate on replayed timings: each case of a suite against its baseline."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ...replay import engine_kept_loaded
from ...store.catalog import Store
from ...store.errors import ProgramFailedError, TracewindError, suggest
from ..arguments import PathLike, StoreLike, store_at
from ..border import public
from ..reporter import SILENT, Reporter
from .baseline import baseline_of, read_baseline, write_baseline
from .documents import begin_documents, write_documents
from .judging import accept, judge
from .measuring import Measurement, measure
from .result import (
    CallChange,
    CaseResult,
    GateStatus,
    Gauge,
    InputChange,
    Regression,
    TimeMove,
    TrafficChange,
)
from .snapshot import Snapshot
from .sources import Sources
from .suite import Case, read_suite

__all__ = [
    "CallChange",
    "CaseResult",
    "GateStatus",
    "Gauge",
    "InputChange",
    "Regression",
    "TimeMove",
    "TrafficChange",
    "regress",
]


@public
def regress(
    suite: PathLike,
    *,
    update: bool = False,
    cases: str | Sequence[str] = (),
    junit: PathLike | None = None,
    markdown: PathLike | None = None,
    keep: bool = False,
    store: StoreLike = None,
    reporter: Reporter = SILENT,
) -> Regression:
    """Compares the suite's cases, or those named in `cases`, with its baseline. `update` writes the baseline instead.

    The result goes to the file `junit`, and is added to the file `markdown`. The store is only read, unless `keep`
    leaves the recordings and replays in it.
    """
    suite, store = Path(suite), store_at(store)
    file = baseline_of(suite)
    begin_documents(junit, markdown, suite, file)
    everything = {case.name: case for case in read_suite(suite)}
    chosen = _chosen(everything, [cases] if isinstance(cases, str) else cases)
    snapshots = read_baseline(file)
    results = []
    with _workspace(store, keep) as workspace, engine_kept_loaded():
        sources = Sources(store, workspace, reporter)
        for case in chosen:
            try:
                old = None if update else _snapshot_of(case, snapshots, file)
                measurement = measure(case, old, sources)
            except TracewindError as error:
                is_failure = isinstance(error, ProgramFailedError)
                results.append(
                    CaseResult(case.name, case.kind, "failed" if is_failure else "error", error=str(error))
                )
                continue
            result = judge(case, old, measurement) if old else accept(case, measurement)
            results.append(replace(result, runs=_kept(measurement) if keep else []))
            if update:
                snapshots = _stored(file, case, measurement.snapshot)
    unused = [name for name in snapshots if name not in everything]
    if update and unused and all(result.status == "updated" for result in results) and not cases:
        write_baseline(file, {name: snapshots[name] for name in everything})
        unused = []
    regression = Regression(suite, file, results, unused)
    write_documents(regression, junit, markdown)
    return regression


def _chosen(cases: dict[str, Case], names: Sequence[str]) -> list[Case]:
    for name in names:
        if name not in cases:
            raise TracewindError(
                f"The suite has no case '{name}'.{suggest(name, cases)} Its cases are {', '.join(cases)}."
            )
    return [case for name, case in cases.items() if name in names or not names]


@contextmanager
def _workspace(store: Store, keep: bool) -> Iterator[Store]:
    with tempfile.TemporaryDirectory(prefix="tracewind-") as scratch:
        yield store if keep else Store(scratch)


def _snapshot_of(case: Case, snapshots: dict[str, Snapshot], file: Path) -> Snapshot:
    snapshot = snapshots.get(case.name)
    if snapshot and snapshot.kind == case.kind:
        return snapshot
    if snapshot:
        fault = f"The baseline is of a {snapshot.kind} case, and this one is {case.kind}"
    else:
        fault = f"The baseline {file} has no such case" if snapshots else f"There is no baseline {file}"
    raise TracewindError(f"{fault}. Make one with --update, and commit it.")


def _stored(file: Path, case: Case, snapshot: Snapshot) -> dict[str, Snapshot]:
    """Each case is written once it is measured. One that has not changed keeps its date, and so leaves no diff."""
    snapshots = read_baseline(file)
    old = snapshots.get(case.name)
    if not old or replace(snapshot, created=old.created) != old:
        snapshots[case.name] = snapshot
        write_baseline(file, snapshots)
    return snapshots


def _kept(measurement: Measurement) -> list[str]:
    return [run.name for run in (*measurement.recordings, *measurement.replays)]
