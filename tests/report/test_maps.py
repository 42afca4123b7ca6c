"""Links carry a byte in a nanosecond, with no latency."""

import math
import re

import pytest

from support import zones
from support.files import cluster_xml
from tracewind import api

MS = 1_000_000
SIZE = MS - 16  # with its envelope, a millisecond on a link
# Each machine, the link that both flows cross, and the words with which its map is explained.
MACHINES = {
    "torus": (cluster_xml("TORUS", "8,2", 16), "node-1->node-2", "Dimension 0 runs across"),
    "fattree": (cluster_xml("FAT_TREE", "2;2,2;1,1;1,1", 4), "switch-1.0->switch-2.0", "Each row is a level"),
    "dragonfly": (cluster_xml("DRAGONFLY", "2,1;1,1;2,1;1", 4), "router-1->router-2", "group by group"),
    "ring": (zones.platform_xml(zones.ring(8)), "l1_UP", "A link joins the ends"),
    "bus": (
        zones.platform_xml(zones.zone(zones.cluster(bb_bw="1GBps", bb_lat="0s"))),
        "c_backbone",
        "each tile is a link",
    ),
}
CURVE = re.compile(r"M(\d+),(\d+)Q\d+,\d+ (\d+),(\d+)")


def crossing(mpi):
    """0 -> 2 and 1 -> 3 share a link. Each is 1 ms late, which blocks its two ranks."""
    with mpi.region("halo" if mpi.rank else "gather"):
        mpi.send(mpi.rank + 2, SIZE) if mpi.rank < 2 else mpi.recv(mpi.rank - 2)


@pytest.fixture(scope="module")
def replay(module_lab):
    recording = module_lab.record(4, crossing)

    def replay(name, xml, **settings):
        path = module_lab.directory / f"{name}.xml"
        path.write_text(xml)
        settings |= {"latency": "0s"}
        return api.replay(recording.name, path, name=name, settings=settings, store=module_lab.store).name

    return replay


@pytest.fixture(scope="module")
def report(open_report, replay):
    return open_report(*(replay(name, xml) for name, (xml, _, _) in MACHINES.items()))


def labels(report, run):
    annotations = report.plotted(f"congestion-{run}")[1]["annotations"]
    return {each["text"]: (each["x"], each["y"]) for each in annotations}


def lines(report, run):
    """For each colour from cold to hot, each line's start and end."""
    shapes = report.plotted(f"congestion-{run}")[1]["shapes"]
    found = [[tuple(map(int, line)) for line in CURVE.findall(shape["path"])] for shape in shapes]
    return [each for each in found if each]


def top_of_scale(report, run):
    return report.plotted(f"congestion-{run}")[0][0]["marker"]["cmax"]


@pytest.mark.parametrize("run", MACHINES)
def test_the_first_number_points_at_the_shared_link(report, run):
    _, link, explanation = MACHINES[run]

    name, *figures = report.tip(f"congestion-{run}", *labels(report, run)["1"])

    assert name.startswith(f"{link} (")
    assert figures == [
        "Carried: 2 MB",
        "Cost to ranks: 4 ms",
        "Delay of flows: 2 ms",
        "Time saturated: 2 ms",
        "Utilisation: >99.9%",
    ]
    assert "2" not in labels(report, run)
    caption = report.figure(f"congestion-{run}").inner_text()
    assert explanation in caption
    assert "blocked a rank for 1 ms on average: 50% of the run" in caption


def test_a_torus_has_its_nodes_in_a_row(report):
    [first, last], [hot] = map(sorted, lines(report, "torus"))

    assert {line[at] for line in (first, hot, last) for at in (1, 3)} == {0}
    assert hot[0] == pytest.approx((first[0] + last[0]) / 2, abs=1)
    assert first[0] < first[2] < hot[0] < hot[2] < last[0] < last[2]


def test_a_fat_trees_hot_link_rises_from_level_1_half_way_to_level_2(report):
    heights = {text: y for text, (_, y) in labels(report, "fattree").items()}
    [(_, start, _, end)] = lines(report, "fattree")[-1]

    assert heights["level 2"] < heights["level 1"] < heights["nodes"]
    assert (start, end) == pytest.approx(
        (heights["level 1"], (heights["level 1"] + heights["level 2"]) / 2), abs=1
    )


def test_a_dragonflys_hot_link_leaves_the_group_of_its_senders(report):
    places = labels(report, "dragonfly")
    [(*start, _, _)] = lines(report, "dragonfly")[-1]

    assert math.dist(start, places["group 0"]) < math.dist(start, places["group 1"])


def test_a_users_own_links_join_their_hosts(report):
    hosts = {name: place for name, place in labels(report, "ring").items() if name.startswith("node")}
    [hot] = lines(report, "ring")[-1]

    nearest = [min(hosts, key=lambda name: math.dist(hosts[name], end)) for end in (hot[:2], hot[2:])]
    assert nearest == ["node-1", "node-2"]


def test_the_table_names_the_phases_that_load_a_hot_link(report):
    link, _ = report.rows("#congestion details[open]")

    assert link[1:-1] == ["2 MB", ">99.9%", "2 ms", "2 ms", "4 ms", "0"]
    assert link[-1].split() == ["50%", "gather", "50%", "halo"]


def test_another_measure_recolours_the_maps(report):
    report.press("Utilisation", within="#congestion .controls")

    assert top_of_scale(report, "torus") == 1_000_000
    report.press("Cost to ranks", within="#congestion .controls")
    assert top_of_scale(report, "torus") == 4 * MS


def test_both_flows_take_twice_as_long(report):
    [bars], _ = report.plotted("slowdowns-torus")

    assert ([2**doublings for doublings in bars["x"]], bars["y"]) == ([2], [100])
    assert "100% of 2 flows took twice as long" in report.text("#slowdowns")
    report.press("Bytes", within="#slowdowns")
    assert report.plotted("slowdowns-torus")[1]["yaxis"]["title"]["text"] == "share of bytes"


def test_maps_share_a_scale_until_told_otherwise_and_say_what_is_unknown(open_report, replay):
    torus = MACHINES["torus"][0]
    steps = [zones.link(name) for name in ("out", "in")]
    hosts = [zones.host(f"h{number}") for number in range(2)]
    unplaced = zones.platform_xml(zones.zone(*hosts, *steps, zones.route("h0", "h1", "out", "in")))
    report = open_report(
        replay("wide", torus),
        replay("narrow", torus, bandwidth="500MBps"),
        replay("reference", torus, solver="simgrid"),
        replay("unplaced", unplaced, ranks_per_node=2),
    )

    [scale], _ = report.plotted("congestion-wide")
    assert scale["marker"]["colorbar"]["ticktext"] == ["0", "2 ms", "8 ms"]
    report.tick("One scale for all runs")
    assert top_of_scale(report, "wide") == 4 * MS
    assert "Cost to ranks is not known under solver=simgrid." in labels(report, "reference")
    assert "each tile is a link" in report.figure("congestion-unplaced").inner_text()
