"""What `export` does alike in each format, and the Arrow tables."""

import json
import shutil
from pathlib import Path

import pyarrow as pa
import pytest

from support.files import REFERENCE_TRACES
from tracewind import api
from tracewind.capture import compile_program

FORMATS = pytest.mark.parametrize("kind", api.EXPORT_FORMATS)


@pytest.fixture
def halo(lab):
    return lab.convert(REFERENCE_TRACES / "halo")


def contents(path):
    return {file: file.read_bytes() for file in (path, *path.rglob("*")) if file.is_file()}


def test_each_arrow_file_holds_its_view_of_that_run_alone(lab, halo):
    replay = lab.replay(halo)

    folder = api.export(replay.name, "arrow", lab.directory / "out", store=lab.store).path

    tables = {file.stem: pa.ipc.open_file(file).read_all() for file in folder.iterdir()}
    assert (len(tables["messages"]), sum(tables["messages"]["bytes"].to_pylist())) == (320, 983_040)
    assert {"spans", "waits", "flows", "links", "breakdown", "runs"} <= set(tables)
    for view, table in tables.items():
        assert len(table) == lab.value(replay, f"SELECT count(*) FROM {view} WHERE {{run}}")


@FORMATS
def test_the_command_prints_the_path_to_open(lab, halo, kind):
    printed = lab.cli("export", "halo", "--format", kind, "-o", "new/it's $(x) \u00e9").stdout

    assert Path(printed.strip()).exists()
    assert printed.startswith(str(lab.directory / "new" / "it's $(x) \u00e9"))
    assert sorted(entry.name for entry in lab.directory.iterdir()) == ["new", "store"]


@FORMATS
def test_only_force_replaces_an_earlier_export(lab, halo, kind):
    output, other = lab.directory / "out", lab.convert(REFERENCE_TRACES / "pingpong")
    api.export("halo", kind, output, store=lab.store)
    earlier = contents(output)

    with pytest.raises(api.TracewindError, match="--force"):
        api.export(other.name, kind, output, store=lab.store)
    assert contents(output) == earlier

    api.export(other.name, kind, output, force=True, store=lab.store)
    assert contents(output) != earlier


@pytest.mark.parametrize(("kind", "name"), [("perfetto", "out"), ("arrow", "out/spans.arrow")])
def test_even_force_leaves_a_file_that_is_no_export(lab, halo, kind, name):
    own = lab.directory / name
    own.parent.mkdir(exist_ok=True)
    own.write_text("notes")

    with pytest.raises(api.TracewindError, match="not an earlier export"):
        api.export("halo", kind, lab.directory / "out", force=True, store=lab.store)
    assert contents(lab.directory / "out") == {own: b"notes"}


def test_even_force_leaves_a_recording(lab, halo):
    recording = shutil.copytree(REFERENCE_TRACES / "pingpong", lab.directory / "recording")
    earlier = contents(recording)

    with pytest.raises(api.TracewindError, match="not an earlier export"):
        api.export("halo", "otf2", recording, force=True, store=lab.store)
    assert contents(recording) == earlier


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["hallo", "--format", "otf2", "-o", "out"], "Did you mean 'halo'"),
        (["halo", "--format", "otf", "-o", "out"], "otf2"),
        (["halo", "--format", "arrow", "-o", "store/halo/out"], "inside a stored run"),
        (["halo", "--format", "perfetto", "-o", "."], "is a folder"),
        (["halo", "--format", "otf2", "-o", ""], "is empty"),
    ],
)
def test_bad_input_is_refused_with_a_remedy(lab, halo, arguments, advice):
    assert advice in lab.cli("export", *arguments, status=2).stderr
    assert [entry.name for entry in lab.directory.iterdir()] == ["store"]


def test_a_recording_under_the_cpu_clock_warns_and_stays_one(lab):
    compile_program(Path(__file__).parents[1] / "diagnosis/programs/imbalanced.c", lab.directory / "program")
    lab.cli("capture", "--name", "shared", "-n", 2, "--clock", "cpu", "--", "./program")

    done = lab.cli("export", "shared", "--format", "otf2", "-o", "out", "--json")

    assert "not real" in " ".join(done.stderr.split())
    assert not lab.convert(json.loads(done.stdout)["path"]).manifest.times_are_real
