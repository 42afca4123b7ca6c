import json
import shlex
import subprocess
from pathlib import Path

import pytest

from support.files import REFERENCE_TRACES
from support.one_sided import Window
from support.timed import lasting
from tracewind import api
from tracewind.capture import compile_program

MS = 1_000_000
HOSTILE = "<b>[red]it's $(x)\x1b[2J operator="


def uneven(*phases):
    """Rank 0 takes the given time in each phase, and the others a millisecond."""

    def program(mpi):
        for phase, slowest_ms in phases:
            with mpi.region(phase):
                mpi.compute(slowest_ms * MS if mpi.rank == 0 else MS)
            mpi.collective("barrier")

    return program


def about(time_ns):
    """A barrier adds some microseconds."""
    return pytest.approx(time_ns, rel=0.01)


def analyze(lab, run, **options):
    return api.analyze(run.name, lab.platform(), store=lab.store, **options)


def test_causes_are_ranked_by_the_time_at_stake(lab):
    run = lab.record(4, uneven(("small", 3), ("even", 1), ("large", 9)))

    causes = analyze(lab, run).causes

    assert [cause.phase for cause in causes] == ["large", "small"]
    assert [cause.stake_ns for cause in causes] == [about(6 * MS), about(1.5 * MS)]
    assert lab.leftovers() == [run.name]


def test_an_imbalance_that_is_spread_over_many_phases_is_one_cause(lab):
    run = lab.record(4, uneven(*((f"column {n}", 3) for n in range(7))))

    [cause] = analyze(lab, run).causes

    assert (cause.kind, cause.ranks, cause.stake_ns) == ("imbalance", [0], about(7 * 1.5 * MS))
    assert "and 4 other phases are imbalanced" in cause.title
    assert len(cause.gains[0].settings) == 7


def test_a_link_is_put_down_only_to_the_ranks_and_phases_that_load_it(lab):
    def program(mpi):
        with mpi.region("swap"):
            if mpi.rank < 4:
                mpi.send(mpi.rank + 2, 1_000_000) if mpi.rank < 2 else mpi.recv(mpi.rank - 2)
        with mpi.region("sum"):
            mpi.collective("allreduce", 8)

    first = analyze(lab, lab.record(8, program)).causes[0]

    assert (first.link, first.details[0]) == (
        "node-1->node-2",
        "It carries 2 MB from 2 ranks, for 'swap' (swap).",
    )


def test_regrouped_phases_are_judged_and_quoted_as_one(lab):
    run = lab.record(4, uneven(("solve x", 3), ("solve y", 5)))

    [cause] = analyze(lab, run, phases={"solve": "^solve "}).causes

    assert (cause.phase, cause.stake_ns) == ("solve", about(4.5 * MS))
    assert "--phase 'solve=^solve ' --set balance.solve=true" in cause.gains[0].command


def test_a_stored_replay_is_judged_under_its_own_settings(lab):
    replay = lab.replay(lab.record(4, uneven(("work", 5))), compute_scale=2)

    diagnosis = api.analyze(replay.name, store=lab.store)

    assert (diagnosis.elapsed_ns, diagnosis.notes) == (replay.manifest.elapsed_ns, [])
    assert diagnosis.causes[0].stake_ns == about(6 * MS)


def test_a_chain_of_ranks_is_called_serial_and_gets_no_gain(lab):
    def chain(mpi):
        if mpi.rank > 0:
            mpi.recv(mpi.rank - 1)
        with mpi.region("sweep"):
            mpi.compute(MS)
        if mpi.rank < 3:
            mpi.send(mpi.rank + 1, 8)

    [cause] = analyze(lab, lab.record(4, chain)).causes

    assert (cause.kind, cause.stake_ns, cause.gains) == ("serialisation", 3 * MS, [])


def test_an_exchange_that_only_lacks_progress_is_not_blamed_on_the_program(lab):
    def program(mpi):
        requests = mpi.irecv(1 - mpi.rank), mpi.isend(1 - mpi.rank, 1_000_000)
        mpi.compute(3 * MS)
        mpi.wait(*requests)

    [cause] = analyze(lab, lab.record(2, program), settings={"progress": "in_mpi"}).causes

    assert (cause.kind, cause.stake_ns) == ("progress", about(MS))


def test_a_poor_algorithm_is_named_with_a_better_one(lab):
    def sums(mpi):
        for _ in range(5):
            mpi.collective("allreduce", 8)

    first = analyze(lab, lab.record(8, sums), settings={"allreduce": "ring"}).causes[0]

    assert (first.kind, list(first.gains[0].settings)) == ("collective", ["allreduce"])


def test_a_recording_is_judged_by_its_own_waits_unless_its_clock_was_the_cpus(lab):
    compile_program(Path(__file__).with_name("programs") / "imbalanced.c", lab.directory / "program")
    for clock in ("wall", "cpu"):
        lab.cli("capture", "--name", clock, "-n", 2, "--clock", clock, "--", "./program")
    wall, cpu = (api.analyze(clock, store=lab.store) for clock in ("wall", "cpu"))

    assert wall.elapsed_ns == lab.store.open("wall").manifest.elapsed_ns
    assert cpu.elapsed_ns == cpu.baseline.elapsed_ns
    assert "its own waits are not real" in cpu.notes[0]


def test_a_phases_name_stays_text_in_the_terminal_and_in_the_command(lab):
    run = lab.record(4, uneven((HOSTILE, 5)))

    printed = lab.cli("analyze", run.name, "--platform", "torus").stdout
    [cause] = json.loads(lab.cli("analyze", run.name, "--platform", "torus", "--json").stdout)["causes"]

    assert "<b>[red]it's $(x)" in printed
    assert "\x1b" not in printed
    assert shlex.split(cause["gains"][0]["command"])[-1] == f"balance.{HOSTILE}=true"
    [pasted] = (line for line in printed.splitlines() if "--set" in line)
    words = subprocess.check_output(["bash", "-c", f"printf '%s\\n' {pasted}"], text=True).splitlines()
    replayed = json.loads(lab.cli(*words[words.index("replay") :], "--json").stdout)
    assert replayed["elapsed_ns"] == cause["gains"][0]["elapsed_ns"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["mell"], "melt"),
        (["melt", "--platform", "torsu"], "torus"),
        (["melt", "--set", "latenzy=1us"], "latency"),
        (["melt", "--set", "placement=trafic"], "traffic"),
        (["melt", "--phase", "a=("], "a=("),
    ],
)
def test_bad_input_is_refused_with_the_nearest_name(lab, arguments, advice):
    api.convert(REFERENCE_TRACES / "pingpong", name="melt", store=lab.store)

    assert advice in lab.cli("analyze", *arguments, status=2).stderr


def test_file_access_outranks_a_smaller_imbalance(lab):
    def program(mpi):
        uneven(("work", 5))(mpi)
        mpi.blocked("MPI_File_write", mpi.now_ns + 7 * MS)

    causes = analyze(lab, lab.record(4, program)).causes

    assert [cause.kind for cause in causes] == ["overhead", "imbalance"]


def test_a_recording_whose_own_network_was_slow_says_so_first(lab):
    def program(mpi):
        mpi.compute(MS)
        with lasting(mpi, mpi.now_ns, mpi.now_ns + 9 * MS):
            mpi.collective("barrier")

    first = api.analyze(lab.record(2, program).name, store=lab.store).causes[0]

    assert (first.kind, first.stake_ns) == ("communication", about(9 * MS))


def test_only_messages_and_collectives_are_exchanges_to_hide(lab):
    def program(mpi):
        window = Window(mpi)
        with lasting(mpi, mpi.now_ns + 9 * MS, mpi.now_ns + 12 * MS):
            window.fence()

    diagnosis = api.analyze(lab.record(2, program).name, store=lab.store)

    assert [cause.kind for cause in diagnosis.causes] == ["communication"]
    assert not any("could not be tried" in note for note in diagnosis.notes)
