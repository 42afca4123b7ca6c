"""What a calibration had to assume, and where it should not be trusted."""

from collections.abc import Sequence

from ...store.problems import Problem
from ...store.units import format_size
from .measurements import Measurements, spread
from .model import FitPoint, NetworkModel

_NOISY_SPREAD = 0.25
_NOISY_STREAM_SPREAD = 0.1  # a stream's rate bears on every size
_POOR_FIT = 0.15
_LEAST_SLOWDOWN = 0.85  # 1, less the noise of two medians
_UNCLEAR_DUPLEX = (1.3, 1.7)
_CALM_DOWN = "Calibrate again when the nodes are idle, with a core for each rank."


def doubts_about(network: NetworkModel, measured: Measurements, fit: Sequence[FitPoint]) -> list[Problem]:
    problems = [
        _topology(network),
        *_noise(network, measured, fit),
        *_misfits(network, fit),
        *_limits(network, measured),
    ]
    return [problem for problem in problems if problem.count]


def _topology(network: NetworkModel) -> Problem:
    if network.all_pairs_slowdown is None:
        message = "Two ranks cannot show whether different pairs share capacity. For more nodes, launch more."
    elif network.backbone_bytes_per_s is None:
        message = (
            "Pairs did not slow one another, so the nodes are put on one switch. All pairs are assumed alike."
        )
    else:
        message = (
            f"Pairs slowed one another {network.all_pairs_slowdown:.1f} times, so all traffic is assumed to cross "
            f"one backbone of {format_size(network.backbone_bytes_per_s)}/s."
        )
    return Problem("assumed_topology", "info", 1, message)


def _noise(network: NetworkModel, measured: Measurements, fit: Sequence[FitPoint]) -> list[Problem]:
    noisy = [point for point in fit if point.spread > _NOISY_SPREAD]
    streams = (*measured.one_way.values(), *measured.both_ways.values(), *measured.all_at_once.values())
    widest = max(map(spread, streams))
    by_size = f"Times spread by over {_NOISY_SPREAD:.0%} at {_sizes(noisy)}. {_CALM_DOWN}"
    of_streams = f"Streams' rates spread by up to {widest:.0%}, so the bandwidth is uncertain. {_CALM_DOWN}"
    impossible = (
        f"A stream ran {1 / network.both_ways_slowdown:.1f} times as fast against another as alone, so something "
        f"disturbed it, and the bandwidth is too low. {_CALM_DOWN}"
    )
    return [
        Problem(
            "disturbed_streams", "warning", int(network.both_ways_slowdown < _LEAST_SLOWDOWN), impossible
        ),
        Problem("noisy_sizes", "warning", len(noisy), by_size),
        Problem("noisy_streams", "warning", int(widest > _NOISY_STREAM_SPREAD), of_streams),
    ]


def _misfits(network: NetworkModel, fit: Sequence[FitPoint]) -> list[Problem]:
    missed = [point for point in fit if abs(point.error) > _POOR_FIT]
    too_quick = [point for point in missed if point.size_bytes / point.measured_s > network.bytes_per_s]
    others = [point for point in missed if point not in too_quick]
    bursts = (
        f"Lone messages beat the rate that streams sustain at {_sizes(too_quick)}, as through a token bucket "
        "or a cache. They are priced at the sustained rate, which is too slow for sparse traffic."
    )
    misses = f"The fit misses by over {_POOR_FIT:.0%} at {_sizes(others)}."
    return [
        Problem("bursts", "warning", len(too_quick), bursts),
        Problem("poor_fit", "warning", len(others), misses),
    ]


def _limits(network: NetworkModel, measured: Measurements) -> list[Problem]:
    low, high = _UNCLEAR_DUPLEX
    duplex = (
        f"A stream took {network.both_ways_slowdown:.2f} times as long against another, between full duplex (1) "
        f"and half (2). It is written as {network.duplex}."
    )
    largest_bytes = max(measured.pingpong)
    eager = (
        f"No send waited for its receive, up to {format_size(largest_bytes)}. Larger ones are assumed to; "
        "if they do not, replay with --set eager_limit."
    )
    hosts = (
        f"The {measured.ranks} ranks ran on {measured.hosts} hosts. Each becomes a node, with the link that was "
        "measured between two hosts. To measure the network alone, launch one rank on each host."
    )
    return [
        Problem("unclear_duplex", "warning", int(low < network.both_ways_slowdown < high), duplex),
        Problem("assumed_eager_limit", "warning", int(network.eager_limit_bytes > largest_bytes), eager),
        Problem("shared_hosts", "warning", int(1 < measured.hosts < measured.ranks), hosts),
    ]


def _sizes(points: Sequence[FitPoint]) -> str:
    names = list(dict.fromkeys(format_size(point.size_bytes) for point in points))
    return ", ".join(names) if len(names) <= 4 else f"{len(points)} sizes from {names[0]} to {names[-1]}"
