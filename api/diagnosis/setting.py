"""Decides what is judged, and on which platform and under which settings its remedies are replayed."""

import os
from dataclasses import dataclass

from ...analysis.comparison import check_timed
from ...platforms import load_platform, shipped_platforms
from ...replay import Prediction, Scenario, check_replayable, diagnose
from ...store.catalog import Store
from ...store.errors import TracewindError
from ...store.phases import PhaseRules, check_rules
from ...store.run import Run
from ..arguments import PathLike, Settings
from ..mixed_up_keys import refuse_parameters
from ..predicting import source_of

DEFAULT_PLATFORM = "fattree"


@dataclass(frozen=True)
class Setting:
    judges_replay: bool  # the baseline, and not the stored run
    notes: list[str]
    prediction: Prediction | None = None
    platform: str = ""  # as `replay --platform` takes it
    platform_name: str = ""


def choose_setting(
    store: Store,
    run: Run,
    platform: PathLike | None,
    settings: Settings,
    phases: PhaseRules,
    *,
    allow_incomplete: bool,
) -> Setting:
    manifest = run.manifest
    if platform is None:
        check_timed(run)
    is_replay, is_asked = manifest.kind == "replayed", platform is not None or bool(settings)
    notes = _about_clock(run)
    if not is_asked and (obstacle := _obstacle(store, run)):
        return Setting(False, [*notes, f"No remedy was tried, so the stakes are estimates. {obstacle}"])
    source = source_of(store, run)
    refuse_parameters(source, settings)
    check_replayable(source, allow_incomplete=allow_incomplete)
    settings = {**manifest.provenance.get("scenario", {}), **(settings or {})}
    stored_rules = dict(manifest.provenance.get("phases", ()))
    phases = {**phases, **{name: regex for name, regex in stored_rules.items() if name not in phases}}
    check_rules(phases, [source.table("paths")])
    given = os.fspath(platform) if platform is not None else _stored(run) if is_replay else DEFAULT_PLATFORM
    machine = load_platform(given)
    judges_replay = is_asked or is_replay or not manifest.times_are_real
    if platform is None and not is_replay:
        if manifest.ranks > machine.nodes:
            settings = {"ranks_per_node": -(-manifest.ranks // machine.nodes), **settings}
        notes.append(
            f"The replays are on {given}, the default; --platform names another machine."
            if judges_replay
            else f"The causes are the recording's own. The gains are from replays on {given}, the default; "
            "--platform judges a replay on your machine, with its network."
        )
    name = manifest.platform if platform is None and manifest.platform else machine.name
    prediction = Prediction(source, machine, Scenario.from_settings(settings), phases)
    return Setting(judges_replay, notes, prediction, given, name)


def without_replays(run: Run, platform: PathLike | None, settings: Settings) -> Setting:
    if platform is not None or settings:
        raise TracewindError(
            "--platform and --set need a replay, and --replays 0 allows none. Drop one of them."
        )
    check_timed(run)
    return Setting(False, [*_about_clock(run), "No remedy was tried, so the stakes are estimates."])


def _about_clock(run: Run) -> list[str]:
    is_crowded = (run.manifest.kind, run.manifest.clock) == ("recorded", "cpu")
    return [f"'{run.name}' was recorded under the CPU clock, so its own waits are not real."] * is_crowded


def _obstacle(store: Store, run: Run) -> str | None:
    """Why nothing can be replayed."""
    if not diagnose().present:
        return "The replay engine is missing; `tracewind doctor` says how to get it."
    try:
        check_replayable(source_of(store, run), allow_incomplete=True)
    except TracewindError as error:
        return str(error)
    return None


def _stored(replay: Run) -> str:
    """A shipped platform's name, if that is still the same machine."""
    name, path = replay.manifest.platform or "", replay.directory / "platform.xml"
    is_shipped = name in shipped_platforms() and load_platform(name).xml == load_platform(path).xml
    return name if is_shipped else str(path)
