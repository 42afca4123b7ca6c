import random
from itertools import pairwise

import pytest

from support.files import cluster_xml
from tracewind.platforms import load_platform
from tracewind.platforms.reading import read_platform


def machine(topology, shape, nodes):
    return read_platform("machine", cluster_xml(topology, shape, nodes).encode(), "machine.xml")


def stops(platform, source, target):
    return " ".join(link.target for link in platform.route(source, target))


def random_machine(chance):
    a, b, c, d = (chance.randint(1, 6) for _ in range(4))
    parents, cables = (",".join(str(chance.randint(1, 3)) for _ in range(3)) for _ in range(2))
    return chance.choice(
        [
            (machine("TORUS", f"{a},{b},{c},{d}", a * b * c * d), a // 2 + b // 2 + c // 2 + d // 2),
            (machine("FAT_TREE", f"3;{a},{b},{c};{parents};{cables}", a * b * c), 6),
            (machine("DRAGONFLY", f"{5 * a},1;{b},1;{c},1;{d}", 5 * a * b * c * d), 7),
        ]
    )


@pytest.mark.parametrize("seed", range(60))
def test_every_route_is_a_connected_path_within_the_diameter(seed):
    chance = random.Random(seed)
    platform, diameter = random_machine(chance)
    for _ in range(50):
        source, target = chance.randrange(platform.nodes), chance.randrange(platform.nodes)

        links = platform.route(source, target)

        assert (links[0].source, links[-1].target) == (f"node-{source}", f"node-{target}")
        assert all(first.target == second.source for first, second in pairwise(links))
        assert len({link.source for link in links}) == len(links) <= max(diameter, 1)


def test_a_torus_goes_the_short_way_round_each_dimension_in_turn():
    torus = machine("TORUS", "5,4", 20)

    assert stops(torus, 0, 2) == "node-1 node-2"
    assert stops(torus, 0, 18) == "node-4 node-3 node-18"


def test_a_fat_tree_turns_at_the_lowest_common_switch_that_the_destination_picks():
    tree = machine("FAT_TREE", "2;4,4;1,2;1,1", 16)

    assert stops(tree, 0, 3) == "switch-1.0 node-3"
    assert stops(tree, 0, 6) == "switch-1.0 switch-2.0 switch-1.1 node-6"
    assert stops(tree, 0, 7) == "switch-1.0 switch-2.1 switch-1.1 node-7"


def test_a_dragonfly_takes_one_global_link_whatever_its_shape():
    with_chassis = machine("DRAGONFLY", "3,1;2,1;3,1;1", 18)
    many_groups = machine("DRAGONFLY", "5,1;1,1;2,1;1", 10)

    assert stops(with_chassis, 3, 17) == "router-3 router-5 router-2 router-12 router-14 router-17 node-17"
    assert stops(many_groups, 2, 8) == "router-2 router-9 router-8 node-8"


def test_the_shipped_fat_tree_gives_a_shift_no_shared_link():
    tree = load_platform("fattree")

    links = [link.name for node in range(1024) for link in tree.route(node, (node + 333) % 1024)]

    assert len(set(links)) == len(links)


def test_the_shipped_machines_compare_fairly():
    machines = [load_platform(name) for name in ("torus", "fattree", "dragonfly")]

    assert {(each.nodes, each.hosts.cores_of(0)) for each in machines} == {(1024, 1)}
    assert {
        (kind.cable_bytes_per_s, round(kind.latency_s * 1e9))
        for each in machines
        for kind in each.network.cables
    } == {(25e9, 100)}
    for platform in machines[1:]:
        assert platform.route(0, 1023)[0].target != platform.route(4, 1023)[0].target
