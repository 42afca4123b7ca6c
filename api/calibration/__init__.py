"""Measures a real network through its launcher, and describes it as a platform."""

import math
import statistics
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from ...store.display import Display
from ...store.errors import TracewindError
from ...store.problems import Problem
from ...store.records import columns_of, records_table, table_of
from ...store.tabular import Tabular, facts_table, problems_table, warnings_of
from ..arguments import Command, PathLike, words_of
from ..border import public
from ..reporter import SILENT, Reporter
from .doubts import doubts_about
from .launch import run_probe
from .model import FitPoint, NetworkModel, fit_network, match_of
from .platform_xml import platform_xml


@dataclass(frozen=True, repr=False)
class Calibration(Tabular):
    """A measured network, and the platform `file` that describes it."""

    file: Path
    network: NetworkModel
    fit: list[FitPoint]
    problems: list[Problem]

    @property
    def median_fit_error(self) -> float:
        """Over the sizes, how far the fitted time of a message lies from the measured one. 0.02 is 2%."""
        return statistics.median(abs(point.error) for point in self.fit)

    @property
    def worst_fit_error(self) -> float:
        """The same, for the size that fits worst."""
        return max(abs(point.error) for point in self.fit)

    def tables(self) -> dict[str, pa.Table]:
        """`fit`, `network` (a single row), `ranges` (with the overheads of each one's first size) and `problems`."""
        fit = ({**vars(point), "error": point.error} for point in self.fit)
        ranges = [
            {
                "from_bytes": each.from_bytes,
                "latency_s": each.latency_s,
                "bandwidth_bytes_per_s": each.bytes_per_s,
                "send_s": each.send.at(each.from_bytes),
                "isend_s": each.isend.at(each.from_bytes),
                "receive_s": each.receive.at(each.from_bytes),
            }
            for each in self.network.ranges
        ]
        return {
            "fit": table_of(fit, {**columns_of(FitPoint), "error": float}),
            "network": records_table([self.network], NetworkModel),
            "ranges": table_of(ranges, dict.fromkeys(ranges[0], float) | {"from_bytes": int}),
            "problems": problems_table(self.problems),
        }

    def _display(self) -> Display:
        [network] = self.table("network").to_pylist()
        fit = f"The fit is off by {self.median_fit_error:.1%} at the median, and {self.worst_fit_error:.1%} at worst."
        return Display(str(self.file), facts_table(network), [fit, *warnings_of(self.problems)])


@public
def calibrate(
    launcher: Command,
    output: PathLike,
    *,
    force: bool = False,
    timeout_s: float = 180,
    reporter: Reporter = SILENT,
) -> Calibration:
    """Appends a small MPI program to `launcher`, which includes its rank count, and writes what it measures.

    The program is compiled into the folder of `output`, which every node must see.
    """
    file, command = Path(output), words_of(launcher)
    if not 0 <= timeout_s < math.inf:
        raise TracewindError(
            f"A timeout of {timeout_s} s does not fit. Give a time, like the default of 180 s."
        )
    _check_output(file, force)
    with reporter.working("Measuring the network, for 10 to 30 seconds"):
        measurements = run_probe(command, file.absolute().parent, timeout_s)
    network = fit_network(measurements)
    fit = match_of(network, measurements)
    problems = doubts_about(network, measurements, fit)
    _check_output(file, force)
    file.write_text(platform_xml(network, command, problems), encoding="utf-8")
    return Calibration(file, network, fit, problems)


def _check_output(file: Path, force: bool) -> None:
    if file.is_dir():
        raise TracewindError(f"{file} is a folder. Name a file, like {file / 'network.xml'}.")
    if file.exists() and not force:
        raise TracewindError(f"{file} exists. Choose another name, or replace it with --force.")
    if not file.absolute().parent.is_dir():
        raise TracewindError(f"The folder {file.parent} does not exist. Make it, or choose another.")
