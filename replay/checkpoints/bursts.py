"""The bursts of flows that the engine has timed, each once, and their copies for each time that one occurs."""

import numpy as np

from ...store.columns import Columns, joined, selected
from ..timeline import Array
from .clock import repeated


class Bursts:
    def __init__(self, shipments: Columns, found: dict[str, Columns]) -> None:
        self.found = found
        self._burst_of_flow = shipments["burst"]
        self.flows = found["burst_flows"] | {name: shipments[name] for name in ("sender", "receiver")}
        by_end = np.argsort(self.flows["end_ns"], kind="stable")
        self.last_flow = dict(zip(self._burst_of_flow[by_end].tolist(), by_end.tolist(), strict=True))

    def duration_ns(self, burst: int) -> int:
        return int(self.flows["end_ns"][self.last_flow[burst]]) if burst in self.last_flow else 0

    def added(self, bursts: Array, start_ns: Array, paths: Array) -> tuple[dict[str, Columns], Array]:
        """The engine's findings, with these occurrences after the program's flows; and the last flow of each."""
        found = dict(self.found)
        occurrence, flow = _rows_for(bursts, self._burst_of_flow)
        flows = selected(self.flows, flow) | {"path": paths[occurrence]}
        flows |= {name: flows[name] + start_ns[occurrence] for name in ("start_ns", "end_ns")}
        first_copy = len(found["flows"]["bytes"]) + np.searchsorted(occurrence, np.arange(len(bursts)))
        renumbering = first_copy - np.searchsorted(self._burst_of_flow, bursts)
        found["flows"] = joined([found["flows"], flows])
        for table in ("flow_links", "flow_delays"):
            timed = found[f"burst_{table}"]
            occurrence, row = _rows_for(bursts, self._burst_of_flow[timed["flow"]])
            copies = selected(timed, row) | {"flow": timed["flow"][row] + renumbering[occurrence]}
            found[table] = joined([found[table], copies])
        found["link_loads"] = self._link_loads(bursts)
        added = selected(found["flow_delays"], slice(len(self.found["flow_delays"]["flow"]), None))
        np.add.at(found["link_loads"]["delay_ns"], added["link_id"], added["delay_ns"])
        return found, renumbering + np.array([self.last_flow[burst] for burst in bursts.tolist()], np.int64)

    def _link_loads(self, bursts: Array) -> Columns:
        timed = self.found["burst_loads"]
        times = np.bincount(bursts, minlength=timed["burst"].max(initial=0) + 1)[timed["burst"]]
        loads = {name: values.copy() for name, values in self.found["link_loads"].items()}
        for name in loads.keys() - {"delay_ns"}:
            np.add.at(loads[name], timed["link_id"], times * timed[name])
        return loads


def _rows_for(bursts: Array, burst_of_row: Array) -> tuple[Array, Array]:
    """Pairs each occurrence with the rows of its burst, which lie together."""
    first = np.searchsorted(burst_of_row, bursts)
    occurrence, place = repeated(np.searchsorted(burst_of_row, bursts, "right") - first)
    return occurrence, first[occurrence] + place
