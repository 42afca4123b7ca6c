"""The work and span of a run with tasks, in all and by parallel region."""

from dataclasses import dataclass

from ..store.run import Run
from ..store.session import Session, fetch

_WHOLE = "SELECT * EXCLUDE (run, rank) FROM parallelism WHERE run = $run AND rank IS NULL"
_REGIONS = """
    WITH by_rank AS (
      SELECT name, rank, count(*) AS instances, sum(tasks) AS tasks, sum(work_ns) AS work_ns, sum(span_ns) AS span_ns,
        sum(least_span_ns) AS least_span_ns,
        sum(greatest(span_ns - work_ns / cores, 0)) AS starved_ns, bool_and(span_ns IS NOT NULL) AS is_known
      FROM parallel_regions JOIN (SELECT run, rank, count(*) AS cores FROM _cores JOIN locations USING (run, location)
                                 WHERE run = $run GROUP BY ALL) USING (run, rank)
      WHERE run = $run GROUP BY name, rank
    )
    SELECT name, max(instances) AS instances, avg(tasks) AS tasks, avg(work_ns) AS work_ns, avg(span_ns) AS span_ns,
      avg(least_span_ns) AS least_span_ns,
      sum(work_ns) / nullif(sum(span_ns), 0) AS parallelism, sum(starved_ns) / $ranks AS starved_ns
    FROM by_rank GROUP BY name HAVING bool_and(is_known) ORDER BY work_ns DESC, name"""


@dataclass(frozen=True)
class RegionParallelism:
    """All instances of an OpenMP parallel region together, as means over the ranks that run it."""

    name: str
    instances: int
    tasks: float
    work_ns: float
    span_ns: float
    least_span_ns: float
    parallelism: float | None
    starved_ns: float  # by how much its span exceeds a core's share of its work, as a mean over all ranks


@dataclass(frozen=True)
class Parallelism:
    """A run's row of the view `parallelism`, and its `regions`, the one with most work first."""

    tasks: int
    work_ns: int
    serial_ns: int
    span_ns: int | None
    least_span_ns: int | None
    parallelism: float | None
    regions: list[RegionParallelism]


def find_parallelism(session: Session, run: Run) -> Parallelism | None:
    """None if the run has neither tasks nor threads."""
    for whole in fetch(session, _WHOLE, {"run": run.name}).to_pylist():
        regions = fetch(session, _REGIONS, {"run": run.name, "ranks": run.manifest.ranks}).to_pylist()
        return Parallelism(**whole, regions=[RegionParallelism(**region) for region in regions])
    return None
