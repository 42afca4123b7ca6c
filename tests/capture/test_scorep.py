"""The Score-P back end, with the real Score-P from PATH."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support.otf2_print import read_trace
from tracewind.capture import diagnose, record
from tracewind.store.errors import TracewindError

pytestmark = pytest.mark.skipif(not shutil.which("scorep"), reason="Score-P is not on PATH")

FAILED, BAD_INPUT = 1, 2
MELT = Path("/usr/share/lammps/examples/melt/in.melt")

# Keeps 60 handles of the kind that its argument names, which is more than Score-P allows by itself.
HOARDER = """
#include <mpi.h>
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm comm;
  MPI_Group world, group;
  MPI_Win window;
  void* memory;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  for (int i = 0; i < 60; i++) {
    if (argv[1][0] == 'C') MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    if (argv[1][0] == 'G') MPI_Group_incl(world, 1, (int[]){0}, &group);
    if (argv[1][0] == 'W') MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
  }
  MPI_Finalize();
}
"""


@pytest.fixture(scope="module")
def instrumented(program):
    return lambda name: program(name, "-O1", compiler="scorep-mpicc")


@pytest.fixture(params=["instrumented", "preloaded"])
def either(request, program, instrumented):
    return instrumented if request.param == "instrumented" else program


@pytest.fixture
def refused(tmp_path):
    def check(message, command, status=BAD_INPUT, ranks=1):
        with pytest.raises(TracewindError, match=message) as raised:
            record(command, tmp_path / "trace", ranks=ranks, backend="scorep", cwd=tmp_path)
        assert raised.value.exit_status == status
        assert not (tmp_path / "trace").exists()

    return check


def compiled(source: Path, text: str, *compiler: str) -> str:
    source.write_text(text)
    subprocess.run([*compiler, source.name, "-o", source.stem], cwd=source.parent, check=True)
    return str(source.with_suffix(""))


def test_doctor_names_the_version():
    [finding] = [finding for finding in diagnose() if "Score-P" in finding.name]

    assert finding.detail == subprocess.check_output(["scorep", "--version"], text=True).strip()


def test_a_capture_leaves_only_its_archive(either, tmp_path):
    recording = record([either("pingpong")], tmp_path, ranks=2, backend="scorep", cwd=tmp_path)

    assert (recording.anchor, recording.backend) == (tmp_path / "traces.otf2", "scorep")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["traces", "traces.def", "traces.otf2"]
    assert sum(send.number("Length") for send in read_trace(recording.anchor).sends()) == 22_302_880


def test_auto_finds_an_instrumented_program_behind_a_launcher(capture, instrumented, mpirun):
    trace, shown = capture([*mpirun, "-n", "2", instrumented("pingpong")])

    assert "Used Score-P, because" in shown
    assert len(trace.calls("main")) == 2


def test_preloading_passes_through_shells_and_is_silent_in_them(capture, program, mpirun, capfd):
    script = f"echo before | cat && {shlex.join([*mpirun, '-n', '2', 'env', program('pingpong')])} && ls -d /"

    trace, _ = capture(["bash", "-c", script], backend="scorep")

    assert len(trace.sends()) == 80
    assert capfd.readouterr() == ("before\n/\n", "")


def test_the_preload_is_built_once_in_the_cache_and_paths_may_be_awkward(program, tmp_path, monkeypatch):
    home = tmp_path / "a folder: $with, 'everything'"
    (home / "bin").mkdir(parents=True)
    executable = shutil.copy(program("pingpong"), home / "bin" / "ping pong")
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))

    def builds(name: str) -> bool:
        shown = []
        recording = record([str(executable)], home / name, ranks=2, backend="scorep", notify=shown.append)
        assert len(read_trace(recording.anchor).sends()) == 80
        return any(line.startswith("Preparing Score-P") for line in shown)

    assert [builds("first"), builds("second")] == [True, False]
    assert list((home / "bin").iterdir()) == [executable]


def test_each_thread_of_a_preloaded_program_has_its_own_location(capture, program):
    trace, _ = capture([program("omp_thread_multiple", "-fopenmp")], ranks=2, backend="scorep")

    threads = [0, 1, 1 << 32, (1 << 32) + 1]
    assert [len(trace.calls("MPI_Sendrecv", thread)) for thread in threads] == [5, 5, 5, 5]


def test_a_profile_that_was_asked_for_is_kept(capture, instrumented, tmp_path, monkeypatch):
    monkeypatch.setenv("SCOREP_ENABLE_PROFILING", "true")

    capture([instrumented("pingpong")], ranks=2)

    assert (tmp_path / "trace" / "profile.cubex").exists()


def test_messages_are_recorded_though_their_group_was_off(capture, instrumented, monkeypatch):
    monkeypatch.setenv("SCOREP_MPI_ENABLE_GROUPS", "all,~p2p")

    trace, _ = capture([instrumented("pingpong")], ranks=2)

    assert len(trace.sends()) == 80


@pytest.mark.parametrize("own_launcher", [False, True])
@pytest.mark.parametrize("crowded", [False, True])
def test_more_ranks_than_cores_is_a_warning(capture, instrumented, mpirun, own_launcher, crowded):
    ranks = 2 if crowded else 1
    command = [instrumented("behaviours"), "nothing"]
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        if own_launcher:
            _, shown = capture([*mpirun, "-n", str(ranks), *command])
        else:
            _, shown = capture(command, ranks=ranks)
    finally:
        os.sched_setaffinity(0, cores)

    assert ("Warning" in shown) == crowded
    assert ("2 ranks share 1 core" in shown) == crowded


@pytest.mark.parametrize(("memory", "flushes"), [("2M", True), ("", False)])
def test_a_buffer_flush_is_a_warning(instrumented, tmp_path, monkeypatch, memory, flushes):
    monkeypatch.setenv("SCOREP_TOTAL_MEMORY", memory)
    shown = []

    # More than Score-P's own buffer holds.
    record([instrumented("behaviours"), "barriers", "600000"], tmp_path, ranks=1, notify=shown.append)

    assert any(re.match("Warning: .*Raise SCOREP_TOTAL_MEMORY", line) for line in shown) == flushes


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("SCOREP_TOTAL_MEMORY=1M", "ran out of memory with SCOREP_TOTAL_MEMORY=1M"),
        ("SCOREP_TOTAL_MEMORY=lots", "refused one of the SCOREP_"),
        ("SCOREP_FILTERING_FILE=missing", "cannot read its filter file"),
    ],
)
def test_a_bad_setting_has_a_remedy(refused, either, monkeypatch, setting, message):
    command = [either("behaviours"), "nothing"]
    monkeypatch.setenv(*setting.split("="))

    refused(message, command)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("SCOREP_EXPERIMENT_DIRECTORY=no/such/folder", "cannot create its experiment directory"),
        ("SCOREP_EXPERIMENT_DIRECTORY=taken SCOREP_OVERWRITE_EXPERIMENT_DIRECTORY=0", "may not replace it"),
        ("SCOREP_ENABLE_TRACING=0", "wrote no trace"),
    ],
)
def test_settings_made_inside_the_command_have_a_remedy(refused, instrumented, tmp_path, settings, message):
    (tmp_path / "taken").mkdir()

    refused(message, ["env", *settings.split(), instrumented("behaviours"), "nothing"])


@pytest.mark.parametrize("kind", ["COMMUNICATORS", "GROUPS", "WINDOWS"])
def test_limits_on_handles_are_raised_and_have_a_remedy(refused, tmp_path, monkeypatch, kind):
    command = [compiled(tmp_path / "hoarder.c", HOARDER, "mpicc"), kind]
    record(command, tmp_path / "roomy", ranks=1, backend="scorep")

    monkeypatch.setenv(f"SCOREP_MPI_MAX_{kind}", "50")
    refused(f"Raise SCOREP_MPI_MAX_{kind}, which was 50", command)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("exit 3", "failed with exit status 3"),
        ("abort 5", r"called MPI_Abort \(exit status 5\)"),
        ("abort 0", "called MPI_Abort"),
        ("kill", "SIGKILL"),
    ],
)
def test_a_run_that_fails_leaves_nothing(refused, either, arguments, message):
    refused(message, [either("behaviours"), *arguments.split()], FAILED, ranks=2)


def test_a_trace_that_is_cut_short_in_silence_is_refused(refused, either):
    command = ["env", "--ignore-signal=XFSZ", either("behaviours"), "full_disk", "1000", "10000"]

    refused("could not write the whole trace", command)


def test_a_command_must_hold_one_mpi_job(refused, either, mpirun):
    job = shlex.join([*mpirun, "-n", "1", either("behaviours"), "nothing"])

    refused("more than one measurement", ["sh", "-c", f"{job}; {job}"], ranks=None)
    refused("no process of 'true' called MPI_Init", ["true"])


@pytest.mark.skipif(not shutil.which("gfortran"), reason="There is no Fortran compiler")
@pytest.mark.parametrize("compiler", ["mpif90", "scorep mpif90"])
def test_mpi_f08_needs_score_p_9(refused, tmp_path, compiler):
    if not re.search(r" [6-8]\.", subprocess.check_output(["scorep", "--version"], text=True)):
        pytest.skip("This Score-P records mpi_f08")
    text = "use mpi_f08\ncall MPI_Init()\ncall MPI_Finalize()\nend\n"

    refused("only from version 9.0", [compiled(tmp_path / "modern.f90", text, *compiler.split())])


@pytest.mark.skipif(not shutil.which("mpicc.mpich"), reason="MPICH is not installed beside Open MPI")
def test_score_p_is_not_preloaded_into_a_program_of_another_mpi(refused, program):
    refused("was built for another", [program("pingpong", "-O1", compiler="mpicc.mpich")])


def test_an_interrupt_ends_every_process_and_leaves_nothing(lab, either):
    options = ["--backend", "scorep", "-o", lab.directory / "trace", "-n", 2]
    command = lab.command("capture", *options, "--", either("behaviours"), "hang")

    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as capturing:
        ranks = [int(capturing.stdout.readline()) for _ in range(2)]
        os.killpg(capturing.pid, signal.SIGINT)
        assert capturing.wait() == 130

    assert not any(Path(f"/proc/{rank}").exists() for rank in ranks)
    assert list(lab.directory.iterdir()) == []


def test_lammps_is_recorded_unmodified_and_replays(lab):
    script = re.sub(r"(?m)^run\s.*", "run 40", MELT.read_text())
    (lab.directory / "in.melt").write_text(re.sub(r"(?m)^thermo\s.*", "thermo 10", script))

    lab.cli("capture", "--backend", "scorep", "--name", "melt", "-n", 8, "--", "lmp", "-in", "in.melt")
    [replay] = json.loads(lab.cli("compare", "melt", "--platform", "torus", "--json").stdout)["runs"]

    totals = "SELECT count(recv_ns), sum(bytes) FROM messages WHERE {run}"
    assert lab.rows(lab.store.open("melt"), totals) == [(4_224, 31_959_632)]
    assert replay["complete"]
    assert replay["time"]["transfer_ns"] > 0
