"""Measures a real network through its launcher, and describes it as a platform."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...store.errors import TracewindError
from ...store.problems import Problem
from ..arguments import PathLike
from ..reporter import SILENT, Reporter
from .doubts import doubts_about
from .launch import run_probe
from .model import FitPoint, NetworkModel, fit_network, match_of
from .platform_xml import platform_xml


@dataclass(frozen=True)
class Calibration:
    file: Path
    network: NetworkModel
    fit: list[FitPoint]
    problems: list[Problem]


def calibrate(
    launcher: Sequence[str],
    output: PathLike,
    *,
    force: bool = False,
    timeout_s: float = 180,
    reporter: Reporter = SILENT,
) -> Calibration:
    """Appends a small MPI program to `launcher`, which includes its rank count, and writes what it measures.

    The program is compiled into the folder of `output`, which every node must see.
    """
    file, command = Path(output), [str(word) for word in launcher]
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
