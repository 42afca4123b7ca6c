"""Replacing GCC's libgomp, and what is said when OpenMP cannot be recorded."""

import json
import os
import subprocess

import pytest

from tracewind.capture import diagnose
from tracewind.capture.openmp import calls_openmp, libraries
from tracewind.store.errors import TracewindError


def problems_of(trace):
    rows = json.loads(trace.properties.get("TRACEWIND::PROBLEMS", "[]"))
    return {code: (severity, message) for code, severity, _, message in rows}


@pytest.fixture
def hybrid(program):
    return program("omp_task_mpi", "-fopenmp")


@pytest.fixture
def without_libomp(monkeypatch):
    monkeypatch.setattr(libraries, "_SYSTEM_FOLDERS", ())
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)


def test_the_replacement_is_in_the_runs_problems_once(lab, program):
    fortran = program("fortran_diamond", "-fopenmp", compiler="gfortran")
    shown = lab.cli("capture", "--name", "diamond", "--", fortran).stderr

    found = json.loads(
        lab.cli("query", "--format", "json", "FROM problems WHERE message LIKE '%libgomp%'").stdout
    )
    assert [(row["code"], row["severity"]) for row in found] == [("libgomp_replaced", "info")]
    assert shown.count("libomp.so") == 1


def test_off_keeps_libgomp_and_records_only_mpi(capture, hybrid):
    trace, shown = capture([hybrid], ranks=2, openmp="off")

    assert (len(trace.sends()), trace.select("THREAD_FORK")) == (12, [])
    assert list(problems_of(trace)) == ["openmp_unrecorded"]
    assert "Warning: The program has OpenMP, whose threads and tasks are not in the trace" in shown


def test_a_script_hides_libgomp_until_openmp_is_on(capture, hybrid, tmp_path):
    script = ["sh", "-c", f"exec {hybrid} "]
    trace, _ = capture(script, ranks=2)
    severity, message = problems_of(trace)["openmp_unrecorded"]
    assert (severity, message.endswith("Capture it with --openmp on.")) == ("warning", True)

    (tmp_path / "trace").rename(tmp_path / "first")
    trace, _ = capture(script, ranks=2, openmp="on")
    assert len(trace.select("THREAD_TASK_COMPLETE")) == 2 * 18
    assert "libgomp_replaced" in problems_of(trace)
    assert "openmp_unrecorded" not in problems_of(trace)


def test_a_function_that_libomp_lacks_is_found_behind_a_script_too(capture, program):
    linked = program("omp_constructs", "-fopenmp", "-Wl,-u,omp_fulfill_event", compiler="gcc")
    trace, _ = capture(["sh", "-c", f"exec {linked} deferral"], openmp="on")

    assert "calls omp_fulfill_event" in problems_of(trace)["openmp_mixed"][1]


def test_a_command_shows_whether_it_has_parallel_regions(program, hybrid, tmp_path):
    assert calls_openmp(["env", hybrid], tmp_path)
    assert not calls_openmp([program("pingpong", "-Wl,--no-as-needed", "-lgomp")], tmp_path)


def test_an_mpi_program_that_is_merely_linked_to_libgomp_is_plain_mpi(capture, program):
    trace, shown = capture([program("pingpong", "-Wl,--no-as-needed", "-lgomp")], ranks=2)

    assert (problems_of(trace), len(trace.definitions["LOCATION"])) == ({}, 2)
    assert "TRACEWIND::TASK_DEPENDENCES" not in trace.properties
    assert "OpenMP" not in shown


@pytest.mark.usefixtures("without_libomp")
def test_without_libomp_mpi_is_still_recorded_and_the_remedy_is_named(capture, hybrid):
    trace, _ = capture([hybrid], ranks=2)

    severity, message = problems_of(trace)["openmp_unrecorded"]
    assert (len(trace.sends()), severity) == (12, "warning")
    assert "apt-get install libomp" in message
    [finding] = [finding for finding in diagnose() if "libomp" in finding.name]
    assert not finding.present
    assert "apt-get install libomp" in finding.detail


def test_a_static_libgomp_is_reported(capture, program):
    archive = subprocess.check_output(["gcc", "-print-file-name=libgomp.a"], text=True).strip()
    trace, _ = capture([program("omp_task_mpi", "-fopenmp", archive, "-s")], ranks=2)

    assert "linked into omp_task_mpi statically" in problems_of(trace)["openmp_unrecorded"][1]


@pytest.mark.parametrize(
    ("name", "options", "openmp", "message"),
    [
        ("omp_detach", (), "auto", "Nothing was recorded.*calls omp_fulfill_event.*Build it with Clang"),
        ("omp_detach", (), "on", "^The program calls omp_fulfill_event"),
        ("omp_detach", (), "off", "Nothing was recorded.*--openmp is off"),
        ("omp_detach", ("-static", "-w"), "auto", "Nothing was recorded.*statically.*without -static"),
        ("omp_detach", (), "of", "Unknown OpenMP mode 'of'"),
    ],
)
def test_without_mpi_a_runtime_that_cannot_be_followed_is_an_error(
    capture, program, name, options, openmp, message
):
    with pytest.raises(TracewindError, match=message):
        capture([program(name, "-fopenmp", *options, compiler="gcc")], openmp=openmp)


def test_clang_runs_detached_tasks_with_a_warning(capture, program):
    trace, shown = capture([program("omp_detach", "-fopenmp", compiler="clang-19")])

    assert len(trace.select("THREAD_TASK_COMPLETE")) == 1
    assert "Warning: A task with `detach`" in shown
    assert problems_of(trace)["detached_task"][0] == "warning"


def test_a_libomp_that_is_none_is_refused(capture, program, monkeypatch):
    monkeypatch.setenv("TRACEWIND_LIBOMP", __file__)
    with pytest.raises(TracewindError, match=r"TRACEWIND_LIBOMP names .* not an OpenMP runtime"):
        capture([program("omp_detach", "-fopenmp", compiler="gcc")], openmp="on")


def test_several_processes_without_mpi_are_refused(capture, program):
    with pytest.raises(TracewindError, match="ran 2 OpenMP processes without MPI"):
        capture([program("fortran_diamond", "-fopenmp", compiler="gfortran")], ranks=2)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_bound_threads_spread_as_they_would_under_libgomp(capture, program, monkeypatch, capfd):
    monkeypatch.setenv("OMP_PROC_BIND", "spread")
    capture([program("omp_constructs", "-fopenmp", "-O2", "-g", compiler="gcc"), "cores"])

    assert len(set(capfd.readouterr().out.split())) == 2
