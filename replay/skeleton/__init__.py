"""The two ways to replay a skeleton: `unrolled` into a recording's tables, or as the engine's `NativePlan`."""

from .counts import Counts, computing_paths, counts_of, traffic_of
from .native import NativePlan
from .unrolling import locations_of, unrolled

__all__ = ["Counts", "NativePlan", "computing_paths", "counts_of", "locations_of", "traffic_of", "unrolled"]
