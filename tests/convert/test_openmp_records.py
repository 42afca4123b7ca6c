"""OpenMP's records as other runtimes and recorders write them, and as damage leaves them."""

import functools
import os
import random
from collections import defaultdict

import numpy as np
import otf2
import pytest
from otf2.enums import Paradigm, RegionRole

from support.files import shared
from support.openmp import write_openmp_trace
from support.openmp_runtime import Team, Threads
from support.task_checks import check_tasks
from support.timed import check_waits
from support.traces import Archive
from tracewind import api

ROUNDS = int(os.environ.get("TRACEWIND_FUZZ_ROUNDS", "12"))
ROLES = {
    "parallel": RegionRole.PARALLEL,
    "barrier": RegionRole.BARRIER,
    "task": RegionRole.TASK,
    "untied": RegionRole.TASK_UNTIED,
    "taskgroup": RegionRole.BARRIER,
    "ordered": RegionRole.ORDERED,
    "sblock": RegionRole.ORDERED_SBLOCK,
    "omp_set_nest_lock": RegionRole.WRAPPER,
}
either_recorder = pytest.mark.parametrize("suffix", ["", "_ompt"])


def team_of(lab, *threads):
    """Each thread is a text of records, `TIME RECORD [ARGUMENT]`, between commas. Thread 0 creates all tasks."""
    directory = lab.directory / "trace"
    with otf2.writer.open(str(directory), timer_resolution=10**9) as trace:
        archive = Archive(trace, 1)
        written = Threads(archive, has_dependences=True)
        team = Team(((0,), *((0, number) for number in range(1, len(threads)))))

        def record(time_ns, verb, what=""):
            if verb in ("enter", "leave"):
                name = what if what.startswith("omp_") or what not in ROLES else f"!$omp {what}"
                paradigm = Paradigm.OPENMP if what in ROLES else Paradigm.USER
                fields = [archive.region(name, paradigm, region_role=ROLES.get(what, RegionRole.CODE))]
            elif verb.startswith("task"):
                fields = [team, 0, int(what)]
            elif verb.endswith("lock"):
                fields = [Paradigm.OPENMP, 0, int(what)]
            else:
                fields = {"fork": [Paradigm.OPENMP, len(threads)], "join": [Paradigm.OPENMP]}.get(
                    verb, [team]
                )
            return verb if verb in ("enter", "leave") else f"thread_{verb}", int(time_ns), fields, {}

        for key, text in zip(team.keys, threads, strict=True):
            end_ns = text.split(",")[-1].split()[0]
            text = f"0 team_begin, 0 enter parallel, {text}, {end_ns} leave parallel, {end_ns} team_end"
            text = f"0 fork, {text}, {end_ns} join" if key == (0,) else text
            written.records[key] = [record(*each.split()) for each in text.split(",")]
        written.write()
    run = lab.convert(directory)
    check_waits(run)
    return run, check_tasks(run)


def work_by_phase(lab, run):
    sql = "SELECT location, phase, sum(compute_ns) FROM breakdown WHERE {run} AND compute_ns > 0 GROUP BY ALL"
    return sorted(lab.rows(run, sql))


def test_an_untied_task_takes_its_open_regions_from_thread_to_thread(lab):
    run, tables = team_of(
        lab,
        """0 task_create 1, 0 enter barrier,
           30 task_switch 1, 35 enter inner, 35 task_create 2, 40 task_switch 0,
           40 task_switch 2, 40 enter task, 47 leave task, 47 task_complete 2, 47 task_switch 0, 90 leave barrier""",
        """0 enter barrier, 0 task_switch 1, 0 enter untied, 10 enter outer, 30 task_switch 0,
           50 task_switch 1, 60 leave inner, 80 leave outer, 90 leave untied, 90 task_complete 1, 90 leave barrier""",
    )

    [untied] = [task["task"] for task in tables.tasks if task["name"] == "!$omp untied"]
    stints = [(s["location"], s["reopened"], s["suspended"]) for s in tables.stints if s["task"] == untied]
    assert stints == [(0, 2, 3), (1, 0, 2), (1, 3, 0)]
    assert work_by_phase(lab, run) == [
        (0, "inner", 5 + 7), (0, "outer", 5), (1, "!$omp untied", 20), (1, "inner", 10), (1, "outer", 40),
    ]  # fmt: skip
    wakeups = [tuple(row.values())[:4] for row in run.table("wakeups").to_pylist()]
    assert wakeups == [(0, 0, 30, 1), (0, 47, 90, 1), (1, 30, 40, 0)]
    assert run.problems() == []


def test_a_taskgroup_that_does_not_mark_its_wait_is_taken_to_end_in_it_and_that_is_said(lab):
    run, tables = team_of(
        lab,
        "0 enter taskgroup, 10 task_create 1, 50 leave taskgroup, 50 enter barrier, 50 leave barrier",
        "0 enter barrier, 10 task_switch 1, 10 enter task, 50 leave task, 50 task_complete 1, 50 leave barrier",
    )

    assert tables.waits("taskgroup") == [("!$omp parallel", ["!$omp task"])]
    assert work_by_phase(lab, run) == [(0, "!$omp parallel", 10), (1, "!$omp task", 40)]
    assert [problem.code for problem in run.problems()] == ["guessed_taskgroup_wait"]


def test_ordered_sections_need_no_lock_records(lab):
    section = "0 enter ordered, {0} enter sblock, {1} leave sblock, {1} leave ordered"

    run, tables = team_of(lab, section.format(20, 30), section.format(0, 20))

    assert len(tables.waits("ordered")) == 1
    waits = (
        "SELECT location, wait_ns, cause_location FROM stored.waits WHERE {run} AND pattern = 'wait_for_lock'"
    )
    assert lab.rows(run, waits) == [(0, 20, 1)]


@pytest.mark.parametrize("inner_order", [1, 2])
def test_a_nestable_lock_is_held_once(lab, inner_order):
    take = "{0} enter omp_set_nest_lock, {0} acquire_lock {1}, {0} leave omp_set_nest_lock"

    _, tables = team_of(
        lab,
        f"{take.format(5, 1)}, {take.format(10, inner_order)}, 20 release_lock {inner_order}, 30 release_lock 1",
        "30 enter last, 30 leave last",
    )

    [holding] = tables.locks
    assert [tables.time_ns(holding[edge]) for edge in ("acquired_position", "released_position")] == [5, 30]


@pytest.fixture(scope="module")
def scorep(module_lab):
    @functools.cache
    def convert(name):
        run = module_lab.convert(shared(f"scorep-traces/{name}"))
        check_tasks(run)
        return run

    return convert


def barrier_waits_ms(archive):
    """For each thread, by rank, how long before its team's last it came to all barriers."""
    arrivals = defaultdict(lambda: defaultdict(list))
    with otf2.reader.open(str(archive / "traces.otf2")) as trace:
        for location, event in trace.events:
            if isinstance(event, otf2.events.Enter) and "barrier" in event.region.name:
                arrivals[location.group.name][location.name].append(1e3 * event.time / trace.timer_resolution)
    teams = [np.array([team[name] for name in sorted(team)]) for _, team in sorted(arrivals.items())]
    return [wait_ms for team in teams for wait_ms in (team.max(axis=0) - team).sum(axis=1)]


@either_recorder
def test_score_ps_loop_has_its_planted_waits(module_lab, scorep, suffix):
    run = scorep(f"omp_for{suffix}")

    waits = """SELECT coalesce(sum(wait_ns) FILTER (pattern = 'wait_at_omp_barrier'), 0) / 1e6
               FROM locations LEFT JOIN waits USING (run, location) WHERE {run} GROUP BY locations.rank, thread
               ORDER BY locations.rank, thread"""
    found_ms = [wait_ms for (wait_ms,) in module_lab.rows(run, waits)]
    assert found_ms == pytest.approx(barrier_waits_ms(shared(f"scorep-traces/omp_for{suffix}")), abs=0.001)
    assert found_ms == pytest.approx(2 * [40, 20, 0], abs=2)  # the program's sleeps were not exact
    assert run.row_count("locks") == 2 * 3 * 4
    totals = """SELECT sum(compute_ns + wait_ns + transfer_ns + overhead_ns + idle_ns) AS total_ns FROM breakdown
                WHERE {run} GROUP BY rank, location"""
    assert module_lab.value(run, f"SELECT count(DISTINCT total_ns) FROM ({totals})") == 2


@either_recorder
@pytest.mark.parametrize(("name", "tasks", "messages"), [("omp_tasks", 19, 0), ("omp_task_mpi", 18, 12)])
def test_score_ps_tasks_are_all_found(scorep, suffix, name, tasks, messages):
    run = scorep(name + suffix)

    ranks = [task["rank"] for task in run.table("tasks").to_pylist() if task["kind"] == "task"]
    assert ranks == tasks * [0] + tasks * [1]
    assert run.table("messages")["recv_ns"].null_count == 0
    assert (run.row_count("messages"), run.row_count("task_edges")) == (messages, 0)
    assert "recorded_task_order" in [problem.code for problem in run.problems()]


def busy_program(omp):
    for thread in omp.parallel(2):
        with omp.critical():
            omp.compute(5)
        with omp.taskgroup(), omp.task("parent", mutexinoutset="x"):
            for undeferred in (False, True):
                with omp.task("child", out="y", undeferred=undeferred), omp.region("inside"):
                    omp.compute(10 + thread)
            omp.taskwait()
        omp.barrier()


def without(*names, thread=0):
    def edit(*threads):
        for name in names:
            records = threads[thread]
            records.remove(next(each for each in records if each[0] == name))

    return edit


def twice(name):
    def edit(records, _):
        at = next(at for at, each in enumerate(records) if each[0] == name)
        records.insert(at, records[at])

    return edit


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        (twice("thread_task_create"), "creates task 1 of thread 0, which exists already"),
        (twice("thread_team_end"), "ends a team of threads that it has not begun"),
        (without("thread_fork"), "joins a team of threads that it has not forked"),
    ],
)
def test_records_that_contradict_each_other_are_refused_by_their_file_or_salvaged(lab, edit, fault):
    archive = write_openmp_trace(lab.directory / "trace", busy_program, edit=edit)

    with pytest.raises(api.TracewindError, match=f"traces/0.evt {fault}.*--salvage"):
        lab.convert(archive)
    assert lab.leftovers() == []
    assert not api.convert(archive, salvage=True, store=lab.store).manifest.complete


@pytest.mark.parametrize(
    ("edit", "code"),
    [
        (without("thread_task_create"), "orphaned_task"),
        (without("thread_fork", "thread_join"), "orphaned_task"),
        (lambda _, worker: worker.clear(), "incomplete_team"),
    ],
)
def test_a_missing_record_makes_the_run_incomplete(lab, edit, code):
    run = lab.convert(write_openmp_trace(lab.directory / "trace", busy_program, edit=edit))

    assert (code, "error") in [(problem.code, problem.severity) for problem in run.problems()]


def scramble(chance, *threads):
    """Drops, repeats or replaces a few records, or cuts a thread short."""
    for _ in range(chance.randint(1, 3)):
        records = chance.choice(threads)
        at = chance.randrange(len(records))
        name, _, *rest = chance.choice(chance.choice(threads))
        other = (name, records[at][1], *rest)
        end = chance.choice([at, at + 1, at + 1, at + 1, len(records)])
        records[at:end] = chance.choice([[], [other]]) if at else [other]


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_any_scramble_of_records_is_salvaged_to_sound_stints(lab, seed):
    edit = functools.partial(scramble, random.Random(seed))
    archive = write_openmp_trace(lab.directory / "trace", busy_program, edit=edit)

    run = api.convert(archive, salvage=True, store=lab.store)

    stints = run.table("stints").to_pylist()
    positions = [each for stint in stints for each in range(stint["first_position"], stint["end_position"])]
    assert positions == list(range(2 * run.row_count("spans")))
    assert {stint["task"] for stint in stints} == set(range(run.row_count("tasks")))
