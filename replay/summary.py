"""The results of a replay that keeps no rows, but only totals."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from ..platforms import Platform
from ..store.columns import Columns, to_arrow
from ..store.problems import Problem
from .results import Results
from .skeleton import NativePlan, locations_of


class SummaryResults(Results):
    def tables(self, platform: Platform) -> Iterator[tuple[str, pa.Table]]:
        yield "paths", self._plan.timeline.paths
        yield "breakdown", self._breakdown()
        yield "flow_totals", to_arrow(self.found["flow_totals"])


class SkeletonResults:
    """Of a skeleton that the engine ran by its statements."""

    def __init__(self, plan: NativePlan, found: dict[str, Columns], paths: pa.Table) -> None:
        self.found = found
        self.elapsed_ns = self.duration_ns = int(found["ranks"]["end_ns"].max())
        self._idle_path = plan.idle_path
        self._paths = paths

    def locations(self) -> pa.Table:
        return locations_of(len(self.found["ranks"]["end_ns"]))

    def tables(self, platform: Platform) -> Iterator[tuple[str, pa.Table]]:
        yield "paths", self._paths
        charged = dict(self.found["breakdown"])
        charged["location"] = charged.pop("lane")
        yield "breakdown", to_arrow(charged)
        idle_ns = self.elapsed_ns - self.found["ranks"]["end_ns"]
        zeros, ranks = np.zeros_like(idle_ns), np.arange(len(idle_ns))
        idle = {"location": ranks, "path": zeros + self._idle_path, "idle_ns": idle_ns}
        yield "breakdown", to_arrow(dict.fromkeys(charged, zeros) | idle)
        yield "flow_totals", to_arrow(self.found["flow_totals"])

    def problems(self, platform: Platform) -> list[Problem]:
        return []
