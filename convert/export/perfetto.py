"""A run as a Perfetto trace."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from ...store.errors import TracewindError
from ...store.run import Run
from ...store.session import run_script
from . import _perfetto
from .destination import head_of, staged_file
from .timeline import SQL, Row, Timeline, open_timeline

# The first track's description, which follows a few bytes of framing.
_SIGNATURE = "Exported by Tracewind"
_MOST_FRAMING_BYTES = 16


def export_perfetto(run: Run, output: Path, force: bool, on_progress: Callable[[float], None]) -> Path:
    if output.is_dir():
        raise TracewindError(f"{output} is a folder. Name a file with -o, such as {run.name}.pftrace.")
    with staged_file(output, _is_exported, force=force) as file:
        _write(run, file, on_progress)
    return output


def _is_exported(path: Path) -> bool:
    field = b"\x72" + bytes([len(_SIGNATURE)]) + _SIGNATURE.encode()
    return field in head_of(path, _MOST_FRAMING_BYTES + len(field))


def _write(run: Run, path: Path, on_progress: Callable[[float], None]) -> None:
    with open_timeline(run, path.parent, on_progress) as timeline, path.open("wb") as file:
        run_script(timeline.session, SQL / "perfetto_marks.sql")
        trace = _perfetto.Trace(file.write, timeline.title, _SIGNATURE)
        _add_tracks(trace, timeline)
        _add_names(trace, timeline)
        trace.write_events(timeline.edges(), timeline.batches("marks"), timeline.batches("samples"))


def _add_tracks(trace: _perfetto.Trace, timeline: Timeline) -> None:
    counters = defaultdict(list)
    for counter in timeline.rows(
        "FROM (SELECT DISTINCT location, counter FROM metrics) JOIN counters USING (counter) ORDER BY counter"
    ):
        counters[counter["location"]].append(counter)
    for lane in timeline.rows("FROM lanes ORDER BY rank, thread, location"):
        location, label = lane["location"], _label(lane)
        if lane["first_position"] is not None:
            is_placed = lane["thread"] == 0 and lane["node"]
            trace.add_track(location, f"{label} ({lane['node']})" if is_placed else label)
        for counter in counters[location]:
            name = f"{label}: {counter['name']}"
            trace.add_counter_track(location, counter["counter"], name, counter["unit"] or "")


def _label(lane: Row) -> str:
    """Perfetto merges tracks of one name, and a trace's own names need not differ."""
    if lane["thread"] is not None:
        return f"Rank {lane['rank']}" + (f", thread {lane['thread']}" if lane["thread"] else "")
    owner = "" if lane["rank"] is None else f"Rank {lane['rank']}, "
    return f"{owner}{lane['name']} (location {lane['location']})"


def _add_names(trace: _perfetto.Trace, timeline: Timeline) -> None:
    for path in timeline.rows("FROM paths WHERE kind != 'before'"):
        trace.add_name(path["path"], path["name"], path["kind"])
        if path["file"] or path["caller"]:
            function = path["caller"] or path["name"]
            trace.add_source(path["path"], function, path["file"] or "", path["line"] or 0)
    for mark in timeline.rows("FROM mark_names ORDER BY name"):
        trace.add_name(mark["name"], mark["op"], "communication")
