"""On the ring of these tests a hop takes 1,000 ns, and a byte 1 ns."""

import pytest

from tracewind import api

SIZE = 1_000_000 - 16  # with its envelope, a millisecond on a link
MS = 1_000_000
SHARED = "node-1->node-2"


def crossing(mpi):
    """0 -> 2 and 1 -> 3 share one link, while 4 -> 6 is alone. Then all meet."""
    if mpi.rank in (0, 1, 4):
        with mpi.region("halo" if mpi.rank else "gather"):
            mpi.send(mpi.rank + 2, SIZE)
    elif mpi.rank in (2, 3, 6):
        with mpi.region("receive"):
            mpi.recv(mpi.rank - 2)
    if mpi.rank in (3, 6):
        mpi.collective("barrier", comm=(3, 6))


@pytest.fixture(scope="module")
def run(module_lab):
    return module_lab.replay(module_lab.record(7, crossing))


def test_only_the_shared_link_is_to_blame(module_lab, run):
    sql = """SELECT link, saturated_ns, delay_ns, congestion_ns, waiting_ns FROM hot_links
             WHERE {run} AND saturated_ns + delay_ns + congestion_ns + waiting_ns > 0"""

    # Each flow is 1 ms late, which blocks its two ranks. Rank 6 then waits for rank 3.
    assert module_lab.rows(run, sql) == [(SHARED, 2 * MS, 2 * MS, 4 * MS, MS)]


def test_the_waiting_is_traced_to_the_link_and_the_call_that_it_held_up(module_lab, run):
    sql = "SELECT rank, phase, link, short_term_ns FROM delay_costs WHERE {run}"

    assert module_lab.rows(run, sql) == [(3, "receive", SHARED, MS)]


def test_a_link_names_the_phases_that_load_it(module_lab, run):
    sql = f"""SELECT phase, call_site, flows, bytes, delay_ns FROM link_users
              WHERE {{run}} AND link = '{SHARED}' ORDER BY 1"""

    assert module_lab.rows(run, sql) == [("gather", "gather", 1, SIZE, MS), ("halo", "halo", 1, SIZE, MS)]


def test_slowdowns_are_binned_by_their_lower_edge(module_lab, run):
    sql = "SELECT slowdown, flows FROM slowdowns WHERE {run} AND bytes > 0 ORDER BY 1"

    # With their latency, the two shared flows take 1.998 times as long.
    assert module_lab.rows(run, sql) == [(1, 3), (2, 2)]


def test_a_class_sums_its_links(module_lab, run):
    sql = "SELECT bytes, max_utilization, saturated_ns, delay_ns FROM link_classes WHERE {run}"

    assert module_lab.rows(run, sql) == [
        (6 * SIZE, pytest.approx(2 * SIZE / run.manifest.elapsed_ns), 2 * MS, 2 * MS)
    ]


def test_a_flow_that_changes_its_bottleneck_charges_each_for_its_time(lab):
    def program(mpi):
        if mpi.rank == 0:
            mpi.wait(mpi.isend(2, 3 * MS - 16), mpi.isend(1, SIZE))
        elif mpi.rank == 1:
            request = mpi.irecv(0)
            mpi.compute(2 * MS)
            mpi.wait(request, mpi.isend(2, MS // 2 - 16))
        elif mpi.rank == 2:
            mpi.wait(mpi.irecv(0), mpi.irecv(1))

    run = lab.replay(lab.record(3, program), latency="0s")

    sql = "SELECT link, delay_ns FROM flow_delays JOIN flows USING (run, flow) WHERE {run} AND hops = 2 ORDER BY 1"
    assert lab.rows(run, sql) == [("node-0->node-1", MS), (SHARED, MS // 2)]


def test_time_in_a_connections_queue_is_lost_to_its_link(lab):
    def program(mpi):
        mpi.wait(*(mpi.irecv(0) if mpi.rank else mpi.isend(1, SIZE) for _ in range(3)))

    run = lab.replay(lab.record(2, program), delivery="in_order")

    assert lab.rows(run, "SELECT link, delay_ns FROM hot_links WHERE {run}") == [("node-0->node-1", 3 * MS)]


def test_simgrids_solver_blames_no_link_rather_than_clearing_them_all(module_lab, run):
    reference = module_lab.replay(run, solver="simgrid")

    sql = "SELECT DISTINCT saturated_ns, delay_ns, congestion_ns, waiting_ns FROM hot_links WHERE {run}"
    assert module_lab.rows(reference, sql) == [4 * (None,)]


def test_a_recording_has_no_congestion_to_show(module_lab, run):
    for view in ("hot_links", "link_users", "link_classes", "slowdowns", "stalls", "flow_delays"):
        found = api.query(f"FROM {view} WHERE run = '{run.manifest.parent}'", store=module_lab.store)
        assert found.num_rows == 0
