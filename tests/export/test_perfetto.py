import pytest

from support.files import REFERENCE_TRACES
from support.openmp import write_openmp_trace
from support.otf2_print import read_trace
from support.perfetto import read_picture
from support.programs import random_program
from tracewind import api

HOSTILE = '<b>"it\'s"\n$(x) \u00e9'


def picture_of(lab, run):
    return read_picture(api.export(run.name, "perfetto", lab.directory / "out.pftrace", store=lab.store).path)


def test_a_message_is_an_arrow_from_its_send_to_its_receive(lab):
    def program(mpi):
        with mpi.region(HOSTILE):
            mpi.compute(500)
            mpi.send(1, 1_000_000) if mpi.rank == 0 else mpi.recv(0)

    picture = picture_of(lab, lab.replay(lab.record(2, program)))

    arrival_ns = pytest.approx(500 + 1_001_000, rel=0.01)
    assert picture.arrows == [("Rank 0 (node-0)", 500, "Rank 1 (node-1)", arrival_ns, 1_000_000)]
    assert ("Rank 1 (node-1)", HOSTILE, 0, arrival_ns) in picture.slices
    assert "predicted on" in picture.title


@pytest.mark.parametrize("name", ["halo", "wildcard_polling", "rma", "pingpong_metrics"])
def test_a_recording_has_the_regions_and_messages_that_otf2_print_finds(lab, name):
    trace = read_trace(REFERENCE_TRACES / name / "traces.otf2")

    picture = picture_of(lab, lab.convert(REFERENCE_TRACES / name))

    assert sorted(each[1] for each in picture.slices) == sorted(
        each.path[-1] for each in trace.select("ENTER")
    )
    assert sorted(each[-1] for each in picture.arrows) == sorted(
        each.number("Length") for each in trace.receives()
    )
    assert bool(picture.samples) == bool(trace.select("METRIC"))


def test_a_replay_keeps_every_arrow_and_its_times(lab):
    replay = lab.replay(lab.record(8, random_program(1, 8)))

    arrows = picture_of(lab, replay).arrows

    messages = lab.rows(replay, "SELECT send_ns, recv_ns, bytes FROM messages WHERE {run} ORDER BY ALL")
    assert sorted((sent_ns, came_ns, size) for _, sent_ns, _, came_ns, size in arrows) == messages


def test_a_task_is_a_slice_on_the_thread_that_ran_it(lab):
    def program(omp):
        with omp.single(2):
            omp.compute(20)
            with omp.task("stolen"):
                omp.compute(100)
            omp.compute(50)

    picture = picture_of(lab, lab.convert(write_openmp_trace(lab.directory / "trace", program)))

    assert ("Rank 0, thread 1", "!$omp task @stolen", 20, 120) in picture.slices
