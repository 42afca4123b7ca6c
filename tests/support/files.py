"""Where the tests' inputs are, and platform files made to order."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
REFERENCE_TRACES = ROOT / "datasets" / "traces"


def shared(relative):
    """Other people's files lie beside the checkout, if at all."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"../shared/{relative} is absent")
    return path


def cluster_xml(topology="TORUS", shape="8", nodes=8, config=(), own=(), **attributes):
    """Links carry 1 GB/s, a byte in a nanosecond, with a latency of 1 us. None leaves an attribute out.

    `own` holds Tracewind's properties, without their prefix. Each takes a line, from line 5.
    """
    defaults = {"id": "c", "prefix": "node-", "suffix": "", "radical": f"0-{nodes - 1}", "speed": "1Gf"}
    defaults |= {"topology": topology, "topo_parameters": shape, "bw": "1GBps", "lat": "1us"}
    defaults |= {"loopback_bw": "10GBps", "loopback_lat": "100ns"}
    text = " ".join(
        f'{name}="{value}"' for name, value in (defaults | attributes).items() if value is not None
    )
    settings = "".join(f'<prop id="{key}" value="{value}"/>' for key, value in dict(config).items())
    properties = "".join(
        f'\n<prop id="tracewind/{key}" value="{value}"/>' for key, value in dict(own).items()
    )
    cluster = f"<cluster {text}>{properties}</cluster>" if own else f"<cluster {text}/>"
    return (
        '<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">\n'
        f'<platform version="4.1">{settings and f"<config>{settings}</config>"}'
        f'<zone id="world" routing="Full">\n{cluster}\n</zone></platform>\n'
    )
