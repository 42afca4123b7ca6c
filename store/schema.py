"""The tables of a run. Recordings and replays share them; docs/store.md says what each column means."""

import pyarrow as pa

FORMAT_VERSION = 1

_TYPES = {"i32": pa.int32(), "i64": pa.int64(), "f64": pa.float64(), "text": pa.string(), "bool": pa.bool_()}


def _schema(**columns: str) -> pa.Schema:
    """A type that ends in '?' may be null."""
    return pa.schema(
        pa.field(name, _TYPES[kind.rstrip("?")], nullable=kind.endswith("?"))
        for name, kind in columns.items()
    )


TABLES: dict[str, pa.Schema] = {
    "locations": _schema(location="i64", rank="i32?", thread="i32?", kind="text", name="text", node="text?"),
    "paths": _schema(
        path="i32",
        parent="i32?",
        name="text",
        kind="text",
        caller="text?",
        file="text?",
        line="i32?",
        phase="text",
        activity="text",
        lead_in="i32?",
    ),
    "spans": _schema(
        span="i64",
        end_position="i64",
        location="i64",
        path="i32",
        depth="i32",
        start_ns="i64",
        end_ns="i64",
        cpu_start_ns="i64?",
        cpu_end_ns="i64?",
    ),
    "messages": _schema(
        message="i64",
        sender="i32",
        receiver="i32",
        comm="i64",
        tag="i64",
        synchronous="bool",
        buffered="bool",
        bytes="i64",
        path="i32",
        send_ns="i64",
        post_ns="i64?",
        recv_ns="i64?",
        send_span="i64",
        send_done_span="i64?",
        probe_span="i64?",
        recv_span="i64?",
        recv_done_span="i64?",
    ),
    "collectives": _schema(
        instance="i64",
        rank="i32",
        comm_rank="i32",
        side="i32?",
        comm="i64",
        op="text",
        root="i32?",
        bytes="i64",
        received_bytes="i64?",
        path="i32",
        start_ns="i64",
        end_ns="i64",
        span="i64",
        done_span="i64",
    ),
    "peer_bytes": _schema(span="i64", peer_comm_rank="i32", bytes="i64"),
    "rma": _schema(
        op="text",
        origin="i32",
        target="i32?",
        window="i64",
        bytes="i64",
        returned_bytes="i64",
        offset="i64?",
        path="i32",
        start_ns="i64",
        end_ns="i64?",
        span="i64",
        done_span="i64?",
        epoch_span="i64?",
        retry_span="i64?",
    ),
    "counters": _schema(counter="i32", name="text", unit="text?", cumulative="bool"),
    "metrics": _schema(location="i64", counter="i32", time_ns="i64", value="f64"),
    "breakdown": _schema(
        location="i64",
        path="i32",
        compute_ns="i64",
        wait_ns="i64",
        transfer_ns="i64",
        congestion_ns="i64?",
        overhead_ns="i64",
        idle_ns="i64",
        hidden_ns="i64?",
    ),
    "waits": _schema(
        location="i64",
        span="i64",
        path="i32",
        pattern="text",
        start_ns="i64",
        wait_ns="i64",
        cause_location="i64",
        cause_span="i64",
    ),
    "flows": _schema(
        flow="i64",
        message="i64?",
        sender="i32",
        receiver="i32",
        bytes="i64",
        path="i32",
        hops="i32",
        start_ns="i64",
        end_ns="i64",
        ideal_ns="i64",
    ),
    "flow_links": _schema(flow="i64", hop="i32", link_id="i32"),
    "links": _schema(
        link_id="i32",
        link="text",
        source="text",
        target="text",
        bandwidth="f64?",
        latency_ns="f64",
        bytes="i64",
        flows="i64",
        busy_ns="i64",
        **{"class": "text"},
    ),
    "problems": _schema(code="text", severity="text", count="i64", message="text"),
}
