"""Messages and bytes are those of the algorithms' definitions (Thakur, Rabenseifner and Gropp, 2005)."""

import pytest

ROOTED = ("bcast", "reduce", "gather", "gatherv", "scatter", "scatterv")
K = 1024

# op, ranks, bytes in a block, then the flows and their bytes in all
CASES = {
    "dissemination": ("barrier", 6, 0, 6 * 3, 0),
    "binomial bcast": ("bcast", 6, 100, 5, 5 * 100),
    "scatter and doubling bcast": ("bcast", 8, 16 * K, 7 + 8 * 3, (12 + 8 * 7) * 2 * K),
    "scatter and ring bcast": ("bcast", 8, 800 * K, 7 + 8 * 7, (12 + 8 * 7) * 100 * K),
    "binomial reduce": ("reduce", 6, 100, 5, 5 * 100),
    "Rabenseifner reduce": ("reduce", 8, 8 * K, 8 * 3 + 7, (8 * 7 + 12) * K),
    "folded Rabenseifner reduce": ("reduce", 6, 4 * K, 2 + 4 * 2 + 3, (2 * 4 + 4 * 3 + 4) * K),
    "doubling allreduce": ("allreduce", 8, 8, 8 * 3, 8 * 3 * 8),
    "folded doubling allreduce": ("allreduce", 6, 8, 2 * 2 + 4 * 2, 12 * 8),
    "Rabenseifner allreduce": ("allreduce", 8, 8 * K, 2 * 8 * 3, 2 * 8 * 7 * K),
    "folded Rabenseifner allreduce": ("allreduce", 6, 4 * K, 2 * 2 + 2 * 4 * 2, (4 * 4 + 2 * 4 * 3) * K),
    "binomial gather": ("gather", 6, 100, 5, (1 + 1 + 2 + 1 + 2) * 100),
    "binomial scatter": ("scatter", 8, 100, 7, 12 * 100),
    "linear gatherv": ("gatherv", 6, 100, 5, 5 * 100),
    "linear scatterv": ("scatterv", 6, 100, 5, 5 * 100),
    "doubling allgather": ("allgather", 8, 100, 8 * 3, 8 * 7 * 100),
    "Bruck allgather": ("allgather", 6, 100, 6 * 3, 6 * 5 * 100),
    "ring allgather": ("allgather", 6, 100 * K, 6 * 5, 6 * 5 * 100 * K),
    "Bruck alltoall": ("alltoall", 8, 100, 8 * 3, 8 * 3 * 4 * 100),
    "scattered alltoall": ("alltoall", 6, K, 6 * 5, 6 * 5 * K),
    "pairwise alltoall": ("alltoall", 8, 100 * K, 8 * 7, 8 * 7 * 100 * K),
    "halving reduce-scatter": ("reduce_scatter", 8, 100, 8 * 3, 8 * 7 * 100),
    "folded reduce-scatter": ("reduce_scatter", 6, 100, 2 + 4 * 2 + 2, (2 * 6 + 12 + 6 + 2) * 100),
    "pairwise reduce-scatter": ("reduce_scatter", 6, 100 * K, 6 * 5, 6 * 5 * 100 * K),
    "doubling scan": ("scan", 6, 100, 6 + 4 + 4, 14 * 100),
    "nothing to send": ("allreduce", 8, 0, 0, 0),
    "one rank": ("allreduce", 1, 100, 0, 0),
}


@pytest.fixture(scope="module")
def traffic(module_lab):
    def program(mpi):
        for name, (op, ranks, size, *_) in CASES.items():
            members = list(range(8))[::-1][:ranks]
            if mpi.rank in members:
                with mpi.region(name):
                    mpi.collective(op, size, comm=members, **({"root": 2} if op in ROOTED else {}))

    run = module_lab.replay(module_lab.record(8, program))
    rows = module_lab.rows(run, "SELECT phase, count(*), sum(bytes) FROM flows WHERE {run} GROUP BY ALL")
    return {phase: (flows, size) for phase, flows, size in rows}


@pytest.mark.parametrize("name", CASES)
def test_an_algorithm_sends_what_its_definition_gives(traffic, name):
    assert traffic.get(name, (0, 0)) == CASES[name][3:]


def test_a_collective_stays_inside_its_communicator_and_starts_at_its_root(lab):
    def program(mpi):
        if mpi.rank in (5, 1, 3):
            mpi.collective("bcast", 100, root=1, comm=[5, 1, 3])

    run = lab.replay(lab.record(6, program))

    assert lab.rows(run, "SELECT sender, receiver FROM flows WHERE {run} ORDER BY ALL") == [(1, 3), (1, 5)]
    assert lab.rows(run, "SELECT DISTINCT root FROM collectives WHERE {run}") == [(1,)]


def test_an_allreduce_waits_for_the_last_rank_and_then_transfers_for_each_round(lab):
    def program(mpi):
        mpi.compute(100_000 * mpi.rank)
        mpi.collective("allreduce", 984)

    run = lab.replay(lab.record(4, program), lab.platform("FAT_TREE", "1;4;1;1", 4, sharing_policy="FATPIPE"))

    round_ns = 2 * 1_000 + 1_000
    assert run.manifest.elapsed_ns == 300_000 + 2 * round_ns
    assert lab.times(run, 0) == {"wait": 300_000, "transfer": 2 * round_ns}


def test_a_nonblocking_collective_advances_while_its_ranks_compute(lab):
    def program(mpi):
        request = mpi.icollective("allreduce", 8)
        mpi.compute(1_000_000)
        mpi.wait(request)

    run = lab.replay(lab.record(8, program))

    assert run.manifest.elapsed_ns == 1_000_000
    assert lab.value(run, "SELECT count(*) FROM flows WHERE {run}") == 8 * 3
