"""An export passes otf2-print -Werror, and converts back to the same program."""

import pytest

from support.exports import export_and_convert, program_of
from support.files import REFERENCE_TRACES, ROOT, shared
from support.openmp import write_openmp_trace
from support.otf2_print import read_trace, total
from support.programs import MACHINES, random_program
from tracewind import api

REFERENCES = sorted(anchor.parent.name for anchor in REFERENCE_TRACES.glob("*/traces.otf2"))
OTHERS = sorted(
    f"{folder}/{anchor.parent.name}"
    for folder in ("public-traces", "scorep-traces")
    for anchor in (ROOT.parent / "shared" / folder).glob("*/*.otf2")
    if anchor.parent.name not in REFERENCES
)


def assert_comes_back(lab, run):
    back = export_and_convert(lab, run)
    before, after = program_of(run), program_of(back)
    has_tasks = run.row_count("tasks") > 0
    if has_tasks:
        for program in (before, after):
            program["spans"] = program["spans"].drop_columns(["phase", "activity"])

    assert [table for table in before if not before[table].equals(after[table])] == []
    assert back.manifest.ranks == run.manifest.ranks
    assert back.manifest.complete == (run.manifest.complete and not has_tasks)
    return back


@pytest.mark.parametrize("name", REFERENCES)
def test_a_recording_and_its_replay_come_back(lab, name):
    recording = lab.convert(REFERENCE_TRACES / name)

    assert_comes_back(lab, recording)
    assert_comes_back(lab, lab.replay(recording, "dragonfly"))


@pytest.mark.parametrize("name", OTHERS)
def test_other_peoples_archives_come_back(lab, name):
    assert_comes_back(lab, lab.convert(shared(name)))


@pytest.mark.parametrize("seed", range(3))
def test_the_replay_of_a_random_program_comes_back(lab, seed):
    replay = lab.replay(lab.record(12, random_program(seed, 12)), lab.platform(*MACHINES[seed]))

    back = assert_comes_back(lab, replay)

    assert back.manifest.elapsed_ns == replay.manifest.elapsed_ns


def test_otf2_print_finds_the_predicted_times(lab):
    def program(mpi):
        with mpi.region("swap"):
            mpi.send(1, 1_000_000) if mpi.rank == 0 else mpi.recv(0)

    replay = lab.replay(lab.record(2, program))
    [(sent_ns, received_ns)] = lab.rows(replay, "SELECT send_ns, recv_ns FROM messages WHERE {run}")

    trace = read_trace(api.export(replay.name, "otf2", lab.directory / "out", store=lab.store).path)

    [send], [receive] = trace.sends(within="swap"), trace.receives(within="swap")
    assert (send.time, receive.time) == (sent_ns, received_ns)
    assert receive.time - send.time == pytest.approx(1_001_000, rel=0.01)
    assert total([send]) == total([receive]) == (1, 1_000_000)


def test_what_comes_back_says_that_its_times_are_predicted(lab):
    replay = lab.replay(lab.convert(REFERENCE_TRACES / "pingpong"), "torus")

    messages = {problem.code: problem.message for problem in export_and_convert(lab, replay).problems()}

    assert "a prediction for torus" in messages["predicted_times"]


def test_an_incomplete_run_stays_incomplete(lab):
    run = lab.record(2, lambda mpi: mpi.send(1, 8) if mpi.rank == 0 else mpi.compute(1))
    errors = [problem for problem in run.problems() if problem.severity == "error"]

    back = export_and_convert(lab, run)

    assert errors
    assert not back.manifest.complete
    assert {error.code for error in errors} <= {problem.code for problem in back.problems()}


def test_a_run_with_tasks_exports_for_viewing_and_what_comes_back_is_not_replayed(lab):
    def program(omp):
        with omp.single(2), omp.task():
            omp.compute(100)

    run = lab.convert(write_openmp_trace(lab.directory / "trace", program))

    exported = api.export(run.name, "otf2", lab.directory / "out", store=lab.store)

    assert [problem.code for problem in exported.problems] == ["exported_tasks"]
    with pytest.raises(api.TracewindError, match="Replay the run that it was exported from"):
        lab.replay(assert_comes_back(lab, run))
