import json

from support.files import REFERENCE_TRACES


def test_a_whole_run_can_be_trusted(lab):
    lab.convert(REFERENCE_TRACES / "halo")

    assert lab.cli("check", "halo").stdout == "halo can be replayed, and nothing is missing.\n"


def test_an_estimate_is_a_warning_with_a_better_way_to_capture(lab):
    lab.convert(REFERENCE_TRACES / "collectives")

    verdict = json.loads(lab.cli("check", "collectives", "--json").stdout)

    assert (verdict["replayable"], verdict["trusted"]) == (True, False)
    assert "built-in recorder" in verdict["problems"][0]["message"]


def test_an_incomplete_run_fails_and_replays_only_marked(lab):
    run = lab.record(2, lambda mpi: mpi.blocked("MPI_Neighbor_allgather", until_ns=5))

    report = lab.cli("check", run.name, status=1).stdout
    lab.cli("replay", run.name, "--platform", "torus", status=2)
    forced = lab.cli("replay", run.name, "--platform", "torus", "--allow-incomplete")

    assert all(
        words in report for words in ("cannot be replayed", "MPI_Neighbor_allgather", "tracewind capture")
    )
    assert "torus (incomplete)" in forced.stdout


def test_a_deadlock_is_found_and_nothing_is_stored(lab):
    run = lab.record(2, lambda mpi: (mpi.send(1 - mpi.rank, 10**6), mpi.recv(1 - mpi.rank)))

    assert "rank 0 in MPI_Send" in lab.cli("check", run.name, status=1).stdout
    assert lab.leftovers() == [run.name]
