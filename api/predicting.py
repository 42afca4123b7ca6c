"""Replays, and comparisons of them."""

from collections.abc import Sequence

from ..analysis import Comparison, compare_over_seeds, compare_runs
from ..platforms import load_platform
from ..replay import Prediction, Scenario, check_replayable
from ..store.catalog import Store
from ..store.errors import TracewindError
from ..store.phases import PhaseRules, check_rules
from ..store.run import Run
from .arguments import PathLike, RunLike, Settings, StoreLike, find_runs
from .border import public
from .mixed_up_keys import refuse_parameters, tell_of_fixed_jitter
from .reporter import SILENT, Reporter

_MOST_SEEDS = 1_000
_NEEDS_A_PLATFORM = "applies to a replay, and none is asked for. Add --platform, or drop it."


@public
def replay(
    run: RunLike,
    platform: PathLike,
    *,
    name: str | None = None,
    settings: Settings = None,
    phases: PhaseRules | None = None,
    allow_incomplete: bool = False,
    store: StoreLike = None,
    reporter: Reporter = SILENT,
) -> Run:
    """Predicts `run` on `platform`, a shipped one's name or an XML file, under the scenario in `settings`.

    `phases` regroups call paths, for the scenario's keys and in the stored replay.
    """
    store, names = find_runs(run, store)
    [prediction] = prepare(store, names, [platform], settings, phases or {}, allow_incomplete)
    if "seed" in prediction.scenario.settings:
        tell_of_fixed_jitter([prediction.source], reporter)
    return store_replay(store, prediction, name, reporter)


@public
def compare(
    runs: RunLike | Sequence[RunLike],
    platforms: PathLike | Sequence[PathLike] = (),
    *,
    settings: Settings = None,
    seeds: int = 1,
    phases: PhaseRules | None = None,
    allow_incomplete: bool = False,
    store: StoreLike = None,
    reporter: Reporter = SILENT,
) -> Comparison:
    """Replays each run on each platform, and compares the stored replays; with no platform, the runs.

    With more than one of `seeds`, counted from the scenario's, the result holds the spread too.
    """
    store, names = find_runs(runs, store)
    platforms = platform_list(platforms, settings)
    if not names:
        raise TracewindError("There is no run to compare. Name one or more.")
    if not 1 <= seeds <= _MOST_SEEDS:
        raise TracewindError(f"--seeds {seeds} does not fit. Ask for 1 to {_MOST_SEEDS:,}.")
    if not platforms:
        if seeds > 1:
            raise TracewindError(f"--seeds {_NEEDS_A_PLATFORM}")
        return compare_runs([store.open(name) for name in names], phases)
    predictions = prepare(store, names, platforms, settings, phases or {}, allow_incomplete)
    if seeds > 1 or "seed" in (settings or {}):
        tell_of_fixed_jitter((prediction.source for prediction in predictions), reporter)
    replays = [
        [store_replay(store, seeded, None, reporter) for seeded in prediction.under_seeds(seeds)]
        for prediction in predictions
    ]
    return compare_over_seeds(replays) if seeds > 1 else compare_runs([replay for [replay] in replays])


def platform_list(platforms: PathLike | Sequence[PathLike], settings: Settings) -> Sequence[PathLike]:
    """One, several or none; but `settings` need one."""
    if not isinstance(platforms, Sequence) or isinstance(platforms, str):
        return [platforms]
    if settings and not platforms:
        raise TracewindError(f"--set {_NEEDS_A_PLATFORM}")
    return platforms


def prepare(
    store: Store,
    runs: Sequence[str],
    platforms: Sequence[PathLike],
    settings: Settings,
    phases: PhaseRules,
    allow_incomplete: bool,
) -> list[Prediction]:
    """Checks all inputs, so that no mistake comes to light only after slow work."""
    sources = [source_of(store, store.open(run)) for run in runs]
    for source in sources:
        refuse_parameters(source, settings)
    scenario = Scenario.from_settings(settings or {})
    machines = [load_platform(platform) for platform in platforms]
    for source in sources:
        check_replayable(source, allow_incomplete=allow_incomplete)
    check_rules(phases, (source.table("paths") for source in sources))
    return [Prediction(source, machine, scenario, phases) for source in sources for machine in machines]


def source_of(store: Store, run: Run) -> Run:
    """A replay's computation is already scaled, so to replay it again is to replay what it came from."""
    parent = run.manifest.parent
    if parent is None:
        return run
    if parent in store.names():
        source = store.open(parent)
        if source.manifest.identity == run.manifest.provenance["source_identity"]:
            return source
    raise TracewindError(
        f"'{run.name}' is a replay of '{parent}', which was since removed or replaced. Replay a recording."
    )


def store_replay(
    store: Store, prediction: Prediction, name: str | None = None, reporter: Reporter = SILENT
) -> Run:
    source, platform = prediction.source.name, prediction.platform.name
    with (
        store.draft(name, wish=f"{source}-{platform}") as draft,
        reporter.working(f"Replaying {source} on {platform}") as on_progress,
    ):
        return prediction.run(draft, on_progress)
