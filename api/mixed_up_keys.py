"""`--set` gives a workload its parameters, and a replay its scenario. These tell a user who takes one for the other."""

from collections.abc import Iterable

from ..datasets.workloads import Workload
from ..replay import read_value
from ..store.errors import TracewindError
from ..store.run import Run
from .arguments import Settings
from .reporter import Reporter


def refuse_scenario_keys(workload: Workload, settings: Settings) -> None:
    parameters = workload.keys()
    for key, value in (settings or {}).items():
        if key not in parameters and _suits_a_scenario(key, value):
            raise TracewindError(
                f"'{key}' is a scenario key, and no parameter of {workload.name}. Leave it out here, and give it "
                "to `tracewind replay`."
            )


def refuse_parameters(source: Run, settings: Settings) -> None:
    provenance = source.manifest.provenance
    parameters = provenance.get("parameters", {})
    verb = "synth" if source.manifest.kind == "synthetic" else "run"
    for key, value in (settings or {}).items():
        if key in parameters and not _suits_a_scenario(key, value):
            raise TracewindError(
                f"The run '{source.name}' was made with {key}={parameters[key]}, a parameter of "
                f"{provenance['workload']} that a replay cannot change. Make another run, with "
                f"`tracewind workload {verb}` and --set {key}={value}."
            )


def tell_of_fixed_jitter(sources: Iterable[Run], reporter: Reporter) -> None:
    """For a user who varies the scenario's seed."""
    if any(source.manifest.provenance.get("jitter") for source in sources):
        reporter.note(
            "The scenario's seeds leave the jitter as it is. For other draws, make the skeleton with another seed."
        )


def _suits_a_scenario(key: str, value: object) -> bool:
    try:
        read_value(key, str(value).strip())
    except TracewindError:
        return False
    return True
