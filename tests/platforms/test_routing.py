"""A hop takes 1,000 ns, and a byte 1 ns."""

import random
from itertools import pairwise
from statistics import median

import pytest

from support.halo import Halo
from tracewind import api
from tracewind.platforms import load_platform

SIZE_BYTES = 1_000_000  # with the envelope
SPREAD = {"global-links": "spread"}
LIMITS = {"bandwidth/injection": "1500MBps", "latency/injection": "1us", "bandwidth/memory": "5GBps"}
MACHINES = {
    "mesh": (
        ("TORUS", "3,2,3", 36),
        {"wrap": "no,no,yes", "nodes-per-switch": 2, "bandwidth/dimension-1": "300MBps"},
    ),
    "fattree": (("FAT_TREE", "3;4,3,3;1,2,2;1,2,1", 36), {"bandwidth/level-2": "700MBps"}),
    "dragonfly": (("DRAGONFLY", "3,2;2,1;3,1;2", 36), SPREAD | {"sharing/node": "FATPIPE"}),
}


def permutation(target_of, ranks):
    source_of = {target_of(rank): rank for rank in range(ranks)}
    return lambda mpi: mpi.wait(
        mpi.irecv(source_of[mpi.rank]), mpi.isend(target_of(mpi.rank), SIZE_BYTES - 16)
    )


def elapsed_ns(lab, recording, platform, **settings):
    return lab.replay(recording, platform, **settings).manifest.elapsed_ns


def test_valiant_and_ugal_beat_minimal_routing_where_each_group_sends_to_the_next(lab, kept_engine):
    platform = lab.platform("DRAGONFLY", "9,1;1,1;8,1;2", 144, own=SPREAD, lat="0s")
    recording = lab.record(144, permutation(lambda rank: (rank + 16) % 144, 144))

    minimal = elapsed_ns(lab, recording, platform)
    valiant, ugal = (  # one draw in twenty crowds some link with a dozen flows
        median(elapsed_ns(lab, recording, platform, routing=routing, seed=seed) for seed in range(5))
        for routing in ("valiant", "ugal")
    )

    assert minimal == 16 * SIZE_BYTES
    assert max(valiant, ugal) < 0.7 * minimal


def test_minimal_routing_shares_a_groups_flows_evenly_among_parallel_global_links(lab):
    platform = lab.platform("DRAGONFLY", "3,2;1,1;4,1;2", 24, own=SPREAD, lat="0s")

    assert (
        elapsed_ns(lab, lab.record(24, permutation(lambda rank: (rank + 8) % 24, 24)), platform)
        == 4 * SIZE_BYTES
    )


def test_adaptive_up_links_part_the_flows_that_destination_mod_k_puts_together(lab):
    # A leaf's four nodes all send to nodes of the same number mod 4.
    platform = lab.platform("FAT_TREE", "2;4,4;1,4;1,1", 16)
    recording = lab.record(16, permutation(lambda rank: rank % 4 * 4 + rank // 4, 16))

    assert elapsed_ns(lab, recording, platform) == 4_000 + 3 * SIZE_BYTES
    assert elapsed_ns(lab, recording, platform, routing="adaptive") == 4_000 + SIZE_BYTES


def test_an_adaptive_torus_takes_the_other_way_only_while_the_first_is_in_use(lab):
    def program(mpi):
        if mpi.rank == 0:
            mpi.wait(*(mpi.isend(5, SIZE_BYTES - 16) for _ in range(2)))
            mpi.send(1, SIZE_BYTES - 16)
            mpi.send(5, SIZE_BYTES - 16)
        elif mpi.rank == 5:
            mpi.wait(mpi.irecv(0), mpi.irecv(0))
            mpi.recv(0)
        elif mpi.rank == 1:
            mpi.recv(0)

    run = lab.replay(lab.record(6, program), lab.platform("TORUS", "4,4", 16), routing="adaptive")

    assert run.manifest.elapsed_ns == 5_000 + 3 * SIZE_BYTES
    sql = "SELECT target, bytes // 999984 FROM links WHERE {run} AND source = 'node-0' ORDER BY 1"
    assert lab.rows(run, sql) == [("node-1", 3), ("node-4", 1)]


@pytest.mark.parametrize("name", MACHINES)
def test_routes_are_connected_and_adaptive_ones_are_minimal_on_an_idle_network(lab, name):
    shape, own = MACHINES[name]
    network = load_platform(lab.platform(*shape, own=own)).network
    chance = random.Random(1)
    for seed in range(100):
        source, target = chance.sample(range(36), 2)

        minimal, valiant, *adaptive = (
            network.routed(routing, seed).route(source, target)
            for routing in ("minimal", "valiant", "adaptive", "ugal")
        )

        assert (valiant[0].source, valiant[-1].target) == (f"node-{source}", f"node-{target}")
        assert all(first.target == second.source for first, second in pairwise(valiant))
        for route in adaptive:
            assert [link.target for link in route] == [link.target for link in minimal]


def test_a_seed_gives_the_same_detour_on_every_computer():
    # SplitMix64's first two outputs from the seed 0 are published. Group 0 sends to group 1, so 2 to 15 are left.
    group, router = 2 + 0xE220A8397B1DCDAF % 14, 0x6E789E6AA1B965F4 % 16

    links = api.route("dragonfly", 0, 64, settings={"routing": "valiant"})

    assert f"router-{16 * group + router}" in [link.target for link in links]
    assert [link.link_class.name for link in links].count("global") == 2


@pytest.fixture(scope="module")
def halo(module_lab):
    return module_lab.convert(Halo(64, steps=2).write_otf2(module_lab.directory / "halo"))


@pytest.mark.parametrize(
    ("name", "routing"), [("mesh", "ugal"), ("fattree", "valiant"), ("dragonfly", "ugal")]
)
def test_both_solvers_agree_and_only_the_seed_changes_the_result(module_lab, halo, name, routing):
    shape, own = MACHINES[name]
    platform = module_lab.platform(*shape, own=own | LIMITS | {"routing": routing}, core=2)

    fast, reference, other_seed = (
        elapsed_ns(module_lab, halo, platform, **settings)
        for settings in ({}, {"solver": "simgrid"}, {"seed": 1})
    )

    assert fast == pytest.approx(reference, abs=1)
    assert abs(fast - other_seed) > 1
    assert load_platform(platform).network.is_random


def test_a_routing_that_a_shape_lacks_is_refused():
    with pytest.raises(
        api.TracewindError, match=r"torus has no routing 'd-mod-k'.* Use minimal, dimension-order"
    ):
        api.route("torus", 0, 1, settings={"routing": "d-mod-k"})
