"""The memory that a sweep's worker and its engine take, beside what the sweep guesses before it has measured any.

Run from the checkout: .venv/bin/python -m benchmarks.sweep_memory
"""

import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from tests.support.files import REFERENCE_TRACES
from tests.support.halo import Halo
from tests.support.traces import Rank, write_trace
from tracewind import api
from tracewind.api.sweeping.grid import Grid
from tracewind.api.sweeping.memory import guess_bytes
from tracewind.api.sweeping.point import Point
from tracewind.api.sweeping.study import read_study
from tracewind.api.sweeping.worker import Worker


def collectives(op: str, count: int) -> Callable[[Rank], None]:
    def program(mpi: Rank) -> None:
        for _ in range(count):
            mpi.collective(op, 1_000)

    return program


def regions(mpi: Rank) -> None:
    for _ in range(100_000):
        with mpi.region("work"):
            mpi.compute(10)


TRACES: dict[str, Callable[[Path], Path]] = {
    "LAMMPS melt": lambda _: REFERENCE_TRACES / "lammps_melt",
    "regions only": lambda folder: write_trace(folder, 4, regions),
    "halo, 64 ranks, 500 steps": Halo(ranks=64, steps=500).write_otf2,
    "halo, 1,024 ranks, 5 steps": Halo(ranks=1024, steps=5).write_otf2,
    "allreduce, 256 ranks, 100 times": lambda folder: write_trace(folder, 256, collectives("allreduce", 100)),
    "alltoall, 128 ranks, 20 times": lambda folder: write_trace(folder, 128, collectives("alltoall", 20)),
}


def peak_bytes(point: Point, store: api.Store) -> int:
    peak = 0
    with closing(Worker()) as worker, store.draft(None) as draft:
        worker.start(point, draft)
        while True:
            if report := worker.report():
                peak = max(peak, report.memory_bytes)
                if report.error:
                    raise RuntimeError(report.error)
                if report.is_last:
                    return peak


def main(scratch: Path) -> None:
    store, study = api.Store(scratch / "store"), scratch / "study.toml"
    print(f"{'':34}{'spans':>9}{'peak MB':>9}{'guess MB':>10}{'ratio':>7}")
    for number, (name, write) in enumerate(TRACES.items()):
        study.write_text(f'trace = "{write(scratch / str(number))}"\nplatform = "fattree"')
        [point] = Grid(read_study(study), store, api.Reporter())
        peak, guess, spans = (
            peak_bytes(point, store),
            guess_bytes(point),
            point.source.row_count("spans"),
        )
        print(f"{name:34}{spans:9,}{peak / 1e6:9,.0f}{guess / 1e6:10,.0f}{guess / peak:7.2f}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
