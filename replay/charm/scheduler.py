"""Tells when the scheduler's own time, which a replay leaves out, is too much to leave out."""

import numpy as np

from ...store.problems import Problem
from ...store.units import format_duration
from ..timeline import Timeline
from .stints import Stints

_NOTABLE_SHARE = 0.05


def unreplayed_scheduling(stints: Stints, timeline: Timeline) -> list[Problem]:
    """It is measured before the stints whose inputs had all been sent when their processor became free."""
    inputs, waits = stints.inputs, stints.waits
    sent_ns = np.zeros(waits["sync"].max(initial=0) + 1, np.int64)
    np.maximum.at(sent_ns, inputs["sync"], timeline.wall_ns[inputs["position"]])
    ready_ns = np.zeros(len(stints), np.int64)
    np.maximum.at(ready_ns, waits["stint"], sent_ns[waits["sync"]])
    queued = stints.first[ready_ns <= timeline.wall_ns[stints.first - 1]]
    gap_ns = float(np.median(timeline.work_ns[queued] - timeline.work_ns[queued - 1])) if len(queued) else 0
    work_ns = (timeline.work_ns[stints.last] - timeline.work_ns[stints.first]).sum()
    if gap_ns * len(stints) <= _NOTABLE_SHARE * work_ns:
        return []
    message = (
        f"The recording's scheduler took about {format_duration(gap_ns)} to start an entry method, which is "
        f"{gap_ns * len(stints) / (work_ns + gap_ns * len(stints)):.0%} of the processors' busy time, and the "
        f"replay leaves it out. --set task_spawn={gap_ns:.0f}ns puts it back."
    )
    return [Problem("free_scheduler", "warning", len(stints), message)]
