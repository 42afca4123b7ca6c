"""What a stage needs from the machine, as `tracewind doctor` reports it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """One thing that was looked for. `detail` says what was found, or else how to get it."""

    name: str
    needed_for: str
    present: bool
    detail: str
