"""What a workload is, and a job: one with its ranks and parameters chosen and checked."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from ...store.errors import TracewindError, suggest
from ..skeleton import Skeleton
from ..skeleton.builder import MOST_RANKS
from .parameters import VARIATION, Parameter, Values
from .programs import Program

Form = Literal["real", "skeleton"]


@dataclass(frozen=True, kw_only=True)
class Workload:
    """`describe` fills an empty skeleton. `settle` takes the ranks and the values, refuses those that cannot
    work, and returns what it chose for those left on `auto`. It must be quick at any size."""

    name: str
    about: str
    own_parameters: tuple[Parameter, ...]
    describe: Callable[[Skeleton, Values], None]
    settle: Callable[[int, Values], Values] = lambda ranks, values: {}
    program: Program | None = None
    source: bytes | None = None  # of a user's file

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return (*self.own_parameters, *VARIATION)

    @property
    def digest(self) -> str:
        """Changes whenever the same parameters might give another skeleton."""
        return hashlib.sha256(self.source or _shipped_source()).hexdigest()[:16]

    def keys(self, form: Form = "skeleton") -> list[str]:
        return [each.name for each in self._parameters_of(form)]

    def job(self, ranks: int, settings: Mapping[str, object] | None = None, form: Form = "skeleton") -> "Job":
        """Checks all that can be checked without building anything."""
        if form == "real" and self.program is None:
            raise TracewindError(
                f"{self.name} is only a skeleton, so there is no program to run. Use `tracewind workload synth`."
            )
        if not 1 <= ranks <= MOST_RANKS:
            raise TracewindError(f"The number of ranks must be from 1 to {MOST_RANKS:,}, not {ranks:,}.")
        texts = {key: str(value).strip() for key, value in (settings or {}).items()}
        for key in texts:
            self._check_key(key, form)
        values = {
            each.name: each.read(self._text_of(each, texts, form)) for each in self._parameters_of(form)
        }
        return Job(self, form, ranks, {**values, **self.settle(ranks, values)})

    def _parameters_of(self, form: Form) -> list[Parameter]:
        return [each for each in self.parameters if form == "skeleton" or not each.is_for_skeleton_only]

    def _check_key(self, key: str, form: Form) -> None:
        keys = self.keys(form)
        if key in keys:
            return
        if key in self.keys("skeleton"):
            raise TracewindError(
                f"'{key}' is only for the skeleton of {self.name}: the real program's sizes and times are its own. "
                "Leave it out, or use `tracewind workload synth`."
            )
        raise TracewindError(
            f"{self.name} has no parameter '{key}'.{suggest(key, keys)} It has {', '.join(keys)}."
        )

    def _text_of(self, parameter: Parameter, texts: Mapping[str, str], form: Form) -> str:
        default = (form == "real" and parameter.real_default) or parameter.default
        if (text := texts.get(parameter.name, default)) is None:
            raise TracewindError(
                f"The parameter '{parameter.name}' of {self.name} has no default. "
                f"Give it with --set {parameter.name}=VALUE."
            )
        return text


@dataclass(frozen=True)
class Job:
    workload: Workload
    form: Form
    ranks: int
    values: Values

    @property
    def texts(self) -> dict[str, str]:
        """Every parameter's value, written the same way however it was given."""
        parameters = (each for each in self.workload.parameters if each.name in self.values)
        return {each.name: each.kind.write(self.values[each.name]) for each in parameters}

    @property
    def provenance(self) -> dict[str, Any]:
        workload = self.workload
        return {"workload": workload.name, "parameters": self.texts, "workload_digest": workload.digest}

    def skeleton(self) -> Skeleton:
        skeleton = Skeleton(self.ranks, jitter=self.values["jitter"], seed=self.values["seed"])
        self.workload.describe(skeleton, self.values)
        return skeleton


@cache
def _shipped_source() -> bytes:
    return b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
