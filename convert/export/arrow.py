"""A run as a folder of Arrow IPC files, one for each view."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import pyarrow as pa

from ...store.run import Run
from ...store.session import Session, stream
from .destination import staged_folder
from .timeline import MEMORY_LIMIT

# Those that show what a run stores. `query --format arrow` gives any other.
ARROW_VIEWS = (
    *("locations", "paths", "spans", "messages", "collectives", "rma", "tasks", "task_edges", "metrics"),
    *("breakdown", "waits", "flows", "flow_totals", "flow_links", "links", "problems", "runs"),
)
_RUN_KEY = "tracewind.run"


def export_arrow(
    run: Run,
    library: Session,
    views: Sequence[str],
    output: Path,
    force: bool,
    on_progress: Callable[[float], None],
) -> Path:
    """`library` is a session that shows this run alone. Files of an earlier export that `views` lack are removed."""
    metadata = {_RUN_KEY: run.name, "tracewind.manifest": json.dumps(asdict(run.manifest))}
    names = [f"{view}.arrow" for view in ARROW_VIEWS]
    library.execute(f"SET memory_limit = '{MEMORY_LIMIT}'")
    with staged_folder(output, names, _is_exported, force=force) as folder:
        folder.mkdir()
        for done, view in enumerate(views):
            on_progress(done / len(views))
            _write_file(folder / f"{view}.arrow", stream(library, f"FROM {view}"), metadata)
    return output


def _write_file(path: Path, batches: pa.RecordBatchReader, metadata: Mapping[str, str]) -> None:
    # Not compressed, so that every Arrow library reads it, and can map it into memory.
    with path.open("wb") as file, pa.ipc.new_file(file, batches.schema.with_metadata(metadata)) as writer:
        for batch in batches:
            writer.write_batch(batch)


def _is_exported(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with pa.OSFile(bytes(path)) as file:
            return _RUN_KEY.encode() in (pa.ipc.open_file(file).schema.metadata or {})
    except pa.ArrowInvalid:
        return False
