"""Finds the user's Score-P, which is needed only to record a program that is not instrumented."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from ...store.errors import TracewindError
from ..processes import output_of


@dataclass(frozen=True)
class Scorep:
    """An installation of Score-P. `tools` is the folder of its commands."""

    version: str
    tools: Path


def find_scorep() -> Scorep:
    """The installation whose `scorep` is on PATH."""
    command = shutil.which("scorep")
    if command is None:
        raise TracewindError(
            "Score-P was not found on PATH. Only the built-in recorder can record unmodified programs "
            "without it. Load your site's Score-P module, or install it from score-p.org."
        )
    version = re.search(r"Score-P (\S+)", output_of([command, "--version"]) or "")
    if version is None:
        raise TracewindError(
            f"'{command} --version' does not name a Score-P. Load the modules that it was built with."
        )
    return Scorep(version[1], Path(command).resolve().parent)
