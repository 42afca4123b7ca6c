"""The speed targets of large replays, each beside a peer that does the same work in the same run.

Run from the checkout: .venv/bin/python -m benchmarks.scale [ROW...] [--tiny] [--together] [--set KEY=VALUE]...
Times are the CPU seconds of whole commands, results stored. Sizes and computation are jittered by 20%.

Rows 1 to 3 replay a recorded halo, all of it rendezvous, beside stock `smpirun -replay`. Rows 4 to 6 synthesise a
workload and replay it, beside ../shared/spikes/scale.cpp. That sends the same messages, but its prediction is only a
rough check: it takes each as a rendezvous, computes before each round of a collective, and has no down links in its
fat-tree and fewer global links in its dragonfly. It stores nothing. Its tolerance is the one whose measured error is
within 1%, and it solves after 10% of the flows have changed, where Tracewind does after 6%.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.contenders import (
    SPIKE_SOURCE,
    Outcome,
    build_spike,
    replay,
    run_spike,
    stock_replay,
    synthesise_and_replay,
)
from tests.support.files import ROOT
from tests.support.halo import Halo
from tracewind import api
from tracewind.store.units import format_duration

JITTER = 0.2
PRECISION, SPIKE_TOLERANCE = "1%", 0.05
SPIKE_MACHINES = {
    "torus-l": "torus,75,25,25,25",
    "fattree-l": "fattree,33",
    "dragonfly-ml": "dragonfly,25,25,75,25",
    "fattree-m": "fattree,25",
}
LARGE = ("torus-l", "fattree-l", "dragonfly-ml")
Contender = Callable[[], Outcome]


class Target(NamedTuple):
    times_peer: float | None = None
    cpu_s: float | None = None
    gigabytes: float | None = None

    def verdict(self, ours: Outcome, peer: Outcome | None) -> str:
        checks = {}
        if self.times_peer and peer:
            checks[f"{self.times_peer:g}x"] = peer.cost.cpu_s >= self.times_peer * ours.cost.cpu_s
        if self.cpu_s:
            checks[f"{self.cpu_s:g} s"] = ours.cost.cpu_s <= self.cpu_s
        if self.gigabytes:
            checks[f"{self.gigabytes:g} GB"] = ours.cost.peak_mb <= 1_000 * self.gigabytes
        return ", ".join(f"{limit} {'holds' if holds else 'FAILS'}" for limit, holds in checks.items())


@dataclass(frozen=True)
class Recorded:
    """The halo of tests/support, on a platform that stock SimGrid reads as Tracewind does."""

    platform: str
    ranks: int
    steps: int
    engine: str
    must: Target
    aim: Target


@dataclass(frozen=True)
class Synthetic:
    """`layout` is px x py, and `tiny_layout` that of a trial."""

    workload: str
    layout: tuple[int, int]
    tiny_layout: tuple[int, int]
    platforms: Sequence[str]
    settings: Mapping[str, str]
    must: Target
    aim: Target

    def parameters(self, px: int, py: int) -> dict[str, object]:
        if self.workload == "halo":
            return halo_parameters(px, py)
        if self.workload == "gcr":
            return {"allreduces": 1}
        # The paper's grid at 250 x 800, and a part of it on fewer ranks.
        return {"px": px, "py": py, "nx": round(115.2 * px), "ny": 18 * py, "nz": round(1.024 * px)}


def halo_parameters(px: int, py: int) -> dict[str, object]:
    """With the subdomains that a million ranks have on the paper's grid, which the spike takes at any size."""
    return {"px": px, "py": py, "nx": round(28.8 * px), "ny": round(14.4 * py)}


ROWS: dict[int, Recorded | Synthetic] = {
    1: Recorded("fattree", 1_024, 12, "smpi", Target(times_peer=10), Target(times_peer=25)),
    2: Recorded("torus", 4_096, 40, "smpi", Target(times_peer=1), Target(times_peer=2)),
    3: Recorded("torus", 4_096, 40, "direct", Target(times_peer=5), Target(times_peer=20)),
    4: Synthetic(
        "halo",
        (1_000, 1_000),
        (40, 40),
        LARGE,
        {},
        Target(cpu_s=180, gigabytes=8),
        Target(cpu_s=30, gigabytes=2),
    ),
    5: Synthetic(
        "gcr",
        (1_024, 1_024),
        (32, 32),
        LARGE,
        {"allreduce": "recursive-4"},
        Target(cpu_s=600, gigabytes=8),
        Target(cpu_s=60),
    ),
    6: Synthetic(
        "transpose",
        (250, 800),
        (10, 32),
        ["fattree-m"],
        {"alltoall": "ring-4", "precision": "3%"},
        Target(cpu_s=5_400, gigabytes=8),
        Target(cpu_s=600),
    ),
}


class Heat(NamedTuple):
    title: str
    ours: Contender
    peer_name: str
    peer: Contender | None


class Course:
    """Prepares each row's work. A peer's run serves all rows that have the same work."""

    def __init__(self, scratch: Path, options: argparse.Namespace) -> None:
        self._scratch, self._store, self._options = scratch, scratch / "store", options
        self._settings = dict(pair.split("=", 1) for pair in options.set)
        self._stock: dict[str, Contender] = {}

    def heats(self, row: Recorded | Synthetic) -> Iterator[Heat]:
        return self._recorded(row) if isinstance(row, Recorded) else self._synthetic(row)

    def _recorded(self, row: Recorded) -> Iterator[Heat]:
        ranks, steps = (64, 2) if self._options.tiny else (row.ranks, row.steps)
        platform = ROOT / "platforms" / "fattree.xml" if row.platform == "fattree" else self._torus()
        if row.platform not in self._stock:
            halo = Halo(ranks, steps, jitter=JITTER)
            api.convert(halo.write_otf2(self._scratch / row.platform), name=row.platform, store=self._store)
            self._stock[row.platform] = cache(partial(stock_replay, halo, platform))
        ours = partial(replay, self._store, row.platform, platform, {"engine": row.engine} | self._settings)
        yield Heat(
            f"halo, {ranks:,} ranks, {row.platform}", ours, "smpirun -replay", self._stock[row.platform]
        )

    def _torus(self) -> Path:
        """The shipped one, with four times the nodes."""
        xml = (ROOT / "platforms" / "torus.xml").read_text(encoding="utf-8")
        file = self._scratch / "torus.xml"
        file.write_text(xml.replace("16,8,8", "16,16,16").replace("0-1023", "0-4095"), encoding="utf-8")
        return file

    def _synthetic(self, row: Synthetic) -> Iterator[Heat]:
        px, py = row.tiny_layout if self._options.tiny else row.layout
        parameters = row.parameters(px, py) | {"jitter": JITTER}
        # At full size, `auto` chooses the same.
        settings = {
            "engine": "direct",
            "detail": "summary",
            "precision": PRECISION,
            **row.settings,
        } | self._settings
        for platform in row.platforms:
            if self._options.platform and platform not in self._options.platform:
                continue
            ours = partial(
                synthesise_and_replay, self._store, row.workload, px * py, parameters, platform, settings
            )
            work = "allreduce" if row.workload == "gcr" else row.workload
            arguments = work, px, py, SPIKE_MACHINES[platform], SPIKE_TOLERANCE, JITTER
            peer = partial(run_spike, self._spike, arguments) if self._spike else None
            yield Heat(f"{row.workload}, {px * py:,} ranks, {platform}", ours, "spike", peer)

    @cached_property
    def _spike(self) -> Path | None:
        if not (program := build_spike(self._scratch)):
            print(f"{SPIKE_SOURCE} is absent, so rows 4 to 6 run without their peer.")
        return program


def report(name: str, outcome: Outcome) -> None:
    cost = outcome.cost
    print(
        f"  {name:16}{outcome.messages:13,}{cost.cpu_s:9.2f}{cost.wall_s:9.2f}{outcome.messages / cost.cpu_s:12,.0f}"
        f"{cost.peak_mb:9,.0f}{format_duration(round(outcome.predicted_ns)):>12}  {outcome.remark}".rstrip()
    )


def main(scratch: Path, options: argparse.Namespace) -> None:
    course = Course(scratch, options)
    print(
        f"{'':18}{'messages':>13}{'CPU s':>9}{'wall s':>9}{'messages/s':>12}{'peak MB':>9}{'predicted':>12}"
    )
    for number in options.rows or ROWS:
        for heat in course.heats(row := ROWS[number]):
            print(f"{number}. {heat.title}", flush=True)
            with ThreadPoolExecutor(2 if options.together else 1) as cores:
                first = cores.submit(heat.ours)
                second = cores.submit(heat.peer) if heat.peer and not options.alone else None
                report("tracewind", ours := first.result())
                peer = second.result() if second else None
            if peer:
                report(heat.peer_name, peer)
                print(f"  {peer.cost.cpu_s / ours.cost.cpu_s:.2f} times the peer's speed")
            for name, target in () if options.tiny else (("must", row.must), ("aim", row.aim)):
                print(f"  {name}: {target.verdict(ours, peer) or 'needs the peer'}", flush=True)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", type=int, metavar="ROW", help="1 to 6; by default all")
    parser.add_argument(
        "--platform", action="append", choices=SPIKE_MACHINES, help="in rows 4 to 6, only this one"
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="for Tracewind's replays"
    )
    parser.add_argument(
        "--together", action="store_true", help="run the peer at the same time, on another core"
    )
    parser.add_argument("--alone", action="store_true", help="leave out the peer")
    parser.add_argument("--tiny", action="store_true", help="try the benchmark itself, on a few ranks")
    options = parser.parse_args()
    if not ROWS.keys() >= set(options.rows):
        parser.error("the rows are 1 to 6")
    return options


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), parse_options())
