"""How each point of a study stands against the fastest that does the same work."""

from collections import defaultdict
from collections.abc import Hashable

import pyarrow as pa

from ...analysis.precision import Estimate, within_error


def with_standings(results: pa.Table) -> pa.Table:
    """Adds `best_ns` and `too_close`, which are null where a point failed."""
    points = results.select(["run", "parent", "labels", "elapsed_ns", "precision_used"]).to_pylist()
    contests: dict[Hashable, dict[str, Estimate]] = defaultdict(dict)
    for point in points:
        if point["run"]:
            # Two programs do not compete, nor do two parts of one.
            labels = dict(point["labels"])
            work = point["parent"], labels.get("step_phase"), labels.get("steps")
            contests[work][point["run"]] = Estimate(point["elapsed_ns"], point["precision_used"])
    best_ns: dict[str, float] = {}
    too_close: dict[str, bool] = {}
    for rivals in contests.values():
        best = min(rivals, key=rivals.__getitem__)
        close = {run for run in rivals if run != best and within_error(rivals[run], rivals[best])}
        best_ns |= dict.fromkeys(rivals, rivals[best].elapsed_ns)
        too_close |= {
            run: bool(close) and (run in close or each.elapsed_ns == rivals[best].elapsed_ns)
            for run, each in rivals.items()
        }
    for name, by_run, kind in (("best_ns", best_ns, pa.int64()), ("too_close", too_close, pa.bool_())):
        column = pa.array([by_run.get(point["run"]) for point in points], kind)
        results = results.set_column(results.schema.get_field_index(name), name, column)
    return results
