"""The whole pipeline on a small real program."""

import tempfile
from pathlib import Path

from ..analysis import Comparison
from ..datasets import DEMO_RANKS, build_demo
from ..replay import ENGINE
from .arguments import StoreLike, store_at
from .border import public
from .predicting import compare
from .recording import capture
from .reporter import SILENT, Reporter


@public
def demo(*, store: StoreLike = None, reporter: Reporter = SILENT) -> Comparison:
    """Captures a heat solver, and compares it on the torus, the fat-tree and the dragonfly."""
    ENGINE.require()
    store = store_at(store)
    reporter.note(f"Capturing a heat solver on {DEMO_RANKS} ranks")
    with tempfile.TemporaryDirectory(prefix="tracewind-") as directory:
        command = [str(build_demo(Path(directory)))]
        run = capture(command, name=store.free_name("demo"), ranks=DEMO_RANKS, store=store, reporter=reporter)
    return compare(run.name, ["torus", "fattree", "dragonfly"], store=store, reporter=reporter)
