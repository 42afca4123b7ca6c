"""Whatever was missing, repaired or assumed in making a run."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["info", "warning", "error"]
"""How grave a `Problem` is."""

CAPTURE_WARNING = "capture_warning"  # the code of what a recorder said while it ran


@dataclass(frozen=True)
class Problem:
    """A row of `problems`. An error means that part of the program is missing: the run is not complete."""

    code: str
    severity: Severity
    count: int
    message: str
