"""SMPI's own algorithms in a replay. Expected messages and times are those of a real program under stock smpirun."""

import pytest

from support import stock_collectives as stock
from tracewind import api

ROUND_NS = 2 * 1_000 + 1_000  # of 984 bytes through one switch


def switch(lab, nodes, config=()):
    """A loopback is as far as the switch, since stock SimGrid weighs a flow's share by its latency."""
    return lab.platform("FAT_TREE", f"1;{nodes};1;1", nodes, config, loopback_lat="2us")


def assert_adds_up(lab, run):
    for rank in range(run.manifest.ranks):
        times_ns = lab.times(run, rank)
        assert sum(times_ns.values()) - times_ns.get("hidden", 0) == run.manifest.elapsed_ns
        assert min(times_ns.values()) > 0


@pytest.fixture(scope="module")
def program(module_lab):
    return stock.compile_program(module_lab.directory)


@pytest.mark.parametrize(
    ("op", "name", "size", "ranks", "ranks_per_node"),
    [
        ("allreduce", "rab_rdb", 400_000, 7, 1),
        ("allreduce", "smp_rdb", 4_000, 6, 2),
        ("allreduce", "mpich", 4_000, 6, 3),
        ("alltoall", "ring_light_barrier", 100_000, 5, 1),
        ("alltoallv", "ring", 30_000, 6, 2),
        ("allgather", "bruck", 1_000, 6, 1),
        ("allgatherv", "ring", 1_000, 5, 1),
        ("barrier", "ompi_tree", 0, 7, 1),
        ("bcast", "ompi_pipeline", 300_000, 5, 1),
        ("gather", "ompi_binomial", 1_000, 6, 1),
        ("scatter", "ompi_binomial", 1_000, 6, 1),
        ("reduce", "binomial", 8_000, 6, 1),
        ("reduce_scatter", "ompi_ring", 8_000, 6, 1),
    ],
)
def test_messages_and_times_are_those_of_stock_smpirun(lab, program, op, name, size, ranks, ranks_per_node):
    platform = switch(lab, ranks)

    run = lab.replay(
        stock.record(lab, ranks, op, size), platform, ranks_per_node=ranks_per_node, **{op: f"smpi:{name}"}
    )

    nodes = [rank // ranks_per_node for rank in range(ranks)]
    messages, ends_ns = stock.run(program, platform, nodes, op, size, {f"smpi/{op}": name})
    assert stock.outcome_of(lab, run) == (messages, pytest.approx(ends_ns, abs=1))
    assert_adds_up(lab, run)


@pytest.mark.parametrize("solver", ["fast", "simgrid"])
def test_a_platform_gives_its_algorithm_overheads_and_thresholds(lab, program, solver):
    config = {"smpi/allreduce": "lr", "smpi/async-small-thresh": 100, "smpi/send-is-detached-thresh": 10_000}
    config |= {"smpi/os": "0:1e-6:0", "smpi/ois": "0:2e-6:1e-10", "smpi/or": "0:3e-6:0"}

    run = lab.replay(stock.record(lab, 5, "allreduce", 4_000), switch(lab, 5, config), solver=solver)

    messages, ends_ns = stock.run(program, switch(lab, 5), range(5), "allreduce", 4_000, config)
    assert stock.outcome_of(lab, run) == (messages, pytest.approx(ends_ns, abs=1))
    assert "unapplied_config" not in [problem.code for problem in run.problems()]
    assert_adds_up(lab, run)


def test_a_scenario_overrides_the_platform_and_an_algorithm_its_selector(lab):
    def program(mpi):
        for op in ("allreduce", "barrier", "allgather"):
            with mpi.region(op):
                mpi.collective(op, 8 * (op != "barrier"))

    platform = switch(lab, 8, {"smpi/coll-selector": "default", "smpi/allgather": "rdb"})

    run = lab.replay(lab.record(8, program), platform, allreduce="auto")

    flows = lab.rows(run, "SELECT phase, count(*) FROM flows WHERE {run} GROUP BY ALL")
    assert dict(flows) == {"allreduce": 8 * 3, "barrier": 2 * 7, "allgather": 8 * 3}


@pytest.mark.parametrize("progress", ["async", "in_mpi"])
def test_the_breakdown_tells_waiting_from_transfer(lab, progress):
    def program(mpi):
        mpi.compute(100_000 * mpi.rank)
        mpi.collective("allreduce", 984)

    run = lab.replay(lab.record(2, program), switch(lab, 2), allreduce="smpi:rdb", progress=progress)

    assert lab.times(run, 0) == {"wait": 100_000, "transfer": ROUND_NS}
    assert lab.value(run, "SELECT sum(bytes) FROM links WHERE {run}") == 2 * 2 * 984


def test_collectives_overlap_on_several_communicators_and_with_computation(lab):
    def program(mpi):
        half = [6, 4, 2, 0] if mpi.rank % 2 == 0 else [1, 3, 5, 7]
        for _ in range(2):
            requests = [mpi.icollective("allreduce", 984, comm=comm) for comm in (half, None, half)]
            mpi.compute(1_000_000)
            mpi.wait(*requests)
        mpi.collective("allreduce", 984, comm=half)

    recording = lab.record(8, program)

    theirs, ours = (
        lab.replay(recording, switch(lab, 8), allreduce=name) for name in ("smpi:rdb", "doubling")
    )

    assert theirs.manifest.elapsed_ns == 2 * 1_000_000 + 2 * ROUND_NS
    sql = "SELECT sender, receiver, bytes, start_ns, end_ns FROM flows WHERE {run} ORDER BY ALL"
    assert lab.rows(theirs, sql) == lab.rows(ours, sql)
    with pytest.raises(api.TracewindError, match="Set progress=async"):
        lab.replay(recording, allreduce="smpi:rdb", progress="in_mpi")


def test_it_runs_where_simgrid_finds_the_routes(lab):
    platform = lab.directory / "pair.xml"
    platform.write_text(
        """<platform version="4.1"><zone id="world" routing="Full">
        <host id="a" speed="1Gf"/><host id="b" speed="1Gf"/>
        <link id="wire" bandwidth="1GBps" latency="2us" sharing_policy="FATPIPE"/>
        <route src="a" dst="b"><link_ctn id="wire"/></route></zone></platform>"""
    )

    run = lab.replay(
        lab.record(2, lambda mpi: mpi.collective("allreduce", 984)), platform, allreduce="smpi:rdb"
    )

    assert run.manifest.elapsed_ns == ROUND_NS


def test_the_programs_own_deadlock_is_not_blamed_on_the_algorithm(lab):
    def program(mpi):
        if mpi.rank == 0:
            mpi.send(1, 1_000_000)
        mpi.collective("allreduce", 8)
        if mpi.rank == 1:
            mpi.recv(0, 1_000_000)

    with pytest.raises(api.TracewindError, match=r"(?s)deadlock.*MPI_Send"):
        lab.replay(lab.record(3, program), allreduce="smpi:rdb")


@pytest.mark.parametrize(
    ("op", "name", "size", "message"),
    [
        ("allreduce", "rbd", 8, "SMPI's allreduce has no algorithm 'rbd'. Did you mean 'rdb'"),
        ("scan", "default", 8, "SMPI offers no choice for scan"),
        ("allreduce", "automatic", 8, "runs all the others"),
        ("bcast", "arrival_scatter", 8, "steers by the contents"),
        ("alltoall", "pair", 8, "cannot run alltoall=smpi:pair on 6 ranks: .*power of two"),
        ("alltoall", "ring", 2**29, "on 6 ranks: SMPI takes no buffer of 2 GiB"),
        ("barrier", "ompi_two_procs", 0, "cannot run barrier=smpi:ompi_two_procs on 6 ranks: it deadlocks"),
        (
            "reduce_scatter",
            "mpich_noncomm",
            8,
            "mpich_noncomm on 6 ranks: Assertion pof2 == comm_size failed",
        ),
    ],
)
def test_what_smpi_cannot_run_is_refused(lab, op, name, size, message):
    with pytest.raises(api.TracewindError, match=message):
        lab.replay(stock.record(lab, 6, op, size), **{op: f"smpi:{name}"})


def test_an_algorithm_that_gives_way_or_is_missing_gets_a_warning(lab):
    def program(mpi):
        mpi.collective("allreduce", 8)
        mpi.alltoallv([8] * 4)

    run = lab.replay(lab.record(4, program), allreduce="smpi:lr", alltoall="smpi:rdb")

    warnings = {problem.code: problem.message for problem in run.problems() if problem.severity == "warning"}
    assert "allreduce=smpi:lr on 4 ranks" in warnings["smpi_fallback"]
    assert "use default MPI_allreduce" in warnings["smpi_fallback"]
    assert "is not applied to alltoallv" in warnings["unapplied_algorithm"]
