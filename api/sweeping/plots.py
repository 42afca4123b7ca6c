"""What the page of a study draws. analysis/report/web/study.js reads it."""

from collections import Counter
from dataclasses import fields
from importlib.metadata import version
from typing import Any

import pyarrow as pa

from ...analysis import TimeSplit
from .study import Study


def plotted_content(study: Study, results: pa.Table) -> dict[str, Any]:
    """Each list in `points` follows the study's order, in which the last axis changes fastest."""
    problems = Counter(
        found
        for each in results["problems"].to_pylist()
        for found in dict.fromkeys((problem["severity"], problem["message"]) for problem in each)
    )
    columns = ["run", "elapsed_ns", "precision_used", "too_close", "complete", "error"]
    columns += (part.name for part in fields(TimeSplit))
    return {
        "name": study.name,
        "version": version("tracewind"),
        "fixed": [f"{axis.key}={axis.choices[0].label}" for axis in study.axes if not axis.is_swept],
        "axes": [
            {
                "key": axis.key,
                "labels": [choice.label for choice in axis.choices],
                "values": [choice.value for choice in axis.choices],
            }
            for axis in study.swept
        ],
        "points": results.select(columns).to_pydict(),
        "problems": [
            {"severity": severity, "message": message, "points": points}
            for (severity, message), points in problems.items()
        ],
    }
