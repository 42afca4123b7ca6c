"""A run as the native walks take it, and the critical path, delay costs and overlap that they find."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..store.columns import NONE, Columns, to_arrow, to_columns
from ..store.phases import PhaseRules, regrouped
from ..store.run import Run
from . import _walks, intervals
from .cores import core_locations
from .edges import INITS, first_rows, is_call, is_cut, of_spans, ordered_edges, stops_ns

_NEVER_NS = np.iinfo(np.int64).max


class History:
    def __init__(self, run: Run, phases: PhaseRules) -> None:
        self._run = run
        self._paths = regrouped(run.table("paths"), phases)
        self._spans = to_columns(run.table("spans").drop_columns(["depth", "cpu_start_ns", "cpu_end_ns"]))
        edges = ordered_edges(self._spans, to_columns(run.table("moved_time")), self._paths)
        edges = self._from_the_start(edges)
        # The walks know a location by its place in this list.
        is_first = np.diff(edges["location"], prepend=edges["location"][:1] - 1) != 0
        self._locations = edges["location"][is_first]
        edges["location"] = is_first.cumsum(dtype=np.int32) - 1
        self._main_of_rank, self._lanes = self._find_lanes()
        stalls = to_columns(run.table("stalls"))
        tables = {"edges": edges, "waits": self._in_order(self._waits()), "stalls": self._in_order(stalls)}
        self._walks = _walks.History(tables | {"lanes": self._lanes})

    def critical_path(self) -> pa.Table:
        last_location, end_ns = self._ending()
        found = self._walks.critical_path(last_location, end_ns - self._run.manifest.elapsed_ns, end_ns)
        return to_arrow(found | {"location": self._locations[found["location"]]}, {"path"})

    def delay_costs(self) -> pa.Table:
        found = self._walks.delay_costs(len(self._paths))
        return to_arrow(found | {"location": self._locations[found["location"]]}, {"link_id"})

    def overlap(self) -> pa.Table:
        flows, requests = intervals.flows(self._run), intervals.open_requests(self._run, self._spans)
        found = self._walks.overlap(self._on_main_threads(flows), self._on_main_threads(requests))
        return to_arrow(found | {"location": self._locations[found["location"]]})

    def phase_overlap(self) -> pa.Table:
        paths, phases = self._paths, self._paths["phase"].combine_chunks().dictionary_encode()
        on_main = np.where(pc.equal(paths["activity"], "compute"), phases.indices, NONE).astype(np.int32)
        on_other = on_main.copy()
        on_other[paths["lead_in"].filter(paths["parent"].is_null()).drop_null()] = NONE
        found = self._walks.phase_overlap({"on_main": on_main, "on_other": on_other})
        return pa.table(
            found | {side: phases.dictionary.take(found[side]) for side in ("phase", "other_phase")}
        )

    def _from_the_start(self, edges: Columns) -> Columns:
        """A core that is idle up to its first Enter has been so since time 0."""
        firsts = first_rows(edges["location"])
        firsts = firsts[np.asarray(pc.equal(self._paths["activity"], "idle"))[edges["path"][firsts]]]
        if not len(firsts):
            return edges
        added = {column: values[firsts] for column, values in edges.items()} | {"time_ns": 0}
        return {column: np.insert(values, firsts, added[column]) for column, values in edges.items()}

    def _waits(self) -> Columns:
        """Idle time counts as one up to its cause. What remains of it is a message's way."""
        waits = to_columns(
            self._run.table("waits").select(["location", "cause_location", "start_ns", "wait_ns"])
        )
        waits["end_ns"] = waits["start_ns"] + waits.pop("wait_ns")
        idle = to_columns(self._run.table("wakeups"))
        idle["end_ns"] = np.minimum(of_spans(self._spans, "end_ns", idle["cause_span"]), idle["end_ns"])
        has_length = idle["end_ns"] > idle["start_ns"]
        rows = {
            column: np.concatenate([values, idle[column][has_length]]) for column, values in waits.items()
        }
        return rows | {"cause_location": self._places_of(rows["cause_location"])}

    def _places_of(self, locations: NDArray[np.int64]) -> NDArray[np.int32]:
        order = np.argsort(self._locations).astype(np.int32)
        return order[np.searchsorted(self._locations, locations, sorter=order)]

    def _in_order(self, rows: Columns) -> Columns:
        """Without the rows of a core that never ran anything."""
        is_used = np.isin(rows["location"], self._locations)
        rows = {column: values[is_used] for column, values in rows.items()}
        rows["location"] = self._places_of(rows["location"])
        order = np.lexsort((rows["start_ns"], rows["location"]))
        return {column: values[order] for column, values in rows.items()}

    def _find_lanes(self) -> tuple[NDArray[np.int32], Columns]:
        """Each rank's main thread, or NONE; and the locations, as history.hpp has them."""
        manifest = self._run.manifest
        described = {row["location"]: row for row in self._run.table("locations").to_pylist()}
        rows = [described[location] for location in self._locations.tolist()]
        of_rank = {row["rank"]: place for place, row in enumerate(rows) if row["thread"] == 0}
        is_main = np.array([row["thread"] == 0 for row in rows])
        return np.array([of_rank.get(rank, NONE) for rank in range(manifest.ranks)], np.int32), {
            "main_thread": np.array(
                [of_rank.get(row["rank"], place) for place, row in enumerate(rows)], np.int32
            ),
            "is_main": is_main,
            "is_core": np.isin(self._locations, core_locations(self._run)["location"]),
            "stop_ns": np.where(is_main & is_cut(self._run), stops_ns(self._run, self._locations), _NEVER_NS),
        }

    def _on_main_threads(self, rows: Columns) -> Columns:
        places = self._main_of_rank[rows["rank"]]
        return {column: values[places != NONE] for column, values in (rows | {"location": places}).items()}

    def _ending(self) -> tuple[int, int]:
        """Where and when the run's elapsed time ends."""
        spans, manifest = self._spans, self._run.manifest
        if manifest.kind == "replayed":
            mains = np.unique(self._lanes["main_thread"])
            return int(mains[stops_ns(self._run, self._locations[mains]).argmax()]), manifest.elapsed_ns
        inits, finalizes = (
            is_call(self._paths, *names)[spans["path"]] for names in (INITS, ["MPI_Finalize"])
        )
        has_milestones = finalizes.any() and inits.any()
        times_ns = np.where(finalizes, spans["start_ns"], NONE) if has_milestones else spans["end_ns"]
        end_ns = int(times_ns.max())
        if self._run.row_count("chares"):  # whose processors all exit once the last entry method asks them to
            times_ns = times_ns * np.asarray(pc.equal(self._paths["activity"], "compute"))[spans["path"]]
        return int(self._places_of(spans["location"][times_ns.argmax()])), end_ns
