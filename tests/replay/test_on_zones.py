"""Replays on platforms that SimGrid loads and routes. A link carries a byte in 1 ns after 1,000 ns."""

import pytest

from support.files import shared
from support.halo import Halo, plain_config, run_smpirun
from support.zones import cluster, element, host, link, platform_xml, prop, ring, route, zone, zone_route
from tracewind import api
from tracewind.api import TracewindError

SIZE = 1_000_000
WIRE_BYTES = SIZE + 16
BACKBONE = zone(cluster(bb_bw="2GBps", bb_lat="5us"))
PAIR = (host("a"), host("b"), link("l"))

both_solvers = pytest.mark.parametrize("solver", ["fast", "simgrid"])


def write(lab, *children):
    path = lab.directory / "zones.xml"
    path.write_text(platform_xml(*children), encoding="utf-8")
    return path


def crossed(lab, children, source, target, **settings):
    return [link.name for link in api.route(write(lab, children), source, target, settings=settings)]


def sends(*pairs):
    def program(mpi):
        receives = [mpi.irecv(source) for source, target in pairs if target == mpi.rank]
        requests = receives + [mpi.isend(target, SIZE) for source, target in pairs if source == mpi.rank]
        if requests:
            mpi.wait(*requests)

    return program


@pytest.fixture(scope="module")
def ping_pong(module_lab):
    def program(mpi):
        for sender in (0, 1):
            mpi.send(1 - sender, SIZE) if mpi.rank == sender else mpi.recv(sender)

    return module_lab.record(2, program)


def codes(run):
    return {problem.code for problem in run.problems()}


@both_solvers
def test_flows_share_a_backbone(lab, solver):
    source = lab.record(8, sends((0, 4), (1, 5), (2, 6), (3, 7)))

    run = lab.replay(source, write(lab, BACKBONE), solver=solver)

    assert run.manifest.elapsed_ns == 7_000 + 4 * WIRE_BYTES / 2
    busiest = "SELECT link, class, flows FROM links WHERE {run} ORDER BY flows DESC, link LIMIT 2"
    assert lab.rows(run, busiest) == [("c_backbone", "backbone", 4), ("c_link_0_UP", "node", 1)]


@both_solvers
def test_flows_share_the_links_of_a_floyd_ring(lab, solver):
    source = lab.record(7, sends(*((rank, (rank + 3) % 7) for rank in range(7))))

    run = lab.replay(source, write(lab, ring(7)), solver=solver)

    assert run.manifest.elapsed_ns == 3_000 + 3 * WIRE_BYTES


@pytest.mark.parametrize("machine", [BACKBONE, ring(16)], ids=["backbone", "ring"])
def test_an_uneven_halo_is_within_one_percent_of_smpirun(lab, machine):
    halo, platform = Halo(ranks=16, steps=5), write(lab, machine)
    # With any weight-S, our flows share in inverse proportion to latency, as SimGrid's always do.
    weighted = element("config", prop("network/weight-S", "1e-9"))

    stock_ns = halo.run_in_stock_simgrid(
        lab.directory / "stock", platform, plain_config(65_536) | {"network/optim": "Full"}
    )

    ours = lab.replay(lab.convert(halo.write_otf2(lab.directory / "halo")), write(lab, weighted, machine))
    assert ours.manifest.elapsed_ns == pytest.approx(stock_ns, rel=0.01)


@pytest.mark.parametrize(
    ("settings", "one_way_ns"),
    [
        ({"bandwidth": "4GBps", "latency": "10ns"}, 30 + WIRE_BYTES / 4),
        ({"bandwidth_scale": 2, "latency_scale": 3}, 21_000 + WIRE_BYTES / 1),
    ],
)
def test_a_scenario_changes_every_link_and_limiter(module_lab, ping_pong, settings, one_way_ns):
    limited = zone(cluster(bb_bw="2GBps", bb_lat="5us", limiter_link="500MBps"))

    run = module_lab.replay(ping_pong, write(module_lab, limited), **settings)

    assert run.manifest.elapsed_ns == 2 * one_way_ns


@pytest.mark.parametrize(
    ("children", "one_way_ns", "is_assumed"),
    [
        ([zone(cluster(loopback_bw="4GBps", loopback_lat="50ns"))], 50 + WIRE_BYTES / 4, False),
        ([zone(cluster())], WIRE_BYTES, True),
        ([zone(host("a"))], WIRE_BYTES / 10, True),
        ([zone(host("a"), link("l"), route("a", "a", "l"), routing="Floyd")], 1_000 + WIRE_BYTES, False),
        ([element("config", prop("network/loopback-bw", "2e9")), zone(host("a"))], WIRE_BYTES / 2, False),
    ],
)
def test_ranks_on_one_host_use_its_loopback(module_lab, ping_pong, children, one_way_ns, is_assumed):
    run = module_lab.replay(ping_pong, write(module_lab, *children), ranks_per_node=2, bandwidth_scale=7)

    assert run.manifest.elapsed_ns == pytest.approx(2 * one_way_ns, abs=1)
    assert codes(run) == ({"assumed_cores", "assumed_loopback"} if is_assumed else {"assumed_cores"})


def test_vivaldi_adds_the_distance_between_peers(module_lab, ping_pong):
    peers = (
        element("peer", id=name, speed="1Gf", bw_in="1GBps", bw_out="2GBps", coordinates=place)
        for name, place in (("0", "0 0 1"), ("1", "3 4 0"))
    )

    run = module_lab.replay(ping_pong, write(module_lab, zone(*peers, routing="Vivaldi")), latency_scale=2)

    assert run.manifest.elapsed_ns == 2 * (2 * 6_000_000 + WIRE_BYTES)


def test_a_bypass_comes_before_the_zones_own_route_and_names_stay_text(lab):
    odd = "é &lt;&amp;&quot;'"
    machine = zone(*PAIR, link(odd), route("a", "b", "l"), route("a", "b", odd, tag="bypassRoute"))

    assert crossed(lab, machine, "a", "b") == ["é <&\"'"]
    assert crossed(lab, machine, "b", "a") == ["l"]


def test_a_bypass_between_zones_may_start_at_a_ranks_own_host(lab):
    zones = zone(host("a"), id="z"), cluster(), link("l")
    bypass = zone_route("z", "c", ("a", "node-1"), "l", tag="bypassZoneRoute")

    assert crossed(lab, zone(*zones, bypass), "a", "node-1") == ["l"]


def test_the_constant_model_needs_no_routes(module_lab, ping_pong):
    config = element("config", prop("network/model", "Constant"), prop("network/latency-factor", 0.25))

    run = module_lab.replay(ping_pong, write(module_lab, config, zone(host("a"), host("b"), routing="None")))

    assert run.manifest.elapsed_ns == 2 * 250_000_000


def test_a_dragonfly_that_crashes_simgrid_is_routed_by_us_among_other_zones(lab):
    dragonfly = cluster("d", topology="DRAGONFLY", topo_parameters="4,1;1,1;2,1;2")
    inside = crossed(lab, zone(dragonfly), "node-15", "node-0")
    joined = zone_route("d", "f", ("node-0", "ff_router"), "l")

    across = crossed(lab, zone(dragonfly, cluster("f", prefix="f"), link("l"), joined), "node-15", "f3")

    assert len(inside) >= 3
    assert across == [*(f"d/{name}" for name in inside), "l", "f_link_3_DOWN"]


ONE_WAY = route("a", "b", "l", symmetrical="NO")


@pytest.mark.parametrize(
    ("machine", "message"),
    [
        (zone(*PAIR), "line 5: there is no route from a to b. Join them"),
        (zone(*PAIR, routing="None"), "line 5: there is no route from a to b. Join them"),
        (zone(*PAIR, ONE_WAY), "line 6: there is no route from b to a. Join them"),
        (zone(*PAIR, ONE_WAY, routing="Floyd"), "line 6: there is no route from b to a. Join them"),
        (zone(*PAIR, ONE_WAY, routing="Dijkstra"), "line 6: there is no route from b to a"),
        (
            zone(*PAIR, routing="Vivaldi"),
            r"line 5: .* SimGrid can find \(Please specify the Vivaldi coordinates",
        ),
        (zone(*PAIR, link("w", sharing_policy="WIFI"), route("a", "b", "w")), "line 8: .* WIFI link 'w'"),
        (zone(*PAIR, link("o", state="OFF"), route("a", "b", "o")), "line 8: .* 'o', which is off"),
        (zone(*PAIR, routing="Wifi"), "line 7: SimGrid cannot load this <link>: Latency cannot be set"),
        (zone(cluster(radical="4000000000-4000000001")), "line 5: SimGrid cannot load this <cluster>"),
    ],
)
def test_what_cannot_be_routed_is_refused_with_the_users_line(module_lab, ping_pong, machine, message):
    with pytest.raises(TracewindError, match=f"zones.xml, {message}"):
        module_lab.replay(ping_pong, write(module_lab, machine))


def test_smpis_own_collectives_run_on_zones(lab):
    source = lab.record(2, lambda mpi: mpi.collective("allreduce", SIZE))
    config = element("config", prop("smpi/allreduce", "rdb"))

    run = lab.replay(source, write(lab, config, zone(cluster())))

    assert run.manifest.elapsed_ns == 2_000 + WIRE_BYTES


def test_other_routings_are_refused(module_lab, ping_pong):
    with pytest.raises(TracewindError, match="routing=ugal cannot apply"):
        module_lab.replay(ping_pong, write(module_lab, BACKBONE), routing="ugal")


def test_the_platform_commands_explain_zones(lab):
    path = write(lab, zone(*PAIR, host("c"), route("a", "b", "l"), route("a", "c", "l")))

    assert "3 hosts in 1 zone" in lab.cli("platform", "show", path).stdout
    assert "1 GB/s" in lab.cli("platform", "route", path, "a", "c").stdout
    assert "no route from b to c" in " ".join(lab.cli("platform", "check", path).stderr.split())
    assert not api.check_platform(write(lab, zone(*PAIR))).usable


@pytest.mark.parametrize(
    "name",
    [
        *("batsim-energy-128", "batsim-locality-32x16", "courseware-backbone-64", "courseware-ring-50"),
        *("epcc-cirrus", "simgrid-g5k", "simgrid-griffon", "starpu-cluster-v4"),
        *("uts-fat-tree", "uts-torus", "wrench-dragonfly"),
    ],
)
def test_a_public_platform_gives_smpiruns_time(module_lab, ping_pong, name):
    platform = shared(f"public-platforms/{name}.xml")

    run = module_lab.replay(ping_pong, platform, placement="random", ranks_per_node=1)

    hosts = run.table("locations").sort_by("rank")["node"].to_pylist()
    there, back = ([f"{call} {peer} 0 {SIZE} 2" for call in ("send", "recv")] for peer in (1, 0))
    actions = [["init", *there, "finalize"], ["init", *reversed(back), "finalize"]]
    stock_ns = run_smpirun(module_lab.directory / name, platform, hosts, actions, plain_config(65_536))
    assert run.manifest.elapsed_ns == pytest.approx(stock_ns, abs=1)


@pytest.mark.parametrize(
    ("name", "one_way_s"),
    [
        ("burst-buffer-dragonfly-108", 2 * 50e-6 + WIRE_BYTES / 1250e6),
        ("burst-buffer-dragonfly-162", 2 * 50e-6 + WIRE_BYTES / 125e6),
        # With its <config>'s factors for this size.
        ("batsim-graphene", 2 * 24e-6 * 9.65041953605594 + WIRE_BYTES / (125e6 * 0.929867998857892)),
        # CUDA0 to CUDA1 and back, the first hosts that have routes: the mean of the two links.
        (
            "starpu-attila-v3",
            (15e-6 + WIRE_BYTES / 5296862725.591065 + 14e-6 + WIRE_BYTES / 5297288565.963223) / 2,
        ),
    ],
)
def test_a_public_platform_that_simgrid_refuses_gives_the_closed_form(module_lab, ping_pong, name, one_way_s):
    run = module_lab.replay(ping_pong, shared(f"public-platforms/{name}.xml"))

    assert run.manifest.elapsed_ns == pytest.approx(2e9 * one_way_s, abs=1)
