"""Sweeps that are killed, interrupted, run twice at once, or short of memory."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support.studies import (
    LONE_MESSAGE,
    SLOW,
    bandwidths,
    engines_of,
    have_ended,
    lone_times_ns,
    replays,
    started_sweep,
    sweep,
    until,
    write_slow_trace,
    write_study,
)
from tracewind.api import Reporter
from tracewind.api.sweeping import memory
from tracewind.api.sweeping.crew import Crew
from tracewind.api.sweeping.grid import Grid
from tracewind.api.sweeping.study import read_study
from tracewind.store.memory import available_bytes

GB = 10**9


def times_ns(process):
    output, said = process.communicate()
    assert process.returncode == 0, said
    return [point["elapsed_ns"] for point in json.loads(output)]


def test_a_killed_sweep_goes_on_where_it_stopped(lab):
    text = LONE_MESSAGE + bandwidths(24)
    with started_sweep(lab, text, "--jobs", 2) as process:
        until(lambda: len(replays(lab)) >= 3)
        helpers = process.children(recursive=True)
        process.kill()
    until(lambda: have_ended(helpers))
    finished = replays(lab)

    found = sweep(lab, text)

    reused = [run for run, status in zip(found["run"], found["status"], strict=True) if status == "reused"]
    assert sorted(reused) == finished
    assert len(finished) < 24
    assert found["elapsed_ns"] == lone_times_ns(24)
    assert not any(any(draft.iterdir()) for draft in lab.store.directory.glob(".*"))


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_no_engine_outlives_its_sweep(lab, ending):
    write_slow_trace(lab.directory)
    with started_sweep(lab, SLOW + "[axes]\nseed = [1, 2, 3]", "--jobs", 1) as process:
        [engine] = until(lambda: engines_of(process))
        engine.suspend()  # so that it cannot end by itself
        helpers = process.children(recursive=True)

        process.send_signal(ending)

        said = process.communicate()[1]
    until(lambda: have_ended(helpers), patience_s=30)
    if ending != signal.SIGKILL:
        assert (process.returncode, said.splitlines()[-1]) == (130, "Interrupted.")
        assert lab.leftovers() == lab.store.names()
    assert replays(lab) == []


def test_two_sweeps_of_one_study_store_each_point_once(lab):
    text = LONE_MESSAGE + bandwidths(12)

    with started_sweep(lab, text) as one, started_sweep(lab, text) as other:
        assert times_ns(one) == times_ns(other) == lone_times_ns(12)

    assert len(lab.leftovers()) == 1 + 12


def test_the_point_of_a_killed_worker_is_done_again(lab):
    with started_sweep(lab, LONE_MESSAGE + bandwidths(12), "--jobs", 2) as process:
        until(lambda: replays(lab))
        process.children()[0].kill()

        assert times_ns(process) == lone_times_ns(12)


def test_an_engine_that_crashes_or_is_killed_twice_fails_only_its_point(lab):
    write_slow_trace(lab.directory)
    text = SLOW.replace('"halo"', '["halo", "lone"]') + "[axes]\nseed = [1, 2]"
    with started_sweep(lab, text, "--jobs", 1) as process:
        for ending in (signal.SIGABRT, signal.SIGKILL, signal.SIGKILL):
            engines = until(lambda: engines_of(process))
            engines[0].send_signal(ending)
            until(lambda engines=engines: not engines[0].is_running())
        points = json.loads(process.communicate()[0])

    assert process.returncode == 1
    assert [point["status"] for point in points] == ["failed", "failed", "replayed", "replayed"]
    assert "The replay engine failed" in points[0]["error"]
    assert "ran out of memory, or was killed" in points[1]["error"]


def replay_together(lab, crew, count):
    grid = Grid(read_study(write_study(lab, LONE_MESSAGE + bandwidths(count))), lab.store, Reporter())
    with ThreadPoolExecutor(count) as threads, closing(crew):
        names = [each.run_name for each in threads.map(lambda point: crew.replay(point, lab.store), grid)]
    assert [lab.store.open(name).manifest.elapsed_ns for name in names] == lone_times_ns(count)


@pytest.mark.parametrize(("limit_bytes", "at_once"), [(GB // 10, 1), (100 * GB, 3)])
def test_no_more_replay_at_once_than_the_memory_holds(lab, limit_bytes, at_once):
    crew = Crew(limit_bytes)

    replay_together(lab, crew, 3)

    assert crew.most_at_once == at_once


def test_replays_that_outgrow_their_guess_give_way_and_are_done_alone(lab, monkeypatch):
    monkeypatch.setattr(memory, "guess_bytes", lambda point: 1)
    crew, alone = Crew(GB // 10), []
    monkeypatch.setattr(crew, "_dismiss_idle", lambda dismiss=crew._dismiss_idle: alone.append(dismiss()))

    replay_together(lab, crew, 3)

    assert crew.most_at_once > 1
    assert len(alone) > 1  # closing counts once


@pytest.mark.parametrize(
    ("membership", "folder", "files", "unlimited"),
    [
        ("0::/job/step", "", ("memory.max", "memory.current", "inactive_file"), "max"),
        (
            "4:memory:/job/step",
            "memory",
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
            2**63 - 4096,
        ),
    ],
)
def test_the_limit_of_a_batch_job_counts_less_what_it_uses(tmp_path, membership, folder, files, unlimited):
    (tmp_path / "proc/self").mkdir(parents=True)
    (tmp_path / "proc/self/cgroup").write_text(f"1:cpu:/\n{membership}\n")
    limit, usage, cache = files
    for group, most in (("job", 5_000), ("job/step", unlimited)):
        directory = tmp_path / "sys/fs/cgroup" / folder / group
        directory.mkdir(parents=True)
        (directory / limit).write_text(f"{most}\n")
        (directory / usage).write_text("3000\n")
        (directory / "memory.stat").write_text(f"anon 2500\n{cache} 500\n")

    assert available_bytes(tmp_path) == 5_000 - 2_500
