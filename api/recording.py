"""From a program, or an OTF2 archive, to a stored run."""

from collections.abc import Sequence
from pathlib import Path
from typing import IO

from ..capture import Recording, record
from ..convert import READER, convert_archive, find_anchor
from ..store.run import Run
from .arguments import PathLike, StoreLike, store_at
from .reporter import SILENT, Reporter

Window = tuple[float, float | None]  # seconds after MPI_Init: the start, and the end if any


def capture(
    command: Sequence[str],
    *,
    name: str,
    ranks: int | None = None,
    backend: str = "auto",
    clock: str = "auto",
    window: Window | None = None,
    stdout: IO[bytes] | int | None = None,
    store: StoreLike = None,
    reporter: Reporter = SILENT,
) -> Run:
    """Records `command` and stores it as the run `name`, which keeps the archive in its folder `otf2`.

    With `ranks`, the command is launched on that many; without, it is run as it stands.
    """
    READER.require()
    with store_at(store).draft(name) as draft:
        recording = capture_archive(
            command,
            draft.directory / "otf2",
            ranks=ranks,
            backend=backend,
            clock=clock,
            window=window,
            stdout=stdout,
            reporter=reporter,
        )
        provenance = {"command": list(command), "backend": recording.backend}
        with reporter.working("Converting the trace"):
            return convert_archive(recording.anchor, draft, provenance)


def capture_archive(
    command: Sequence[str],
    directory: PathLike,
    *,
    ranks: int | None = None,
    backend: str = "auto",
    clock: str = "auto",
    window: Window | None = None,
    stdout: IO[bytes] | int | None = None,
    reporter: Reporter = SILENT,
) -> Recording:
    """Records `command` as `capture` does, but leaves only the OTF2 archive, in `directory`."""
    return record(
        command,
        Path(directory),
        ranks=ranks,
        backend=backend,
        clock=clock,
        window=window,
        notify=reporter.note,
        stdout=stdout,
    )


def convert(
    path: PathLike,
    *,
    name: str | None = None,
    salvage: bool = False,
    store: StoreLike = None,
    reporter: Reporter = SILENT,
) -> Run:
    """Stores the OTF2 archive at `path`, an anchor file or its folder. The run takes its name by default."""
    store = store_at(store)
    anchor = find_anchor(Path(path)).absolute()
    if name is None:
        name = store.free_name(anchor.resolve().parent.name if anchor.stem == "traces" else anchor.stem)
    with store.draft(name) as draft, reporter.working("Converting the trace"):
        return convert_archive(anchor, draft, {"archive": str(anchor)}, salvage=salvage)
