"""SimGrid's network models, as the fields of a Messaging that each sets. The figures are SimGrid 3.32's defaults."""

from typing import Any

from .messaging import Piece

ACK_SHARE = 0.05

_TCP = {"window_bytes": 4 * 2**20, "ack_share": ACK_SHARE}
# Above this many bytes: the latency factor, and the bandwidth factor.
_SMPI_FACTORS = (
    (0, 2.01467, 0.812084),
    (257, 1.95341, 0.338112),
    (732, 1.9503, 0.341987),
    (1426, 1.61075, 0.608902),
    (3484, 1.88101, 0.77493),
    (5776, 2.18796, 1.08739),
    (9376, 2.59299, 0.58729),
    (15424, 3.48845, 0.697866),
    (65472, 11.6436, 0.940694),
)
_SMPI = _TCP | {
    "latency_factor": tuple(Piece(size, latency) for size, latency, _ in _SMPI_FACTORS),
    "bandwidth_factor": tuple(Piece(size, bandwidth) for size, _, bandwidth in _SMPI_FACTORS),
    "rtt_weight_bytes": 8775,
}

MODELS: dict[str, dict[str, Any]] = {
    "raw": {},
    "CM02": _TCP,
    "LV08": _TCP
    | {
        "latency_factor": (Piece(0, 13.01),),
        "bandwidth_factor": (Piece(0, 0.97),),
        "rtt_weight_bytes": 20537,
    },
    "SMPI": _SMPI,
    "IB": _SMPI,
    "ns-3": {},
    # Every message takes the latency factor, in seconds, whatever its size.
    "Constant": {"latency_factor": (Piece(0, 1),), "bandwidth_factor": (Piece(0, 1e30),)},
}
