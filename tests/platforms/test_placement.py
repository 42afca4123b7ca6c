from collections import Counter

import pytest

from support.files import cluster_xml
from tracewind.api import TracewindError
from tracewind.platforms import load_platform, place_ranks
from tracewind.platforms.reading import read_platform

TWO_CORES = read_platform("ring", cluster_xml(core=2).encode(), "ring.xml")


def nodes(method, ranks=6, ranks_per_node=None, seed=0):
    return place_ranks(TWO_CORES, ranks, str(method), ranks_per_node, seed).nodes.tolist()


def test_block_fills_each_nodes_cores_and_cyclic_deals_ranks_over_the_same_nodes():
    assert nodes("block") == [0, 0, 1, 1, 2, 2]
    assert nodes("block", ranks_per_node=1) == [0, 1, 2, 3, 4, 5]
    assert nodes("cyclic") == [0, 1, 2, 0, 1, 2]


def test_random_follows_its_seed_and_overfills_no_node():
    assert nodes("random", seed=1) == nodes("random", seed=1) != nodes("random", seed=2)
    assert sorted(Counter(nodes("random", ranks=15)).values()) == [1] + 7 * [2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_names_a_node_for_each_rank(tmp_path, encoding):
    (tmp_path / "places").write_text(
        "# far apart\r\n node-7 \r\n\r\n3  # by number\r\nnode-7", encoding=encoding
    )

    assert nodes(tmp_path / "places", ranks=3) == [7, 3, 7]


def test_a_hostfile_gives_a_node_several_ranks_in_a_row(tmp_path):
    (tmp_path / "hosts").write_text("node-7:2\nnode-1\nnode-3 slots=999999999\n")

    assert nodes(tmp_path / "hosts", ranks=5) == [7, 7, 1, 3, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0:3\n1:5\n", "line 1: ring has no node '0:3'"),
        ("0\n8\n", "line 2: ring has no node '8'"),
        ("0\n", "places 1 rank, but the run has 2"),
        ("1\n1\n", "2 ranks on one"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, text, message):
    (tmp_path / "places").write_text(text)

    with pytest.raises(TracewindError, match=message):
        nodes(tmp_path / "places", ranks=2, ranks_per_node=1)


def test_too_many_ranks_are_refused_with_the_setting_that_fits_them():
    with pytest.raises(TracewindError, match=r"17 ranks, but ring holds 16 .*ranks_per_node=3"):
        nodes("block", ranks=17)


def test_the_ideal_network_holds_any_run():
    assert place_ranks(load_platform("ideal"), 1_000_000, "block", None, 0).most_on_a_node == 1
