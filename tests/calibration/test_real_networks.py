"""Real calibrations, of networks whose rate the kernel sets. The tolerances allow for a busy machine."""

import json
import re
from contextlib import ExitStack

import pytest

from support.networks import PAYLOAD_SHARE, limited_loopback, wired
from support.nodes import NoNamespacesError
from tracewind import api

BITS_PER_S = 40e6
PAYLOAD_BYTES_PER_S = BITS_PER_S / 8 * PAYLOAD_SHARE
OPEN_MPI_EAGER_LIMIT = 65_536  # btl_tcp_eager_limit, which counts a header too


@pytest.fixture
def make():
    with ExitStack() as running:

        def entered(network):
            try:
                return running.enter_context(network)
            except NoNamespacesError as reason:
                pytest.skip(f"cannot make a rate-limited network from namespaces: {reason}")

        yield entered


def calibrate(lab, *arguments):
    """Again, as it advises, where it finds that the machine's load disturbed its streams."""
    for _ in range(3):
        result = lab.cli("platform", "calibrate", "--force", *arguments)
        if not re.search(
            "bandwidth is (uncertain|too low)", " ".join((result.stdout + result.stderr).split())
        ):
            break
    return result.stdout


def test_three_ranks_on_a_limited_loopback_share_one_half_duplex_medium(lab, make):
    launcher = make(limited_loopback(BITS_PER_S)).launcher(3)

    found = json.loads(calibrate(lab, "-o", "lo.xml", "--json", "--", *launcher))

    network = found["network"]
    assert 0.6 < network["bytes_per_s"] / PAYLOAD_BYTES_PER_S < 1.05
    assert 0.6 < network["backbone_bytes_per_s"] / PAYLOAD_BYTES_PER_S < 1.1
    assert (network["nodes"], network["duplex"]) == (3, "half")
    assert api.describe_platform(lab.directory / "lo.xml")["nodes"] == 3
    assert [path.name for path in lab.directory.iterdir()] == ["lo.xml"]


def test_a_cable_limited_at_each_end_is_full_duplex(lab, make):
    launcher = make(wired(lab.directory, [("a", "b")], BITS_PER_S)).launcher("a", "b")
    file = lab.directory / "cable.xml"
    file.write_text("an earlier one")

    printed = calibrate(lab, "-o", file, "--", *launcher)

    [link, _] = api.route(file, 0, 1)
    assert 0.6 < link.link_class.bytes_per_s / PAYLOAD_BYTES_PER_S < 1.05
    assert "full: both ways" in printed
    facts = api.describe_platform(file)
    assert facts["eager_limit_bytes"] == pytest.approx(OPEN_MPI_EAGER_LIMIT, rel=0.25)
    assert facts["progress"] == "in_mpi"  # Open MPI has no thread for TCP unless asked
    assert facts["delivery"] == "in_order"  # and one socket for each pair
