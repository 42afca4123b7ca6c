import subprocess
from itertools import product

import pytest

from support.files import ROOT
from tracewind.platforms import load_platform


@pytest.fixture(scope="module")
def stock_routes(tmp_path_factory):
    program = tmp_path_factory.mktemp("stock") / "routes"
    source = ROOT / "tests" / "support" / "stock_routes.cpp"
    subprocess.run(["c++", "-std=c++17", source, "-o", program, "-lsimgrid"], check=True)

    def routes(platform):
        lines = subprocess.run([program, platform], capture_output=True, text=True, check=True).stdout
        return [[link.split("=") for link in line.split()] for line in lines.splitlines()]

    return routes


def renumbered(routes):
    """Names differ, so a link is known by where it first appears. That keeps which routes share which links."""
    numbers = {}
    return [
        [(numbers.setdefault(name, len(numbers)), float(rate)) for name, rate in route] for route in routes
    ]


@pytest.mark.parametrize("sharing", ["SPLITDUPLEX", "SHARED"])
@pytest.mark.parametrize(
    "machine",
    [
        ("TORUS", "4,3,2", 24),
        ("TORUS", "6,5", 30),
        ("FAT_TREE", "2;4,4;1,2;1,2", 16),
        ("FAT_TREE", "3;2,3,4;2,2,3;1,1,1", 24),
        (
            "DRAGONFLY",
            "3,4;1,1;4,2;2",
            24,
        ),  # stock is right with one chassis, and no more groups than routers
    ],
)
def test_every_route_is_stock_simgrids(lab, stock_routes, machine, sharing):
    file = lab.platform(*machine, sharing_policy=sharing)
    platform = load_platform(file)

    ours = [
        [(link.name, link.link_class.bytes_per_s) for link in platform.route(source, target)]
        for source, target in product(range(platform.nodes), repeat=2)
    ]

    assert renumbered(ours) == renumbered(stock_routes(file))
