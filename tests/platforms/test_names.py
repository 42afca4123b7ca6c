"""Names that are spelled in bulk, beside those of single routes, which other tests hold to SimGrid's."""

import math
from itertools import permutations, product

import numpy as np
import pytest

from support.files import cluster_xml
from tracewind.platforms import _topology, load_platform
from tracewind.platforms.reading import read_platform
from tracewind.store.columns import joined

ODD_NAMES = {"prefix": "a-", "suffix": ".lab", "radical": "3-5,40,10-13"}
MACHINES = {
    "odd names": cluster_xml(**ODD_NAMES),
    "shared links and limiters": cluster_xml(sharing_policy="SHARED", limiter_link="1GBps"),
    "parallel cables": cluster_xml("FAT_TREE", "2;2,4;1,2;1,3"),
    "empty slots": cluster_xml(own={"nodes": 7}),
}


@pytest.mark.parametrize("name", [*MACHINES, "ideal", "dragonfly", "torus-m"])
def test_a_table_of_links_says_what_their_routes_say(name):
    platform = read_platform(name, MACHINES[name].encode(), name) if name in MACHINES else load_platform(name)
    network, nodes = platform.network, [*range(7), min(platform.nodes - 1, 999)]
    fabric = network.describe_fabric()
    native = joined([_topology.route(fabric, *pair) for pair in product(nodes, repeat=2)])

    assert network.tabulate_links(native).to_pylist() == [
        {
            "link": link.name,
            "source": link.source,
            "target": link.target,
            "class": link.link_class.name,
            "bandwidth": link.link_class.bytes_per_s if link.link_class.bytes_per_s < math.inf else None,
            "latency_ns": link.link_class.latency_s * 1e9,
        }
        for link in network.name_links(native)
    ]


def test_nodes_take_their_numbers_from_the_radical():
    hosts = read_platform("odd", MACHINES["odd names"].encode(), "odd").hosts

    names = hosts.names_of_all(np.array([7, 0, 3, 2, 4]))

    assert names.to_pylist() == ["a-13.lab", "a-3.lab", "a-40.lab", "a-5.lab", "a-10.lab"]


@pytest.mark.parametrize(
    "shape",
    [("TORUS", "3,4", 12), ("FAT_TREE", "2;2,4;1,2;1,1", 8), ("DRAGONFLY", "3,1;2,1;2,1;2", 24)],
)
def test_a_shape_counts_the_links_that_its_routes_take(shape):
    network = read_platform("small", cluster_xml(*shape).encode(), "small").network

    links = {link.name for pair in permutations(range(shape[2]), 2) for link in network.route(*pair)}

    assert network.shape.most_links == len(links)
