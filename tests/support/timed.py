"""Calls that take time, for the made-up programs of traces.py, and what must hold of any run's waits."""

from collections import Counter
from contextlib import contextmanager
from itertools import pairwise

WAITS = "SELECT rank, pattern, start_ns, wait_ns, cause_rank FROM waits WHERE {run} ORDER BY rank, start_ns"
OF_THREADS = ("wait_at_omp_barrier", "wait_for_lock")


@contextmanager
def lasting(mpi, start_ns, end_ns, name=None):
    """The calls inside run from `start_ns` to `end_ns`, under another `name` if one is given."""
    plain = mpi.call

    @contextmanager
    def call(own_name):
        with plain(name or own_name):
            mpi.now_ns = end_ns
            yield

    mpi.now_ns, mpi.call = start_ns, call
    yield
    mpi.call = plain


def check_waits(run):
    """Each is the first part of its call and ends as its cause begins. None overlap, and they are the breakdown's."""
    spans = {span["span"]: span for span in run.table("spans").to_pylist()}
    waits = sorted(run.table("waits").to_pylist(), key=lambda wait: (wait["location"], wait["start_ns"]))
    totals = Counter()
    for wait in waits:
        call, cause = spans[wait["span"]], spans[wait["cause_span"]]
        assert all(wait[column] == call[column] for column in ("location", "path", "start_ns"))
        assert wait["cause_location"] == cause["location"]
        inner = spans.get(wait["span"] + 1, {"start_ns": call["end_ns"]})
        # A thread may also wait for the end of a task, or of a critical section.
        edges = ["start_ns", "end_ns"] if wait["pattern"] in OF_THREADS else ["start_ns"]
        assert wait["wait_ns"] > 0
        assert wait["wait_ns"] in [min(cause[edge], inner["start_ns"]) - call["start_ns"] for edge in edges]
        totals[wait["location"], wait["path"]] += wait["wait_ns"]
    for one, then in pairwise(waits):
        assert one["location"] != then["location"] or one["start_ns"] + one["wait_ns"] <= then["start_ns"]
    rows = run.table("breakdown").to_pylist()
    assert {(row["location"], row["path"]): row["wait_ns"] for row in rows if row["wait_ns"]} == totals
    assert all(row["transfer_ns"] >= 0 for row in rows)
