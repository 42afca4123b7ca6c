from support.files import REFERENCE_TRACES


def test_placement_by_traffic_puts_partners_on_one_node(lab):
    def far_partners(mpi):
        partner = (mpi.rank + 4) % 8
        mpi.wait(mpi.isend(partner, 1000), mpi.irecv(partner))

    replay = lab.replay(lab.record(8, far_partners), placement="traffic", ranks_per_node=2)

    sharing = "SELECT list(rank ORDER BY rank) FROM locations WHERE {run} GROUP BY node ORDER BY 1"
    assert lab.rows(replay, sharing) == [([0, 4],), ([1, 5],), ([2, 6],), ([3, 7],)]


def test_ranks_without_messages_stay_in_order(lab):
    replay = lab.replay(lab.convert(REFERENCE_TRACES / "wait_allreduce"), placement="traffic")

    assert lab.value(replay, "SELECT bool_and(node = 'node-' || rank) FROM locations WHERE {run}")
