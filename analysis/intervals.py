"""When each rank of a run communicates. Intervals have the columns `rank`, `start_ns` and `end_ns`."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..store.columns import Columns, to_columns
from ..store.run import Run


def flows(run: Run) -> Columns:
    """Each flow, at both its ends."""
    rows = run.table("flows")
    return _joined(rows.select([end, "start_ns", "end_ns"]) for end in ("sender", "receiver"))


def open_requests(run: Run, spans: Columns) -> Columns:
    """From the entry to the call that starts a request, to the exit from another that completes it."""
    messages, rma = run.table("messages"), run.table("rma")
    sends = _completed_later(messages, "send_", "sender", "send_ns", "send_done_span")
    # Messages do not hold the time at which a send completes.
    exit_ns = np.zeros(spans["end_position"].max(), np.int64)
    exit_ns[spans["span"]] = spans["end_ns"]
    accesses = rma.filter(pc.field("op").isin(["put", "get", "atomic"]))
    return _joined(
        [
            sends.set_column(2, "end_ns", pc.take(exit_ns, sends["send_done_span"])),
            _completed_later(messages, "recv_", "receiver", "post_ns", "recv_ns"),
            _completed_later(run.table("collectives"), "", "rank", "start_ns", "end_ns"),
            _completed_later(accesses, "", "origin", "start_ns", "end_ns"),
        ]
    )


def _completed_later(rows: pa.Table, side: str, *columns: str) -> pa.Table:
    return rows.select(columns).filter(pc.not_equal(rows[f"{side}span"], rows[f"{side}done_span"]))


def _joined(parts: Iterable[pa.Table]) -> Columns:
    names = ["rank", "start_ns", "end_ns"]
    renamed = [part.rename_columns(names) for part in parts]
    return to_columns(pa.concat_tables(renamed, promote_options="default").drop_null())
