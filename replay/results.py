"""Turns what the engine found into the tables of a run."""

import math
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..platforms import Platform
from ..store.columns import NONE, Columns, to_arrow, to_columns
from .causes import stalls_table, waits_table
from .plan import Plan
from .timeline import Array, Lane


class Results:
    def __init__(self, plan: Plan, found: dict[str, Columns]) -> None:
        self._plan = plan
        self._found = found
        self._time_ns = np.zeros(len(plan.timeline), np.int64)
        is_edge = np.diff(plan.positions, prepend=-1) > 0  # the first operation at its position
        self._time_ns[plan.positions[is_edge]] = found["ops"]["end_ns"][is_edge]
        self.elapsed_ns = int(self._time_ns.max(initial=0))
        self._finish_together()
        self._follow_main_threads()
        self.duration_ns = int(self._time_ns.max(initial=0))

    def tables(self, platform: Platform, solver: str) -> Iterator[tuple[str, pa.Table]]:
        yield "paths", self._plan.timeline.paths
        yield "spans", self._spans()
        yield "moved_time", self._moved_time()
        yield "messages", self._messages()
        yield "collectives", self._collectives()
        yield "rma", self._rma()
        yield "breakdown", self._breakdown()
        yield "waits", waits_table(self._plan, self._found["waits"])
        yield "stalls", stalls_table(self._plan, self._found)
        yield "flow_delays", to_arrow(self._found["flow_delays"])
        yield "flows", self._flows()
        yield "flow_links", to_arrow(self._found["flow_links"])
        yield "links", self._links(platform, solver)

    def _finish_together(self) -> None:
        """Ranks that are done early stay in MPI_Finalize until the last one arrives."""
        for lane in self._plan.lanes:
            self._time_ns[lane.finishes : lane.end] = self.elapsed_ns

    def _follow_main_threads(self) -> None:
        """Threads and streams that do not communicate keep their place beside their rank's main thread."""
        wall_ns = self._plan.timeline.wall_ns
        mains = {lane.rank: slice(lane.first, lane.end) for lane in self._plan.lanes if lane.thread == 0}
        for lane in set(self._plan.timeline.lanes) - set(self._plan.lanes):
            own, main = slice(lane.first, lane.end), mains.get(lane.rank, next(iter(mains.values())))
            self._time_ns[own] = np.interp(wall_ns[own], wall_ns[main], self._time_ns[main]).round()
            if lane.is_stream:
                self._keep_lengths(lane)

    def _keep_lengths(self, stream: Lane) -> None:
        """Gives what runs on a device its recorded length, and lets nothing start before the last has ended."""
        timeline, own = self._plan.timeline, slice(stream.first, stream.end)
        is_start, wall_ns = timeline.is_outermost_enter[own], timeline.wall_ns[own]
        busy_ns = np.where(is_start, 0, np.diff(wall_ns, prepend=0)).cumsum()
        idle_ns = np.maximum.accumulate(np.where(is_start, self._time_ns[own] - busy_ns, 0))
        self._time_ns[own] = idle_ns + busy_ns

    def _entry_ns(self, spans: Array) -> Array:
        return np.where(spans == NONE, NONE, self._time_ns[spans])

    def _exit_ns(self, spans: Array) -> Array:
        return np.where(spans == NONE, NONE, self._time_ns[self._plan.timeline.span_end[spans]])

    def _spans(self) -> pa.Table:
        spans = self._plan.timeline.spans
        unknown = np.full(len(spans["span"]), NONE)
        times = {"start_ns": self._entry_ns(spans["span"]), "end_ns": self._exit_ns(spans["span"])}
        cpu_times = {"cpu_start_ns": unknown, "cpu_end_ns": unknown}
        table = to_arrow(spans | times | cpu_times, set(cpu_times))
        if not self._plan.is_cut:
            return table
        timed_so_far = self._plan.timeline.is_timed().cumsum()
        return table.filter(timed_so_far[spans["end_position"]] > timed_so_far[spans["span"]])

    def _moved_time(self) -> pa.Table:
        plan, end_ns = self._plan, self._found["ops"]["end_ns"]
        ops = np.flatnonzero(plan.is_moved)
        ops = ops[end_ns[ops] > end_ns[ops - 1]]
        return pa.table(
            {
                "location": plan.of_task("location", ops),
                "position": plan.positions[ops],
                "path": plan.tables["ops"]["path"][ops],
                "end_ns": end_ns[ops],
            }
        )

    def _messages(self) -> pa.Table:
        calls = to_columns(self._plan.messages.select(["send_span", "recv_span", "recv_done_span"]))
        return _retimed(
            self._plan.messages,
            send_ns=self._entry_ns(calls["send_span"]),
            post_ns=self._entry_ns(calls["recv_span"]),
            recv_ns=self._exit_ns(calls["recv_done_span"]),
        )

    def _collectives(self) -> pa.Table:
        calls = to_columns(self._plan.collectives.select(["span", "done_span"]))
        return _retimed(
            self._plan.collectives,
            start_ns=self._entry_ns(calls["span"]),
            end_ns=self._exit_ns(calls["done_span"]),
        )

    def _rma(self) -> pa.Table:
        calls = to_columns(self._plan.rma.select(["span", "done_span"]))
        return _retimed(
            self._plan.rma, start_ns=self._entry_ns(calls["span"]), end_ns=self._exit_ns(calls["done_span"])
        )

    def _breakdown(self) -> pa.Table:
        lanes, timeline = self._plan.lanes, self._plan.timeline
        charged = self._found["breakdown"]
        last_timed = np.array([lane.finishes - 1 for lane in lanes])
        finished_early = {
            column: np.zeros(len(lanes), values.dtype) for column, values in charged.items()
        } | {
            "task": np.arange(len(lanes), dtype=np.int32),
            "path": timeline.charged_path[timeline.span_end[last_timed]],
            "idle_ns": self.elapsed_ns - self._time_ns[last_timed],
        }
        rows = {column: np.concatenate([charged[column], finished_early[column]]) for column in charged}
        rows["location"] = np.array([lane.location for lane in lanes])[rows.pop("task")]
        return to_arrow(rows).sort_by([("location", "ascending"), ("path", "ascending")])

    def _flows(self) -> pa.Table:
        flows = self._found["flows"]
        # The engine knows a message by its row.
        message_of_row = np.append(self._plan.messages["message"].to_numpy(), NONE)
        numbered = {"flow": np.arange(len(flows["message"])), "message": message_of_row[flows["message"]]}
        return to_arrow(flows | numbered, {"message"})

    def _links(self, platform: Platform, solver: str) -> pa.Table:
        links = platform.network.name_links(self._found["links"])
        bandwidths = [link.link_class.bytes_per_s for link in links]
        table = pa.table(
            {
                "link_id": np.arange(len(links)),
                "link": [link.name for link in links],
                "class": [link.link_class.name for link in links],
                "source": [link.source for link in links],
                "target": [link.target for link in links],
                "bandwidth": [each if math.isfinite(each) else None for each in bandwidths],
                "latency_ns": [link.link_class.latency_s * 1e9 for link in links],
                **self._found["link_loads"],
            }
        )
        if solver == "simgrid":  # which does not tell its rates
            table = table.drop_columns("saturated_ns").append_column("saturated_ns", pa.nulls(len(table)))
        # The others were only considered, or carried acknowledgements that held nothing back.
        return table.filter(
            (pc.field("flows") > 0) | pc.field("link_id").isin(self._found["flow_delays"]["link_id"])
        )


def _retimed(table: pa.Table, **times_ns: Array) -> pa.Table:
    times = to_arrow(times_ns, nullable=times_ns)
    return pa.table({name: (times if name in times_ns else table)[name] for name in table.column_names})
