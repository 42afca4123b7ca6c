"""Records made-up OpenMP programs, and replays them under the checks that every such replay must pass."""

from itertools import count

from support.openmp import write_openmp_trace
from support.task_checks import check_tasks

PARTS = "compute_ns + wait_ns + transfer_ns + congestion_ns + overhead_ns + idle_ns"
_numbers = count()


def record(lab, program, ranks=None):
    return lab.convert(write_openmp_trace(lab.directory / f"openmp{next(_numbers)}", program, ranks))


def replay(lab, run, platform="ideal", **settings):
    """Whatever else a test asks, each core's time adds up, and its spans nest."""
    replayed = lab.replay(run, platform, **settings)
    sums = lab.rows(replayed, f"SELECT sum({PARTS}) FROM breakdown WHERE {{run}} GROUP BY location")
    assert sums == [(replayed.manifest.elapsed_ns,)] * replayed.row_count("locations")
    check_tasks(replayed)
    open_spans = {}
    for span in replayed.table("spans").to_pylist():
        stack = open_spans.setdefault(span["location"], [])
        assert all(left["end_ns"] <= span["start_ns"] for left in stack[span["depth"] :])
        stack[span["depth"] :] = [span]
        assert all(
            outer["start_ns"] <= span["start_ns"] <= span["end_ns"] <= outer["end_ns"] for outer in stack
        )
    return replayed


def elapsed_ns(lab, run, platform="ideal", **settings):
    return replay(lab, run, platform, **settings).manifest.elapsed_ns


def codes(run):
    return {problem.code for problem in run.problems()}
