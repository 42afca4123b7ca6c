"""Decides whether this process can be recorded."""

import os
import sys
from pathlib import Path
from typing import Any

from . import REFUSAL_FILE, refusal_of


def start(charm4py: Any) -> None:
    parts = Path(os.environ["TRACEWIND_PARTS"])
    if refusal := refusal_of(charm4py.charm4py_version):
        (parts / REFUSAL_FILE).write_text(refusal)
        sys.stderr.flush()
        os._exit(1)
    if hasattr(charm4py, "charm"):  # with CHARM_NOLOAD the package is an empty shell
        from .hooks import install

        install(parts, os.environ["TRACEWIND_CLOCK"])
