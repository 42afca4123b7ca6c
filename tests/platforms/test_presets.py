import math
import re
import subprocess
from xml.etree import ElementTree

import pytest

from tracewind import api
from tracewind.platforms import Messaging, load_platform, shipped_platforms
from tracewind.store.units import BYTES_PER_SECOND, SECONDS

# As the sources give them.
NODES = {"hopper": 6_384, "franklin": 9_572, "intrepid": 40_960, "vesta": 2_048, "mira": 49_152}
NODES |= {"theta": 4_392, "summit": 4_608, "frontier": 9_408, "fugaku": 158_976}
NODES |= dict.fromkeys(["torus-m", "fattree-m", "dragonfly-mm", "dragonfly-sl", "dragonfly-ls"], 390_625)
NODES |= {"torus-l": 1_171_875, "fattree-l": 1_185_921, "dragonfly-ml": 1_171_875}
SWITCHES = {"torus-m": 15_625, "dragonfly-mm": 15_625, "dragonfly-sl": 78_125, "dragonfly-ls": 78_125}
SWITCHES |= {"torus-l": 46_875, "dragonfly-ml": 46_875}
BEYOND_STOCK = {"frontier", "dragonfly-sl", "dragonfly-ml"}


def test_every_shipped_platform_is_listed_with_a_description():
    listed = {platform["name"]: platform for platform in api.platforms()}

    assert set(shipped_platforms()) == {*NODES, "torus", "fattree", "dragonfly", "ideal"}
    assert all(platform["about"] for platform in listed.values())
    assert {name: listed[name]["nodes"] for name in NODES} == NODES
    assert {name: listed[name]["switches"] for name in SWITCHES} == SWITCHES


@pytest.mark.parametrize("name", NODES)
def test_a_preset_has_the_plain_model_and_says_what_is_assumed(name):
    platform = load_platform(name)

    assert platform.messaging == Messaging()
    assert [(each.code, each.severity) for each in platform.problems] == [("uncalibrated_platform", "info")]
    assert platform.route(0, platform.nodes - 1)[-1].target == f"node-{platform.nodes - 1}"
    assert (b"cannot express" in platform.xml) == (name in BEYOND_STOCK)


def test_a_replay_on_a_million_nodes_gives_the_closed_form_and_the_caveat(lab):
    recording = lab.record(2, lambda mpi: mpi.recv(0) if mpi.rank else mpi.send(1, 9_984))
    placement = lab.directory / "ends"
    placement.write_text("0\n1185920\n")

    run = lab.replay(recording, "fattree-l", placement=placement)

    assert run.manifest.elapsed_ns == 8 * 100 + 1_000
    assert "not a calibration" in lab.value(run, "SELECT message FROM problems WHERE {run}")


@pytest.mark.parametrize("name", ["mira", "vesta"])
def test_a_blue_gene_keeps_its_ten_links_under_another_bandwidth(name):
    links = api.route(name, 0, 3, settings={"bandwidth": "5GBps"})

    assert [link.link_class.bytes_per_s for link in links] == pytest.approx([50e9, 10e9, 5e9, 50e9])


def small_twin(xml):
    """The same file with no count in its shape above 4."""
    parameters = re.search('topo_parameters="(.*?)"', xml)
    shrunk = re.sub("[0-9]+", lambda number: str(min(int(number[0]), 4)), parameters[1])
    return re.sub(
        'radical=".*?"', 'radical="0-4095"', xml.replace(parameters[0], f'topo_parameters="{shrunk}"')
    )


@pytest.mark.parametrize("name", sorted(NODES.keys() - BEYOND_STOCK))
def test_stock_simgrid_loads_a_preset_and_does_not_distort_its_links(tmp_path, name):
    xml = load_platform(name).xml.decode()
    (tmp_path / "platform.xml").write_text(xml if NODES[name] <= 16_000 else small_twin(xml))
    (tmp_path / "hosts").write_text("node-0\nnode-1\n")
    (tmp_path / "index").write_text("0\n1\n")
    for rank, action in enumerate(("send 1", "recv 0")):
        (tmp_path / str(rank)).write_text(f"{rank} init\n{rank} {action} 0 100000 2\n{rank} finalize\n")
    command = "smpirun -np 2 -platform platform.xml -hostfile hosts -replay index --log=root.fmt:%.12r%e%m%n"

    log = subprocess.run(command.split(), cwd=tmp_path, capture_output=True, text=True, check=True).stderr

    cluster = ElementTree.fromstring(xml).find("zone/cluster").attrib
    hops = 1 if cluster["topology"] == "TORUS" else 2
    expected_s = hops * SECONDS.parse(cluster["lat"]) + 100_016 / BYTES_PER_SECOND.parse(cluster["bw"])
    assert math.isclose(
        float(re.search(r"^(\S+) Simulation time", log, re.MULTILINE)[1]), expected_s, rel_tol=1e-3
    )
