"""Sums up the computation in a fresh case's captures."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...replay import Site, SiteSums
from ...replay.timeline import Array
from .snapshot import Computation, SiteTimes
from .yardstick import Conditions


def measured_computation(
    captures: Sequence[SiteSums], elapsed_ns: Sequence[int], conditions: Sequence[Conditions]
) -> Computation:
    threads = sorted({thread for capture in captures for thread in capture.threads})
    sites = list(dict.fromkeys(site for capture in captures for site in capture.sites))
    # Each is indexed by capture, thread and site.
    total_ns, busy_ns, counts = (
        np.array(
            [laid_out(getattr(each, table), each.threads, each.sites, threads, sites) for each in captures]
        )
        for table in ("total_ns", "busy_ns", "counts")
    )
    ranks = len({rank for rank, _ in threads})
    by_phase_ns: Counter[str] = Counter()
    for site, site_ns in zip(sites, busy_ns.sum(axis=1).mean(axis=0) / ranks, strict=True):
        by_phase_ns[site.phase] += round(site_ns)
    return Computation(
        mean_ns=_whole(busy_ns.sum(axis=(1, 2)) / ranks),
        elapsed_ns=list(elapsed_ns),
        yardstick_ns=[each.yardstick_ns for each in conditions],
        other_load_percent=[each.other_load_percent for each in conditions],
        by_phase_ns=dict(by_phase_ns),
        time_ns={},
        threads=threads,
        sites=[
            SiteTimes(
                **site._asdict(),
                stretches=int(counts[:, :, index].sum(axis=1).max()),
                by_thread_ns=_whole(np.median(total_ns[:, :, index], axis=0)),
                by_capture_ns=_whole(total_ns[:, :, index].sum(axis=1)),
            )
            for index, site in enumerate(sites)
        ],
    )


def median_table(computation: Computation) -> Array:
    """By thread and site."""
    return np.array([site.by_thread_ns for site in computation.sites], float).T


def shares(parts: Array, whole: Array) -> Array:
    """Of nothing, they are zero."""
    return np.asarray(np.divide(parts, whole, out=np.zeros(parts.shape), where=whole > 0))


def laid_out(
    table: Array,
    own_threads: Sequence[tuple[int, int]],
    own_sites: Sequence[Site],
    threads: Sequence[tuple[int, int]],
    sites: Sequence[Site],
) -> Array:
    """A table by thread and site, with the rows and columns of others. What it lacks is zero."""
    padded = np.pad(table, ((0, 1), (0, 1)))
    row_of, column_of = ({key: index for index, key in enumerate(keys)} for keys in (own_threads, own_sites))
    return padded[
        np.ix_([row_of.get(each, -1) for each in threads], [column_of.get(each, -1) for each in sites])
    ]


def _whole(values: Array) -> list[int]:
    return [round(value) for value in values.tolist()]
