import os
import random
import resource
import shutil
import subprocess

import pytest
from otf2.enums import Paradigm

from support.files import REFERENCE_TRACES
from support.large_trace import events_in, write_large_trace, write_many_locations
from tracewind import api

SOURCES = ["halo", "rma", "pingpong_metrics", "intercomm", "chunked"]
ROUNDS = int(os.environ.get("TRACEWIND_FUZZ_ROUNDS", "12"))


@pytest.fixture(scope="module")
def chunked(tmp_path_factory):
    """Two ranks, whose event files have three chunks each."""
    return write_large_trace(tmp_path_factory.mktemp("large") / "chunked", ranks=2, steps=2_000)


@pytest.fixture
def copy_of(lab, chunked):
    def copy(name):
        shutil.rmtree(lab.directory / "copy", ignore_errors=True)
        return shutil.copytree(
            chunked if name == "chunked" else REFERENCE_TRACES / name, lab.directory / "copy"
        )

    return copy


def files_of(archive):
    return sorted(path for path in archive.rglob("*") if path.is_file())


@pytest.mark.parametrize("file", ["traces.otf2", "traces.def", "traces/3.def", "traces/3.evt"])
@pytest.mark.parametrize("damage", ["cut", "empty", "missing"])
def test_a_cut_empty_or_missing_file_is_refused_by_its_name(lab, copy_of, file, damage):
    archive = copy_of("halo")
    if damage == "missing":
        (archive / file).unlink()
    else:
        os.truncate(archive / file, (archive / file).stat().st_size // 2 if damage == "cut" else 0)

    with pytest.raises(api.TracewindError, match=f"copy/{file}"):
        lab.convert(archive / "traces.otf2")

    assert lab.leftovers() == []


@pytest.mark.parametrize("name", SOURCES)
def test_no_cut_goes_unnoticed_even_where_it_looks_like_an_ending(lab, copy_of, name):
    chance = random.Random(name)
    for _ in range(3 * ROUNDS):
        file = chance.choice(files_of(archive := copy_of(name)))
        content = file.read_bytes()
        # The anchor's last byte lies beyond its end mark, and holds nothing.
        length = chance.randrange(len(content) - (file.suffix == ".otf2"))
        false_ending = content.rfind(b"\x02\x01", 0, length)
        file.write_bytes(
            content[: false_ending + 2 if false_ending > 0 and chance.random() < 0.5 else length]
        )

        with pytest.raises(api.TracewindError, match=file.name):
            lab.convert(archive)


@pytest.mark.parametrize("name", SOURCES)
def test_corruption_ends_in_a_run_or_a_refusal(lab, copy_of, name):
    chance = random.Random(name)
    refusals = 0
    for turn in range(ROUNDS):
        file = chance.choice(files_of(archive := copy_of(name)))
        content = bytearray(file.read_bytes())
        for _ in range(chance.choice([1, 3, 20])):
            content[chance.randrange(len(content))] = chance.choice([0, 255, chance.randrange(256)])
        file.write_bytes(content)
        try:
            run = api.convert(archive, salvage=turn % 3 == 0, store=lab.store)
            api.replay(run.name, "torus", allow_incomplete=True, store=lab.store)
        except api.TracewindError as refusal:
            assert "engine failed" not in str(refusal)  # noqa: PT017
            refusals += 1

    assert refusals > 0
    assert lab.leftovers() == lab.store.names()


@pytest.mark.parametrize("name", SOURCES)
def test_salvage_of_a_corrupt_location_keeps_all_the_others(lab, copy_of, name):
    chance = random.Random(f"salvage {name}")
    whole = lab.convert(copy_of(name))
    salvaged = 0
    for _ in range(ROUNDS // 2):
        file = chance.choice(files_of((archive := copy_of(name)) / "traces"))
        content = bytearray(file.read_bytes())
        place, length = chance.randrange(len(content)), chance.choice([1, 8, 200])
        content[place : place + length] = chance.choice(
            [bytes(length), b"\xff" * length, chance.randbytes(length)]
        )
        file.write_bytes(content[: chance.choice([None, chance.randint(place, len(content))])])

        run = api.convert(archive, salvage=True, store=lab.store)

        others = f"""SELECT rank, name, count(*) FROM spans WHERE {{run}} AND rank != {int(file.stem) % 2**32}
                     GROUP BY ALL ORDER BY ALL"""
        assert lab.rows(run, others) == lab.rows(whole, others)
        salvaged += any(str(file) in problem.message for problem in run.problems())

    assert salvaged > 0


@pytest.mark.parametrize("kept_share", [0.1, 0.5, 0.9])
def test_salvage_keeps_the_events_before_a_cut_and_invents_none(lab, copy_of, kept_share):
    whole = lab.convert(archive := copy_of("chunked"))
    file = archive / "traces" / "1.evt"
    os.truncate(file, int(file.stat().st_size * kept_share))
    before = file.read_bytes()

    run = api.convert(archive, salvage=True, store=lab.store)

    sends = "SELECT sender, bytes, send_ns FROM messages WHERE {run}"
    assert set(lab.rows(run, sends)) < set(lab.rows(whole, sends))
    assert run.manifest.events == pytest.approx(events_in(1, 2_000) * (1 + kept_share), rel=0.02)
    assert any(each.severity == "error" and str(file) in each.message for each in run.problems())
    assert not api.replay(run.name, "torus", allow_incomplete=True, store=lab.store).manifest.complete
    assert file.read_bytes() == before


def test_salvage_leaves_out_a_location_whose_files_are_lost(lab, copy_of):
    archive = copy_of("halo")
    (archive / "traces" / "2.evt").unlink()
    (archive / "traces" / "5.def").write_bytes(b"")

    run = api.convert(archive, salvage=True, store=lab.store)

    assert lab.value(run, "SELECT list(DISTINCT rank ORDER BY rank) FROM spans WHERE {run}") == [
        0,
        1,
        3,
        4,
        6,
        7,
    ]
    assert not run.manifest.complete


def test_nesting_and_names_past_their_limits_are_refused(lab):
    def too_deep(mpi):
        for _ in range(16_385):
            mpi.events.enter(0, mpi.archive.region("recurse", Paradigm.COMPILER))

    with pytest.raises(api.TracewindError, match="more than 16384 nested regions"):
        lab.record(1, too_deep)
    with pytest.raises(api.TracewindError, match="more than 65536 bytes in a name"):
        lab.record(1, lambda mpi: mpi.blocked(65_537 * "x", until_ns=1))


@pytest.mark.parametrize(
    ("locations", "reason"),
    [(2**20, r"traces/0\.\w+ is missing"), (2**20 + 1, "more than 1048576 locations")],
)
def test_locations_past_their_limit_are_refused_before_any_file_is_opened(lab, locations, reason):
    with pytest.raises(api.TracewindError, match=reason):
        lab.convert(write_many_locations(lab.directory / "wide", locations))

    assert lab.leftovers() == []


def run_under(lab, limit, most, *arguments):
    return subprocess.run(
        lab.command(*arguments),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(limit, (most, most)),
    )


def test_more_locations_than_open_files_convert(lab):
    archive = write_large_trace(lab.directory / "wide", ranks=4_096, steps=1)

    done = run_under(lab, resource.RLIMIT_NOFILE, 1_024, "convert", archive)

    assert f"{events_in(4_096, 1):,} events, 8,192 messages" in done.stdout


def test_a_write_that_fails_leaves_the_store_as_it_was(lab, chunked):
    kept = lab.convert(REFERENCE_TRACES / "pingpong")

    done = run_under(lab, resource.RLIMIT_FSIZE, 20_000, "convert", chunked)

    assert (done.returncode, done.stderr.count("Error: "), "free space" in done.stderr) == (2, 1, True)
    assert lab.leftovers() == [kept.name]


def test_an_anchor_that_claims_billions_of_properties_is_refused(lab, copy_of):
    anchor = copy_of("halo") / "traces.otf2"
    content = bytearray(anchor.read_bytes())
    content[content.index(b"OTF2::") - 1] = 127
    anchor.write_bytes(content)

    with pytest.raises(api.TracewindError, match="not a whole OTF2 anchor"):
        lab.convert(anchor)
