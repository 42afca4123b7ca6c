"""A diamond of tasks on two threads: top 1 ms, then left 2 ms beside right 3 ms, then bottom 1 ms."""

import pytest

from support import task_graphs
from support.openmp import write_openmp_trace

MS = 1_000_000


@pytest.fixture(scope="module")
def shown(module_lab, open_report):
    """The report, and the names of the recording and of its replay on three workers."""
    program = task_graphs.made_by_one_thread(task_graphs.diamond(MS, 2 * MS, 3 * MS, MS), 2)
    recording = module_lab.convert(write_openmp_trace(module_lab.directory / "diamond", program))
    names = recording.name, module_lab.replay(recording, "ideal", workers=3).name
    return open_report(*names), names


def test_work_span_and_the_cores_time_are_listed(shown):
    report, _ = shown

    recorded, replayed, _, overlap = report.rows("#tasks")[:4]

    assert recorded[1:] == ["2", "4", "7 ms", "5 ms", "1.4", "70%", "0%", "0%", "0%", "0%", "30%"]
    assert replayed[1:] == ["3", "4", "7 ms", "5 ms", "1.4", "46.7%", "0%", "0%", "0%", "0%", "53.3%"]
    assert overlap == ["!$omp task @left", "!$omp task @right", "2 ms"]


def test_the_timeline_shows_each_task_on_its_core_and_nothing_where_one_idles(shown):
    report, names = shown

    for name in names:
        bars = report.bars(f"timeline-{name}")
        phases = sorted(bar for shape, each in bars.items() if shape.isdigit() for bar in each)
        [left_row] = [row for row, *times in phases if times == [1, 3]]

        assert sorted(bar[1:] for bar in phases) == [(0, 1), (1, 3), (1, 4), (4, 5)]
        assert report.tip(f"timeline-{name}", 2, left_row + 0.5)[2] == "Runs !$omp task @left for 2 ms"
        assert report.tip(f"timeline-{name}", 3.5, left_row + 0.5)[0].endswith("runs nothing")
