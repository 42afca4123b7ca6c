"""Phrases that several causes share."""

from collections.abc import Sequence
from itertools import groupby

from ...store.units import format_duration, format_share, format_size

_MOST_RANGES = 5
_LEAST_SHARE = 0.001


def duration(time_ns: float) -> str:
    """To three digits."""
    return format_duration(float(f"{time_ns:.3g}"))


def size(size_bytes: float) -> str:
    """To three digits."""
    return format_size(float(f"{size_bytes:.3g}"))


def percent(share: float) -> str:
    """To two digits."""
    return (
        format_share(float(f"{share:.2g}"))
        if share >= _LEAST_SHARE
        else f"under {format_share(_LEAST_SHARE)}"
    )


def ranks_named(ranks: Sequence[int]) -> str:
    """'Rank 3', 'Ranks 0-3, 8 and 12', from sorted ranks."""
    runs = [[rank for _, rank in run] for _, run in groupby(enumerate(ranks), lambda pair: pair[1] - pair[0])]
    ranges = [part for run in runs for part in ([run] if len(run) > 2 else [[rank] for rank in run])]
    names = [f"{each[0]}-{each[-1]}" if len(each) > 1 else str(each[0]) for each in ranges[:_MOST_RANGES]]
    if others := sum(map(len, ranges[_MOST_RANGES:])):
        names.append(f"{others:,} more")
    return f"Rank{'s' if len(ranks) > 1 else ''} {listed(names)}"


def listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]
