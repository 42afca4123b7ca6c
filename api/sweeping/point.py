"""One point of a study: all that a replay needs, in a form that can travel to another machine."""

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from ...platforms import Platform
from ...platforms.reading import read_platform
from ...replay import Prediction, Scenario
from ...store.catalog import Draft
from ...store.errors import TracewindError
from ...store.manifest import Manifest
from ...store.phases import PhaseRules
from ...store.run import Run
from .fingerprints import digest, replayer_digest

_DEFAULTS = vars(Scenario())


@dataclass(frozen=True)
class File:
    """Read once, so that an edit during a sweep cannot get between a run's name and its content."""

    name: str
    content: bytes

    @cached_property
    def digest(self) -> str:
        return digest(self.name, self.content.hex())


@dataclass(frozen=True)
class Point:
    study: str
    labels: Mapping[str, str]  # its value on each axis, as the user wrote it
    source: Run
    platform: File
    settings: Mapping[str, str]
    placement: File | None
    phases: PhaseRules
    run_name: str = ""

    def named(self) -> "Point":
        """With the name of its run, which changes with all that the result depends on, but not with spelling."""
        fields = vars(Scenario.from_settings(self.settings))
        meaning = {name: value for name, value in fields.items() if value != _DEFAULTS[name]}
        meaning |= {"settings": None} | ({"placement": self.placement.digest} if self.placement else {})
        source = (self.source.name, self.source.manifest.identity)
        inputs = (source, self.platform.digest, meaning, list(self.phases.items()), replayer_digest())
        return replace(self, run_name=f"{self.study}-{digest(*inputs)}")

    def prediction(self, placement_copy: Path | None = None) -> Prediction:
        scenario = Scenario.from_settings(self.settings)
        if placement_copy:
            scenario = replace(scenario, placement=str(placement_copy))
        return Prediction(self.source, _platform(self.platform), scenario, self.phases)

    def prediction_in(self, scratch: Path) -> Prediction:
        """On any machine, even one that does not have the placement's file."""
        if not self.placement:
            return self.prediction()
        (scratch / self.placement.name).write_bytes(self.placement.content)
        return self.prediction(scratch / self.placement.name)

    def replay(self, draft: Draft, on_progress: Callable[[float], None]) -> None:
        if Manifest.read(self.source.directory).identity != self.source.manifest.identity:
            raise TracewindError(f"The run '{self.source.name}' was replaced during the sweep. Sweep again.")
        with tempfile.TemporaryDirectory(dir=draft.directory) as scratch:
            prediction = self.prediction_in(Path(scratch))
        prediction.run(draft, on_progress, self.study)


@dataclass(frozen=True)
class Outcome:
    run_name: str
    error: str | None = None


@lru_cache(maxsize=16)
def _platform(file: File) -> Platform:
    return read_platform(file.name, file.content, file.name)
