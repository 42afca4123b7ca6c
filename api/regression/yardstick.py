"""Watches the machine during a capture. Repeats cannot show that it is slower today than for the baseline."""

import platform
import re
import resource
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

_PERIOD_S = 0.02
_ANGLES = np.linspace(1, 2, 8_000)


@dataclass
class Conditions:
    yardstick_ns: int = 0  # the mean CPU time of a fixed piece of work
    other_load_percent: int = 0  # of all cores, taken by processes that are not ours


@contextmanager
def watching_machine() -> Iterator[Conditions]:
    """The result is filled in at the end. Watching takes about 3% of a core."""
    conditions, samples_ns, is_over = Conditions(), [_time_yardstick()], threading.Event()

    def sample() -> None:
        while not is_over.wait(_PERIOD_S):
            samples_ns.append(_time_yardstick())

    sampler = threading.Thread(target=sample, daemon=True)
    started_s, others_before_s = time.monotonic(), _cpu_time_of_others_s()
    sampler.start()
    try:
        yield conditions
    finally:
        is_over.set()
        sampler.join()
    capacity_s = (time.monotonic() - started_s) * (psutil.cpu_count() or 1)
    conditions.other_load_percent = max(
        round(100 * (_cpu_time_of_others_s() - others_before_s) / capacity_s), 0
    )
    conditions.yardstick_ns = round(statistics.fmean(samples_ns))


def processor_name() -> str:
    with suppress(OSError):
        if model := re.search(r"^model name\s*: (.+)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE):
            return model[1].strip()
    return platform.machine()


def _time_yardstick() -> int:
    """Branches and floating point, which slow down as programs do when cores or caches are shared."""
    for _ in ("to wake the core", "to be timed"):
        started_ns = time.thread_time_ns()
        sum(number * number % 7 for number in range(2_000))
        np.sin(_ANGLES)
    return time.thread_time_ns() - started_ns


def _cpu_time_of_others_s() -> float:
    times = psutil.cpu_times()
    ours = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    busy_s: float = times.user + times.nice + times.system + getattr(times, "steal", 0)
    return busy_s - sum(usage.ru_utime + usage.ru_stime for usage in ours)
