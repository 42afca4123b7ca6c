"""The table of a comparison over several seeds."""

from collections.abc import Mapping

from ...api import Comparison
from ...store.display import printable
from ...store.units import TimeScale
from .aligned import print_aligned
from .terminal import stdout


def print_spreads(comparison: Comparison, labels: Mapping[str, str], scale: TimeScale) -> None:
    """`labels` are by run."""
    rows = [
        [
            labels[spread.run],
            str(len(spread.runs)),
            *map(
                scale.format,
                (spread.mean_ns, spread.stdev_ns, min(spread.elapsed_ns), max(spread.elapsed_ns)),
            ),
        ]
        for spread in comparison.spreads
    ]
    title = f"Elapsed time in {scale.unit}, over seeds (the tables below show the middle one)"
    print_aligned(title, ["", "seeds", "mean", "std dev", "least", "most"], rows)
    for line in _findings(comparison, labels):
        stdout().print(printable(line), soft_wrap=True)


def _findings(comparison: Comparison, labels: Mapping[str, str]) -> list[str]:
    findings = [
        f"{labels[first]} and {labels[second]} cannot be told apart."
        for first, second in comparison.too_close
    ]
    if findings:
        findings.append("That is at 95% confidence. More seeds can show a smaller difference.")
    elif len(comparison.spreads) > 1:
        findings.append("The means differ by more than the seeds explain, at 95% confidence.")
    if fixed := [labels[spread.run] for spread in comparison.spreads if len(spread.runs) == 1]:
        findings.append(f"Neither placement nor routing is random on {', '.join(fixed)}, so one seed does.")
    return findings
