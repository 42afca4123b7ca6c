"""Who and what held up the calls of a replay: its `waits` and `stalls` tables."""

import numpy as np
import pyarrow as pa

from ..store.columns import NONE, Columns, to_arrow, to_columns
from .operations import OpKind
from .plan import Plan
from .timeline import Array

_PATTERN_OF_KIND = {OpKind.SEND: "late_sender", OpKind.RECEIVE: "late_receiver"}
_PATTERN_OF_COLLECTIVE = {
    "barrier": "wait_at_barrier",
    "setup": "wait_at_create",
    "fence": "wait_at_fence",
    **dict.fromkeys(("bcast", "scatter", "scatterv"), "late_broadcast"),
    **dict.fromkeys(("reduce", "gather", "gatherv"), "early_reduce"),
    **dict.fromkeys(("scan", "exscan"), "early_scan"),
}


def waits_table(plan: Plan, waits: Columns) -> pa.Table:
    spans, timeline = plan.timeline.spans, plan.timeline
    span_at = np.empty(len(timeline), np.int64)
    span_at[spans["span"]] = span_at[spans["end_position"]] = spans["span"]
    table = pa.table(
        {
            "location": plan.of_task("location", waits["op"]),
            "span": span_at[plan.positions[waits["op"]]],
            "path": waits["path"],
            "pattern": pa.array(_patterns(plan, waits), pa.string()),
            "start_ns": waits["start_ns"],
            "wait_ns": waits["wait_ns"],
            "cause_location": plan.of_task("location", waits["cause_op"]),
            "cause_span": span_at[plan.positions[waits["cause_op"]]],
        }
    )
    return table.sort_by([("location", "ascending"), ("start_ns", "ascending")])


def stalls_table(plan: Plan, found: dict[str, Columns]) -> pa.Table:
    """Each is put down to the link that cost its flow the most."""
    stalls, delays = dict(found["stalls"]), found["flow_delays"]
    worst_first = np.argsort(-delays["delay_ns"], kind="stable")
    delayed, worst = np.unique(delays["flow"][worst_first], return_index=True)
    link_of_flow = np.full(len(found["flows"]["bytes"]), NONE, np.int32)
    link_of_flow[delayed] = delays["link_id"][worst_first[worst]]
    stalls["location"] = plan.of_task("location", stalls.pop("op"))
    stalls["link_id"] = link_of_flow[stalls["flow"]]
    return to_arrow(stalls, {"link_id"}).sort_by([("location", "ascending"), ("start_ns", "ascending")])


def _patterns(plan: Plan, waits: Columns) -> Array:
    """What the partner came to do names the pattern. If it only entered MPI, its progress was wanted."""
    kind, subject = (plan.tables["ops"][column][waits["cause_op"]] for column in ("kind", "subject"))
    patterns = np.full(len(kind), "wait_for_progress", object)
    for each, pattern in _PATTERN_OF_KIND.items():
        patterns[kind == each] = pattern
    issued, met = kind == OpKind.ISSUE, kind == OpKind.COLLECTIVE
    patterns[issued] = np.array(plan.relay_patterns, object)[subject[issued]]
    patterns[met] = _collective_patterns(plan.parts, subject[met], plan.of_task("rank", waits["op"][met]))
    return patterns


def _collective_patterns(all_parts: pa.Table, late_parts: Array, waiting_ranks: Array) -> Array:
    parts = all_parts.take(late_parts)
    ops = parts["op"].combine_chunks().dictionary_encode()
    names = [
        "wait_at_neighbors" if op.startswith("neighbor") else _PATTERN_OF_COLLECTIVE.get(op, "wait_at_nxn")
        for op in ops.dictionary.to_pylist()
    ]
    patterns: Array = np.array(names, object)[ops.indices.to_numpy()]
    is_root = to_columns(parts.select(["root"]))["root"] == waiting_ranks
    patterns[patterns == np.where(is_root, "late_broadcast", "early_reduce")] = "wait_in_collective"
    scans = np.flatnonzero(patterns == "early_scan")
    patterns[scans[_comes_before(all_parts, late_parts[scans], waiting_ranks[scans])]] = "wait_in_collective"
    return patterns


def _comes_before(parts: pa.Table, late_parts: Array, ranks: Array) -> Array:
    """Whether each rank precedes the late one in their communicator. Parts are sorted so, within an instance."""
    if not len(late_parts):
        return np.zeros(0, bool)
    instance, rank = (parts[column].to_numpy() for column in ("instance", "rank"))
    stride = int(rank.max()) + 1
    keys = instance * stride + rank
    order = np.argsort(keys)
    comes_before: Array = (
        order[np.searchsorted(keys, instance[late_parts] * stride + ranks, sorter=order)] < late_parts
    )
    return comes_before
