"""A run as the native walks take it, and the critical path, delay costs and overlap that they find."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..store.columns import NONE, Columns, to_arrow, to_columns
from ..store.phases import PhaseRules, regrouped
from ..store.run import Run
from . import _walks, intervals

_INITS = ("MPI_Init", "MPI_Init_thread")
_NEVER_NS = np.iinfo(np.int64).max


class History:
    def __init__(self, run: Run, phases: PhaseRules) -> None:
        self._run = run
        self._paths = regrouped(run.table("paths"), phases)
        self._spans = to_columns(run.table("spans").drop_columns(["depth", "cpu_start_ns", "cpu_end_ns"]))
        edges = self._edges()
        # The walks know a location by its place in this list.
        is_first = np.diff(edges["location"], prepend=edges["location"][:1] - 1) != 0
        self._locations = edges["location"][is_first]
        edges["location"] = is_first.cumsum(dtype=np.int32) - 1
        self._main_of_rank, self._lanes = self._find_lanes()
        waits = to_columns(run.table("waits").drop_columns("pattern"))
        waits["end_ns"] = waits["start_ns"] + waits["wait_ns"]
        waits["cause_location"] = self._places_of(waits["cause_location"])
        stalls = to_columns(run.table("stalls"))
        tables = {"edges": edges, "waits": self._in_order(waits), "stalls": self._in_order(stalls)}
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

    def _edges(self) -> Columns:
        spans, moved = self._spans, to_columns(self._run.table("moved_time"))
        lead_in = to_columns(self._paths.select(["lead_in"]))["lead_in"]
        sides = {
            "location": (spans["location"], spans["location"], moved["location"]),
            "path": (lead_in[spans["path"]], spans["path"], moved["path"]),
            "time_ns": (spans["start_ns"], spans["end_ns"], moved["end_ns"]),
        }
        # Stable sorts are quick on what is nearly in order. A replay of some steps has gaps in its positions.
        positions = np.concatenate([spans["span"], spans["end_position"], moved["position"]])
        order = np.argsort(positions, kind="stable")
        return {column: np.concatenate(values)[order] for column, values in sides.items()}

    def _places_of(self, locations: NDArray[np.int64]) -> NDArray[np.int32]:
        order = np.argsort(self._locations).astype(np.int32)
        return order[np.searchsorted(self._locations, locations, sorter=order)]

    def _in_order(self, rows: Columns) -> Columns:
        rows = rows | {"location": self._places_of(rows["location"])}
        order = np.lexsort((rows["start_ns"], rows["location"]))
        return {column: values[order] for column, values in rows.items()}

    def _find_lanes(self) -> tuple[NDArray[np.int32], Columns]:
        """Each rank's main thread, or NONE; and the locations, as history.hpp has them."""
        manifest = self._run.manifest
        described = {row["location"]: row for row in self._run.table("locations").to_pylist()}
        rows = [described[location] for location in self._locations.tolist()]
        of_rank = {row["rank"]: place for place, row in enumerate(rows) if row["thread"] == 0}
        is_main = np.array([row["thread"] == 0 for row in rows])
        is_cut = bool(manifest.provenance.get("scenario", {}).keys() & {"steps", "step_phase"})
        return np.array([of_rank.get(rank, NONE) for rank in range(manifest.ranks)], np.int32), {
            "main_thread": np.array(
                [of_rank.get(row["rank"], place) for place, row in enumerate(rows)], np.int32
            ),
            "is_main": is_main,
            "stop_ns": np.where(is_main & is_cut, manifest.elapsed_ns - self._idle_ns(), _NEVER_NS),
        }

    def _on_main_threads(self, rows: Columns) -> Columns:
        places = self._main_of_rank[rows["rank"]]
        return {column: values[places != NONE] for column, values in (rows | {"location": places}).items()}

    def _idle_ns(self) -> NDArray[np.int64]:
        """By location."""
        rows = to_columns(self._run.table("breakdown").select(["location", "idle_ns"]))
        is_known = np.isin(rows["location"], self._locations)
        idle_ns = np.zeros(len(self._locations), np.int64)
        np.add.at(idle_ns, self._places_of(rows["location"][is_known]), rows["idle_ns"][is_known])
        return idle_ns

    def _ending(self) -> tuple[int, int]:
        """Where and when the run's elapsed time ends."""
        spans, manifest = self._spans, self._run.manifest
        if manifest.kind == "replayed":
            mains = np.unique(self._lanes["main_thread"])
            return int(mains[self._idle_ns()[mains].argmin()]), manifest.elapsed_ns
        finalizes = self._calls_of("MPI_Finalize")
        has_milestones = finalizes.any() and self._calls_of(*_INITS).any()
        times_ns = np.where(finalizes, spans["start_ns"], NONE) if has_milestones else spans["end_ns"]
        last = times_ns.argmax()
        return int(self._places_of(spans["location"][last])), int(times_ns[last])

    def _calls_of(self, *names: str) -> NDArray[np.bool_]:
        is_call = pc.and_(
            pc.is_in(self._paths["name"], pa.array(names)), pc.equal(self._paths["kind"], "mpi")
        )
        return np.asarray(is_call, bool)[self._spans["path"]]
