"""A run as an OTF2 archive, which other tools read as one of Score-P's, and `convert` as one of our recorder's."""

from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from ...store.run import Run
from ...store.session import run_script
from ..inheritance import EXPORTED, properties_of
from ..reading import READER
from .destination import head_of, staged_folder
from .handles import Handles
from .otf2_definitions import UNDEFINED, Definitions
from .otf2_regions import Regions
from .timeline import SQL, Row, Timeline, open_timeline

if TYPE_CHECKING:
    from ._otf2 import Archive

_ANCHOR = "traces.otf2"
_ENTRIES = ("traces", "traces.def", _ANCHOR)
_LONGEST_ANCHOR_BYTES = 1 << 18
_WRITER = replace(READER, name="OTF2 writer", module="tracewind.convert.export._otf2", needed_for="export")
_LONGEST_NAME_BYTES = 1 << 18
_MOST_BYTES_PER_MEMBER = 10


def export_otf2(run: Run, output: Path, force: bool, on_progress: Callable[[float], None]) -> Path:
    """`output` is the archive's folder, or the anchor file in it."""
    _WRITER.require()
    if output.name == _ANCHOR and not output.is_dir():
        output = output.parent
    with staged_folder(output, _ENTRIES, _is_exported, force=force) as folder:
        _write(run, folder, on_progress)
    return output / _ANCHOR


def _is_exported(entry: Path) -> bool:
    """The anchor tells an export from a recording, which may be the only copy."""
    anchor = head_of(entry.with_name(_ANCHOR), _LONGEST_ANCHOR_BYTES)
    files = entry.iterdir() if entry.is_dir() else []
    return f"\0{EXPORTED}\0".encode() in anchor and all(
        file.is_file() and file.suffix in (".evt", ".def") for file in files
    )


def _write(run: Run, folder: Path, on_progress: Callable[[float], None]) -> None:
    from . import _otf2

    with open_timeline(run, folder.parent, on_progress) as timeline:
        handles, regions = Handles(timeline), Regions(timeline.rows("FROM paths ORDER BY path"))
        _view_records(timeline, handles, regions)
        lanes = timeline.rows("FROM lanes ORDER BY lane")
        mains = _main_locations(lanes, run.manifest.ranks)
        archive = _otf2.Archive(folder, _LONGEST_NAME_BYTES + _MOST_BYTES_PER_MEMBER * len(mains))
        _describe(archive, timeline)
        definitions = Definitions(archive)
        definitions.add_basics(run.manifest.duration_ns)

        streams = timeline.edges(), timeline.batches("records"), timeline.batches("samples")
        writer = _otf2.EventWriter(archive, regions.calls, *streams)
        program = {lane["location"]: definitions.string(run.name) for lane in mains or lanes}
        events = {
            location: writer.write_location(
                location, program.get(location, UNDEFINED), run.manifest.duration_ns
            )
            for location in (lane["location"] for lane in lanes)
        }

        definitions.add_system(run.manifest.platform or "machine", mains, lanes, events)
        definitions.add_regions(regions.ids)
        definitions.add_counters(timeline.rows("FROM counters ORDER BY counter"))
        epochs = timeline.rows('SELECT DISTINCT "group", ranks FROM group_syncs ORDER BY "group"')
        definitions.add_groups(mains, (tuple(epoch["ranks"]) for epoch in epochs))
        definitions.add_handles(handles)
        archive.close()


def _view_records(timeline: Timeline, handles: Handles, regions: Regions) -> None:
    timeline.session.execute("SET VARIABLE comm_self = ?", [handles.alone])
    timeline.session.execute("SET VARIABLE known_by_records = ?::INT[]", [regions.known_by_records])
    for script in ("kinds", "messages", "collectives", "rma", "records"):
        run_script(timeline.session, SQL / f"otf2_{script}.sql")


def _main_locations(lanes: list[Row], ranks: int) -> list[Row]:
    """Each rank's main thread. OTF2 knows a rank only by one, so an empty one joins `lanes` where there is none."""
    mains = {lane["rank"]: lane for lane in lanes if lane["thread"] == 0}
    taken = {lane["location"] for lane in lanes}
    free = (location for location in count() if location not in taken)
    for rank in sorted(set(range(ranks)) - set(mains)):
        mains[rank] = {
            "location": next(free),
            "rank": rank,
            "kind": "thread",
            "name": "Master thread",
            "node": None,
        }
        lanes.append(mains[rank])
    return [mains[rank] for rank in range(ranks)]


def _describe(archive: "Archive", timeline: Timeline) -> None:
    manifest = timeline.run.manifest
    archive.set_creator(f"Tracewind {version('tracewind')}")
    archive.set_description(timeline.title)
    archive.set_machine_name(manifest.platform or "")
    properties = {
        **properties_of(timeline.run),
        "OTF2::MPI_COMMUNICATION_COMPLETE": "true" if manifest.complete else "false",
        # A replay's times are those of a machine with a core for each rank, whatever its source's clock was.
        "TRACEWIND::CLOCK": "wall" if manifest.times_are_real else "cpu",
    }
    for name, value in properties.items():
        archive.set_property(name, value, False)
