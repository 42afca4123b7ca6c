"""What is read, and refused, before SimGrid sees a file."""

from collections import Counter

import pytest

from support.zones import cluster, element, host, link, platform_xml, prop, ring, route, zone, zone_route
from tracewind.api import TracewindError
from tracewind.platforms import place_ranks
from tracewind.platforms.reading import read_platform

PAIR = (host("a"), host("b"), link("l"))  # on lines 5 to 7
TWO_CLUSTERS = (cluster("x", prefix="x"), cluster("y", prefix="y"), link("l"))
TORUS = {"topology": "TORUS", "topo_parameters": "4,4"}


def read(*children, version="4.1"):
    return read_text(platform_xml(*children, version=version))


def read_text(text):
    return read_platform("machine", text.encode(), "machine.xml")


def codes(platform):
    return {problem.code: problem.count for problem in platform.problems}


def placed(platform, ranks, method="block", seed=0):
    return [platform.hosts.name_of(node) for node in place_ranks(platform, ranks, method, None, seed).nodes]


@pytest.mark.parametrize(
    ("children", "message"),
    [
        ([element("hots", id="a")], "5: .* no element <hots>. Did you mean 'host'"),
        ([host("a", cores=2)], "5: .* no attribute 'cores'. Did you mean 'core'"),
        ([host("a", speed=None)], "5: <host> lacks speed="),
        ([host("a", core=0)], "5: in core, .* whole number from 1"),
        ([host("a", pstate=1)], "5: there is no speed for pstate 1"),
        ([host("a", coordinates="1 2")], "5: .* three numbers"),
        ([host("a", link("l"))], "6: <link> cannot be inside <host>. Move it into a <zone>"),
        ([element("include", file="other.xml")], "5: <include> is not followed"),
        ([host("a"), link("l", bandwidth="0GBps")], "6: in bandwidth, .* zero"),
        ([host("a"), link("l", bandwidth="-1GBps")], "6: in bandwidth, .* negative"),
        ([host("a"), link("l", bandwidth="1GB/s")], "6: .* 'GB/s' is unknown"),
        ([cluster(bb_lat="1us")], "5: the backbone has a latency but no bandwidth"),
        ([cluster(radical="0-9999999999")], "5: .* Describe a smaller one"),
        ([*PAIR, host("a")], "8: the name 'a' is already taken by the <host> on line 5"),
        ([*PAIR, link("l")], "8: the name 'l' is already taken by the <link> on line 7"),
        ([*PAIR, element("router", id="b")], "8: the name 'b' is already taken"),
        ([cluster("x"), cluster("y", radical="8-99")], "6: the name 'node-15' is already taken"),
        ([*PAIR, route("a", "c", "l")], '8: dst="c" names no host or router'),
        ([*PAIR, route("a", "b", "ll")], "9: there is no link 'll'. Did you mean 'l'"),
        ([*PAIR, route("a", "b")], "8: this <route> crosses no link"),
        ([*PAIR, route("a", "b", "l"), route("b", "a", "l")], "11: line 8 already gives a route from b to a"),
        ([*PAIR, link("s", sharing_policy="SPLITDUPLEX"), route("a", "b", "s")], "10: .* needs a direction"),
        ([*PAIR, element("backbone", id="bb", bandwidth=1, latency=0)], '8: .* routing="Cluster"'),
        ([cluster(), host("a")], "6: a zone cannot hold both zones and a <host>"),
        ([*TWO_CLUSTERS, zone_route("x", "y", ("xr", "y0"), "l")], "8: .* router of 'x' is 'xx_router'"),
        ([*TWO_CLUSTERS, zone_route("x", "y", ("y1", "y0"), "l")], "8: the gateway 'y1' is outside the zone"),
        ([*TWO_CLUSTERS, zone_route("x", "z", ("x0", "y0"), "l")], '8: dst="z" names no zone'),
        (
            [cluster("t", **TORUS), *TWO_CLUSTERS[1:], zone_route("t", "y", ("node-t_router", "y0"), "l")],
            "8: .* a TORUS cluster has no router",
        ),
        ([cluster("c", prop("tracewind/routing", "ugal"))], "6: the property tracewind/routing applies only"),
        (
            [prop("tracewind/routing", "ugal"), cluster(**TORUS)],
            "5: the property tracewind/routing applies only",
        ),
    ],
)
def test_a_fault_is_refused_with_its_line_and_cause(children, message):
    with pytest.raises(TracewindError, match=f"^machine.xml, line {message}"):
        read(zone(*children))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: "\n\n" + text.replace("\n", "\r\n"),
        lambda text: text.split("\n", 2)[2],
        lambda text: text.replace("1GBps", "8 Gbps").replace("Floyd", "floyd"),
    ],
)
def test_simgrid_gets_the_same_text_however_a_file_is_typed(change):
    clean = platform_xml(ring(3))

    assert read_text(change(clean)).network.stock_xml().text == read_text(clean).network.stock_xml().text


def test_version_3_is_upgraded_with_a_notice():
    old = platform_xml(ring(3), version=3)
    for new_word, old_word in {
        "zone": "AS",
        'speed="1Gf"': 'power="1E9"',
        "1GBps": "1E9",
        "SPLIT": "FULL",
    }.items():
        old = old.replace(new_word, old_word)

    platform = read_text(old)

    assert platform.network.stock_xml().text == read(ring(3)).network.stock_xml().text
    assert platform.hosts.flops_of_all([2]) == 1e9
    assert "<AS> as <zone>, power as speed, FULLDUPLEX as SPLITDUPLEX" in platform.problems[0].message
    with pytest.raises(TracewindError, match=r"line 3: version 2 .* simgrid_update_xml"):
        read(ring(3), version=2)


def test_what_is_left_out_is_warned_of():
    hosts = host("a", prop("smpi/os", "0:1:0"), state_file="absent"), host("b")

    platform = read(zone(*hosts, link("l", bandwidth_file="absent"), route("a", "b", "l")))

    assert codes(platform) == {"unapplied_profiles": 2, "unapplied_properties": 1}
    assert "absent" not in platform.network.stock_xml().text


def test_a_host_with_no_route_to_its_gateway_is_warned_of():
    inner = zone(*PAIR, host("c"), route("a", "b", "l"), route("b", "c", "l"), id="z")

    [problem] = read(zone(inner, cluster("x"), zone_route("z", "x", ("a", "node-0"), "l"))).problems

    assert (problem.code, problem.count) == ("free_way_to_gateway", 1)
    assert problem.message.startswith("machine.xml, line 9:")


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "utf-16"])
def test_a_name_is_read_in_any_usual_encoding(encoding):
    xml = platform_xml(zone(host("café"))).encode(encoding)

    assert read_platform("machine", xml, "machine.xml").hosts.name_of(0) == "café"


def test_simgrid_is_told_only_of_the_hosts_in_use():
    platform = read(zone(cluster(radical="0-999999999")))

    assert platform.hosts.node_named("node-999999999") == 999_999_999
    assert 'radical="0,7,999999999"' in platform.network.among([999_999_999, 7]).stock_xml().text


def unlike_hosts():
    """In the file's order: no speed, 3 cores, no route, a master, 1 core, 2 cores."""
    hosts = host("disk", speed=0), host("z", core=3), host("lost"), host("boss", prop("role", "master"))
    routes = (route("z", name, "l") for name in ("disk", "boss", "m", "a"))
    return read(zone(*hosts, host("m"), host("a", core=2), link("l"), *routes, routing="Floyd"))


def test_ranks_fill_unlike_hosts_in_the_files_order_and_skip_the_unfit():
    platform = unlike_hosts()

    assert placed(platform, 5) == ["z", "z", "z", "m", "a"]
    assert placed(platform, 6, "cyclic") == ["z", "m", "a", "z", "a", "z"]
    assert Counter(placed(platform, 6, "random")) == {"z": 3, "m": 1, "a": 2}
    assert {placed(platform, 1, "random", seed)[0] for seed in range(30)} == {"z", "m", "a"}
    assert codes(platform) == {"skipped_hosts": 2, "unreachable_hosts": 1}


def test_a_run_that_needs_the_skipped_hosts_is_told_why_they_are():
    with pytest.raises(
        TracewindError, match=r"(?s)holds 6 \(3 nodes of 1 to 3 ranks.*no route from z to lost"
    ):
        placed(unlike_hosts(), 7)


def test_a_shaped_cluster_beside_service_hosts_is_used_alone():
    master = zone(host("master", speed=0), id="m", routing="None")
    joined = zone_route("m", "c", ("master", "node-c_router"), "l")

    platform = read(zone(cluster(**TORUS), master, link("l"), joined))

    assert (platform.nodes, len(platform.route(0, 10))) == (16, 4)
    assert codes(platform) == {"skipped_hosts": 1}
