"""A small program whose congestion and imbalance are known, for the tests of summaries and precisions."""

import json

from tracewind import api

SIZE = 1_000_000 - 16  # with its envelope, a millisecond on a link of the tests' ring
MS = 1_000_000
SHARED = "node-1->node-2"


def crossing():
    """0 -> 2 and 1 -> 3 share one link, while 4 -> 6 is alone. Only rank 7 computes, for 1 ms."""
    skeleton = api.Skeleton(8)
    with skeleton.phase("work"):
        skeleton.compute([0] * 7 + [1e-3])
    with skeleton.phase("halo"):
        skeleton.exchange(([2, 3, -1, -1, 6, -1, -1, -1], SIZE))
    return skeleton


def claim_precision(replay, precision):
    """Gives an exact replay, whose time a test knows, the manifest of an approximate one."""
    path = replay.directory / "manifest.json"
    manifest = json.loads(path.read_text())
    manifest["provenance"]["precision"] = precision
    path.write_text(json.dumps(manifest))
