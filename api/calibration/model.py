"""From measurements to the parameters by which a replay prices a message."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...platforms.messaging import ENVELOPE_BYTES
from .measurements import Measurements, Samples, medians, spread
from .piecewise import Line, Point, fit_line, split_into_pieces

_NOTHING = Line(0, 0)
_HALF_DUPLEX_SLOWDOWN = 1.5  # halfway from full duplex to half
_IN_ORDER_SHARE = 0.75  # halfway from one after the other to side by side
_SHARING_SLOWDOWN = 1.25  # three ranks on one medium give 1.5
_TRUSTED_SPREAD = 0.1  # a size whose times spread this much counts half


@dataclass(frozen=True)
class SizeRange:
    """What a message costs, from this size up to the next range."""

    from_bytes: int
    latency_s: float
    bytes_per_s: float
    send: Line
    isend: Line
    receive: Line

    def one_way_s(self, size_bytes: int) -> float:
        """The time of a lone message, overheads included."""
        flow_s = self.latency_s + (size_bytes + ENVELOPE_BYTES) / self.bytes_per_s
        return self.send.at(size_bytes) + flow_s + self.receive.at(size_bytes)


@dataclass(frozen=True)
class NetworkModel:
    """What was found of a network. docs/calibration.md explains each figure."""

    nodes: int
    latency_s: float  # of an empty message, overheads included
    bytes_per_s: float  # that a stream sustains
    eager_limit_bytes: int
    progress: str
    delivery: str
    duplex: str
    both_ways_slowdown: float  # of a stream, when another runs against it
    all_pairs_slowdown: float | None  # beyond what the nodes' own links explain
    backbone_bytes_per_s: float | None  # that all pairs share, if they do
    loopback_bytes_per_s: float
    ranges: list[SizeRange]

    def one_way_s(self, size_bytes: int) -> float:
        """The time of a lone message, overheads included."""
        return [each for each in self.ranges if each.from_bytes <= size_bytes][-1].one_way_s(size_bytes)


@dataclass(frozen=True)
class FitPoint:
    """The measured and the fitted time of a message, one way."""

    size_bytes: int
    measured_s: float
    fitted_s: float
    spread: float

    @property
    def error(self) -> float:
        """0.02 where the fit is 2% too slow."""
        return self.fitted_s / self.measured_s - 1


def fit_network(measured: Measurements) -> NetworkModel:
    bytes_per_s = _best_rate(measured.one_way)
    both_ways_slowdown = bytes_per_s / _best_rate(measured.both_ways)
    is_half_duplex = both_ways_slowdown > _HALF_DUPLEX_SLOWDOWN
    all_pairs_slowdown = backbone_bytes_per_s = None
    if measured.all_at_once:
        each_bytes_per_s = _best_rate(measured.all_at_once)
        all_pairs_slowdown = _best_rate(measured.both_ways) / each_bytes_per_s
        if all_pairs_slowdown > _SHARING_SLOWDOWN:
            # It carried the lone stream too, so it is no slower than that.
            backbone_bytes_per_s = max(measured.ranks * each_bytes_per_s, bytes_per_s)
    return NetworkModel(
        nodes=measured.ranks,
        latency_s=medians(measured.pingpong)[0],
        bytes_per_s=bytes_per_s,
        eager_limit_bytes=measured.eager_limit_bytes,
        progress=_progress(measured),
        delivery=_delivery(measured, is_half_duplex),
        duplex="half" if is_half_duplex else "full",
        both_ways_slowdown=both_ways_slowdown,
        all_pairs_slowdown=all_pairs_slowdown,
        backbone_bytes_per_s=backbone_bytes_per_s,
        loopback_bytes_per_s=_best_rate(measured.self_send),
        ranges=_size_ranges(measured, bytes_per_s),
    )


def match_of(network: NetworkModel, measured: Measurements) -> list[FitPoint]:
    return [
        FitPoint(size_bytes, time_s, network.one_way_s(size_bytes), spread(measured.pingpong[size_bytes]))
        for size_bytes, time_s in medians(measured.pingpong).items()
    ]


def _best_rate(streams: Samples) -> float:
    return max((size_bytes + ENVELOPE_BYTES) / time_s for size_bytes, time_s in medians(streams).items())


def _progress(measured: Measurements) -> str:
    [(size_bytes, left_s)] = medians(measured.unattended).items()
    return "async" if left_s < medians(measured.pingpong)[size_bytes] / 2 else "in_mpi"


def _delivery(measured: Measurements, is_half_duplex: bool) -> str:
    [same_way], [opposed] = (
        medians(shares).values() for shares in (measured.first_of_two, measured.first_of_opposed)
    )
    if same_way >= _IN_ORDER_SHARE:
        return "concurrent"
    return "in_turns" if is_half_duplex and opposed < _IN_ORDER_SHARE else "in_order"


def _size_ranges(measured: Measurements, bytes_per_s: float) -> list[SizeRange]:
    """No size may beat the streams' rate. Through a token bucket a ping-pong does, but nothing else could."""
    points = [
        Point(
            size_bytes + ENVELOPE_BYTES,
            time_s,
            1 / (1 + spread(measured.pingpong[size_bytes]) / _TRUSTED_SPREAD),
        )
        for size_bytes, time_s in medians(measured.pingpong).items()
    ]
    limit_bytes = measured.eager_limit_bytes
    eager = [point for point in points if point.size_bytes - ENVELOPE_BYTES < limit_bytes]
    ranges = []
    for protocol, from_bytes in ((eager, 0), (points[len(eager) :], limit_bytes)):
        previous_bytes = None
        for piece in split_into_pieces(protocol, 1 / bytes_per_s):
            sizes = [point.size_bytes - ENVELOPE_BYTES for point in piece]
            if previous_bytes is not None:
                from_bytes = math.isqrt(previous_bytes * sizes[0]) + 1
            previous_bytes = sizes[-1]
            one_way = fit_line(piece, 1 / bytes_per_s)
            if protocol is eager:
                ranges.append(_eager_range(from_bytes, one_way, sizes, measured, bytes_per_s))
            else:
                # As in SMPI, a rendezvous has no overheads but that of a call which returns before it.
                isend = Line(medians(measured.isend)[limit_bytes], 0)
                flow = one_way.base_s, 1 / one_way.per_byte_s
                ranges.append(SizeRange(from_bytes, *flow, _NOTHING, isend, _NOTHING))
    return ranges


def _eager_range(
    from_bytes: int, one_way: Line, sizes: Sequence[int], measured: Measurements, bytes_per_s: float
) -> SizeRange:
    """Parts the time one way into overheads and flow.

    A replay pays overheads before and after the flow, but a real rank pays some while bytes are on the wire.
    Those are left out, since the flow would otherwise have to be faster than its link.
    """
    send, isend, receive = (
        fit_line([Point(size_bytes, times_s[size_bytes]) for size_bytes in sizes])
        for times_s in map(medians, (measured.send, measured.isend, measured.receive))
    )
    base_share = _share_within(one_way.base_s, send.base_s + receive.base_s)
    byte_share = _share_within(one_way.per_byte_s - 1 / bytes_per_s, send.per_byte_s + receive.per_byte_s)
    send, isend, receive = (
        Line(line.base_s * base_share, line.per_byte_s * byte_share) for line in (send, isend, receive)
    )
    overhead_per_byte_s = send.per_byte_s + receive.per_byte_s
    latency_s = one_way.base_s - send.base_s - receive.base_s + overhead_per_byte_s * ENVELOPE_BYTES
    flow = max(round(latency_s, 12), 0.0), 1 / (one_way.per_byte_s - overhead_per_byte_s)
    return SizeRange(from_bytes, *flow, send, isend, receive)


def _share_within(room: float, wanted: float) -> float:
    return min(max(room, 0) / wanted, 1) if wanted else 1
