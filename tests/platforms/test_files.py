from dataclasses import replace

import pytest

from support.files import cluster_xml, shared
from tracewind.api import TracewindError
from tracewind.platforms import load_platform
from tracewind.platforms.reading import read_platform


def read(text):
    return replace(read_platform("machine", text.encode(), "machine.xml"), xml=b"")


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ("", "line 1: this is not well-formed XML"),
        (cluster_xml()[:-12], "line 5: this is not well-formed XML"),
        ("<html/>", "not SimGrid's <platform>"),
        ("<platform/>", "holds no host"),
        ('<!DOCTYPE p [<!ENTITY e "x">]><platform/>', "entity 'e' is not expanded"),
        ("\n" + cluster_xml(bw="1&more;GBps"), "line 5: the entity 'more' is not expanded"),
        (cluster_xml(nodes=9), "line 4: the 8 torus has 8 nodes, but the radical names 9"),
        ("\n\n" + cluster_xml(bw="0GBps"), "line 6: in bw, the bandwidth is zero"),
        (cluster_xml(bw="-1GBps"), "in bw, .* negative"),
        (cluster_xml(lat="3 parsecs"), "in lat, .* 'parsecs' is unknown"),
        (cluster_xml(bw=None), "lacks bw="),
        (cluster_xml(loopbak_bw="1GBps"), "Did you mean 'loopback_bw'"),
        (cluster_xml("fat-tree"), "Did you mean 'FAT_TREE'"),
        (cluster_xml(shape="8,0"), "topo_parameters.* is malformed"),
        (cluster_xml("FAT_TREE", "2;4,2;1;1,1"), "topo_parameters.* is malformed"),
        (cluster_xml("DRAGONFLY", "2,1;4"), "topo_parameters.* is malformed"),
        (cluster_xml(shape="99999,99999"), "Describe a smaller one"),
        (cluster_xml(radical="0-5,4-5"), "names a node twice"),
        (cluster_xml(core="0"), "in core, '0' is not a count"),
        (cluster_xml(sharing_policy="HALF"), "SPLITDUPLEX, SHARED, FATPIPE"),
    ],
)
def test_a_faulty_file_is_refused_with_its_place_and_cause(xml, message):
    with pytest.raises(TracewindError, match=f"^machine.xml, .*{message}"):
        read(xml)


@pytest.mark.parametrize(
    "xml",
    [
        "\ufeff" + cluster_xml(),
        "\n  " + cluster_xml(),
        cluster_xml().replace("\n", "\r\n"),
        cluster_xml().split("\n", 2)[2],
        cluster_xml(id="R&amp;D", bw="&#49;GBps") + "<!-- &more; -->",
        cluster_xml(bw="8Gbps", lat="0.000001"),
    ],
)
def test_a_file_as_people_type_it_means_the_same(xml):
    assert read(xml) == read(cluster_xml())


@pytest.mark.parametrize(
    ("xml", "attribute"),
    [
        (cluster_xml(None), "topo_parameters"),
        (cluster_xml("flat"), "topo_parameters"),
        (cluster_xml(bb_bw="1MBps"), "bb_bw"),
    ],
)
def test_an_attribute_that_changes_nothing_gets_a_warning(xml, attribute):
    [warning] = read(xml).problems

    assert warning.message.startswith(f"machine.xml, line 4: as in SimGrid, {attribute} is not applied")


def test_nodes_take_their_names_from_the_radical():
    hosts = read(cluster_xml(prefix="n0", radical="10-13,2,5-7", suffix=".lab")).hosts

    assert [hosts.name_of(node) for node in (0, 4, 7)] == ["n010.lab", "n02.lab", "n07.lab"]
    assert [hosts.node_named(name) for name in ("n05.lab", "n03.lab", "n05")] == [5, None, None]


def test_a_missing_platform_suggests_a_shipped_one():
    with pytest.raises(TracewindError, match="Did you mean 'fattree'"):
        load_platform("fat-tree")


@pytest.mark.parametrize(
    ("name", "nodes"), [("uts-torus", 12), ("uts-fat-tree", 16), ("wrench-dragonfly", 120)]
)
def test_other_peoples_clusters_load(name, nodes):
    assert load_platform(shared(f"public-platforms/{name}.xml")).nodes == nodes
