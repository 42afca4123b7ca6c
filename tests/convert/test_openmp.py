"""Made-up OpenMP programs, whose graphs and times are known."""

from itertools import pairwise

import pytest

from support.large_trace import write_many_tasks
from support.openmp import write_openmp_trace
from support.task_checks import check_tasks
from support.timed import check_waits

any_team = pytest.mark.parametrize("threads", [1, 4])


def convert(lab, program, ranks=None, **options):
    run = lab.convert(write_openmp_trace(lab.directory / "trace", program, ranks, **options))
    assert run.manifest.complete
    check_waits(run)
    return run, check_tasks(run)


def edges(run):
    names = [name.rpartition("@")[2] for name in run.table("tasks")["name"].to_pylist()]
    return sorted(
        (names[edge["before"]], names[edge["after"]]) for edge in run.table("task_edges").to_pylist()
    )


def thread_times(lab, run):
    """Each thread's compute, wait, idle and overhead."""
    sql = """SELECT sum(compute_ns)::INT, sum(wait_ns)::INT, sum(idle_ns)::INT, sum(overhead_ns)::INT
             FROM breakdown WHERE {run} GROUP BY location ORDER BY location"""
    return lab.rows(run, sql)


def work(omp, name, work_ns=10, **clauses):
    with omp.task(name, **clauses):
        omp.compute(work_ns)


def diamond(omp, threads):
    with omp.single(threads):
        work(omp, "a", 50, out="x")
        work(omp, "b", 100, in_="x", out="y")
        work(omp, "c", 50, in_="x", out="z")
        work(omp, "d", 50, in_="yz")


@any_team
def test_a_diamond_has_its_edges_on_any_number_of_threads(lab, threads):
    run, tables = convert(lab, lambda omp: diamond(omp, threads))

    assert edges(run) == [("a", "b"), ("a", "c"), ("b", "d"), ("c", "d")]
    assert ("d", ["b", "c", "region"]) in tables.waits("start")
    assert [task["kind"] for task in tables.tasks] == [
        "program",
        "thread",
        *4 * ["task"],
        *(threads - 1) * ["thread"],
    ]
    assert tables.waits("barrier") == threads * [("region", [*"abcd", *threads * ["region"]])]
    assert tables.waits("join") == [("program", threads * ["region"])]
    assert (run.manifest.ranks, run.manifest.elapsed_ns) == (1, 250 if threads == 1 else 200)
    assert run.problems() == []


@any_team
def test_a_tiled_cholesky_has_the_edges_of_its_closed_form(lab, threads):
    tiles = 5

    def program(omp):
        with omp.single(threads):
            for k in range(tiles):
                work(omp, f"{k}{k}{k}", 10, out=[(k, k)])
                for i in range(k + 1, tiles):
                    work(omp, f"{i}{k}{k}", 30, in_=[(k, k)], out=[(i, k)])
                for i in range(k + 1, tiles):
                    for j in range(k + 1, i + 1):
                        work(omp, f"{i}{j}{k}", 60, in_=[(i, k), (j, k)], out=[(i, j)])

    run, _ = convert(lab, program)

    # The kth update of tile (i, j) follows its last one, and the final values of (i, k) and (j, k).
    updates = [(i, j, k) for i in range(tiles) for j in range(i + 1) for k in range(j + 1)]
    expected = {
        (f"{before[0]}{before[1]}{before[2]}", f"{i}{j}{k}")
        for i, j, k in updates
        for before in ((i, j, k - 1), (i, k, k), (j, k, k))
        if before in updates and before != (i, j, k)
    }
    assert edges(run) == sorted(expected)


@any_team
def test_each_kind_of_dependence_orders_what_it_should(lab, threads):
    def program(omp):
        with omp.single(threads):
            work(omp, "write", out="x")
            for name in ("read1", "read2"):
                work(omp, name, in_="x")
            for name in ("set1", "set2"):
                work(omp, name, inoutset="x")
            for name in ("mutex1", "mutex2"):
                work(omp, name, mutexinoutset="x")
            work(omp, "both", in_="x", inoutset="x")
            work(omp, "aside", in_="y")
            work(omp, "free")
            work(omp, "all", all_memory="*")
            work(omp, "new", in_="z")

    run, tables = convert(lab, program)

    layers = ["write", "read1 read2", "set1 set2", "mutex1 mutex2", "both", "all", "new"]
    expected = [(a, b) for one, then in pairwise(layers) for a in one.split() for b in then.split()]
    assert edges(run) == sorted([*expected, ("aside", "all")])
    holdings = [
        (row["lock"], tables.name(row["acquired_position"]), row["released_position"]) for row in tables.locks
    ]
    ends = {tables.name(own[0]): own[-1] for own in tables.own.values()}
    assert holdings == [(0, name, ends[name]) for name in ("mutex1", "mutex2")]


@any_team
def test_only_siblings_depend_on_one_another_and_not_across_a_barrier(lab, threads):
    def program(omp):
        for thread in omp.parallel(threads):
            if thread == 0:
                with omp.task("parent", out="x"):
                    work(omp, "child", out="x")
            omp.barrier()
            if thread == 0:
                work(omp, "later", out="x")

    run, tables = convert(lab, program)

    members = threads * ["region"]
    assert edges(run) == []
    assert tables.waits("barrier") == threads * [("region", ["child", "parent", *members])] + threads * [
        ("region", ["later", *members])
    ]


@any_team
def test_a_taskwait_awaits_children_and_a_taskgroup_descendants(lab, threads):
    def program(omp):
        with omp.single(threads):
            work(omp, "early", 500)
            with omp.taskgroup(), omp.task("parent"):
                work(omp, "child")
                with omp.taskgroup():
                    work(omp, "inner")
            omp.taskwait()
            omp.taskwait()
            work(omp, "named", out="x")
            work(omp, "other", out="y")
            omp.taskwait(in_="x")

    _, tables = convert(lab, program)

    assert tables.waits("taskgroup") == [("parent", ["inner"]), ("region", ["child", "parent"])]
    assert tables.waits("taskwait") == [("region", ["early", "parent"]), ("region", ["named"])]


@any_team
def test_only_an_undeferred_task_holds_up_its_parent(lab, threads):
    def program(omp):
        with omp.single(threads):
            work(omp, "deferred", 70, out="x")
            work(omp, "at once", 30, undeferred=True, in_="x")
            omp.compute(5)

    run, tables = convert(lab, program)

    assert tables.waits("taskwait") == [("region", ["at once"]), ("region", ["deferred"])]
    assert sum(compute_ns for compute_ns, *_ in thread_times(lab, run)) == 105


def test_a_barrier_is_a_wait_until_the_last_thread_comes_and_idle_after(lab):
    def program(omp):
        omp.compute(7)
        for thread in omp.parallel(3):
            omp.compute([10, 20, 50][thread])
            if thread == 2:
                work(omp, "straggler", 100)
        omp.compute(3)

    run, _ = convert(lab, program)

    assert thread_times(lab, run) == [(120, 40, 0, 0), (20, 30, 110, 0), (50, 0, 110, 0)]
    waits = (
        "SELECT location, pattern, start_ns, wait_ns, cause_location FROM stored.waits WHERE {run} ORDER BY 1"
    )
    assert lab.rows(run, waits) == [
        (0, "wait_at_omp_barrier", 17, 40, 2),
        (1, "wait_at_omp_barrier", 27, 30, 2),
    ]
    wakeups = [tuple(row.values())[:4] for row in run.table("wakeups").to_pylist()]
    assert wakeups == [(1, 0, 7, 0), (1, 57, 157, 0), (2, 0, 7, 0), (2, 57, 157, 0)]


@pytest.mark.parametrize("construct", ["critical", "lock"])
def test_threads_wait_in_turn_for_a_lock(lab, construct):
    def program(omp):
        for thread in omp.parallel(3):
            omp.compute(thread)
            with getattr(omp, construct)():
                omp.compute(100)
            omp.compute(1)

    run, tables = convert(lab, program, ranks=2)

    held = [(row["lock"], *map(tables.time_ns, list(row.values())[1:])) for row in tables.locks]
    assert held == [(rank, start_ns, start_ns + 100) for rank in (0, 1) for start_ns in (0, 100, 200)]
    waits = "SELECT wait_ns FROM waits WHERE {run} AND pattern = 'wait_for_lock' AND rank = 1 ORDER BY 1"
    assert lab.rows(run, waits) == [(99,), (198,)]
    assert [compute_ns for compute_ns, *_ in thread_times(lab, run) if compute_ns > 101] == 2 * [102, 103]


def test_ordered_sections_follow_their_iterations(lab):
    def program(omp):
        for thread in omp.parallel(2):
            for iteration in (thread, thread + 2):
                with omp.ordered(iteration):
                    omp.compute(10)

    _, tables = convert(lab, program)

    ordered = [wait for wait in tables.sync_waits if wait["kind"] == "ordered"]
    times_ns = [[*map(tables.time_ns, [wait["position"], *tables.inputs[wait["sync"]]])] for wait in ordered]
    assert times_ns == [[10, 10], [20, 20], [30, 30]]
    assert tables.locks == []


def test_a_task_continues_the_path_of_its_creator_wherever_it_runs(lab):
    def program(omp):
        with omp.region("solve"):
            for thread in omp.parallel(2):
                if thread == 1:
                    with omp.region("assemble"):
                        work(omp, "element", 40)
                        omp.compute(100)

    run, tables = convert(lab, program)

    [element] = [stint for stint in tables.stints if tables.name(stint["first_position"]) == "element"]
    assert element["location"] == 0
    phases = "SELECT location, phase, compute_ns FROM breakdown WHERE {run} AND compute_ns > 0 ORDER BY 1"
    assert lab.rows(run, phases) == [(0, "assemble", 40), (1, "assemble", 100)]


@any_team
def test_recursion_gives_few_paths_and_each_task_its_own_time(lab, threads):
    def fib(omp, n):
        omp.compute(1)
        if n >= 2:
            for name, less in (("left", 1), ("right", 2)):
                with omp.task(name):
                    fib(omp, n - less)
            omp.taskwait()
            omp.compute(1000)

    def program(omp):
        with omp.single(threads):
            fib(omp, 11)

    run, tables = convert(lab, program)

    # fib(n) makes F(n + 1) - 1 calls that recurse, and F(12) is 144.
    assert sum(task["kind"] == "task" for task in tables.tasks) == 2 * 143
    assert len({task["path"] for task in tables.tasks if task["kind"] == "task"}) == 4
    in_tasks = "SELECT sum(compute_ns) FROM breakdown WHERE {run} AND phase LIKE '!$omp task @%'"
    assert lab.value(run, in_tasks) == 2 * 143 + 142 * 1000


def test_a_task_can_fork_a_team_of_its_own(lab):
    def program(omp):
        with omp.single(2, "outer"):
            for name in "ab":
                with omp.task(name):
                    for _ in omp.parallel(2, f"in {name}"):
                        work(omp, f"leaf of {name}")

    run, tables = convert(lab, program)

    assert tables.waits("join") == [("a", 2 * ["in a"]), ("b", 2 * ["in b"]), ("program", 2 * ["outer"])]
    assert thread_times(lab, run) == 4 * [(10, 0, 0, 0)]


def test_a_request_may_end_in_another_task_on_another_thread(lab):
    def program(omp):
        with omp.single(2):
            with omp.task("post", out="r"):
                requests = omp.irecv(1 - omp.rank, 64), omp.isend(1 - omp.rank, 64)
            work(omp, "busy", 100)
            with omp.task("wait", in_="r"):
                omp.wait(*requests)

    run, tables = convert(lab, program, ranks=2)

    for message in run.table("messages").to_pylist():
        posted, done = message["recv_span"], message["recv_done_span"]
        assert (tables.name(posted), tables.name(done)) == ("post", "wait")
        assert tables.span_at[posted]["location"] != tables.span_at[done]["location"]
    assert run.row_count("messages") == 2


def test_without_dependences_siblings_keep_their_recorded_order_and_that_is_said(lab):
    run, tables = convert(lab, lambda omp: diamond(omp, 2), dependences=False)

    ends = {own[-1] for own in tables.own.values()}
    awaited_ends = {
        tables.name(wait["position"]): sorted(
            tables.name(each) for each in tables.inputs[wait["sync"]] if each in ends
        )
        for wait in tables.sync_waits
        if wait["kind"] == "start"
    }
    assert awaited_ends == {"region": [], "a": [], "b": ["a"], "c": [], "d": ["b", "c"]}
    assert ("c", ["b", "region"]) in tables.waits("start")
    assert edges(run) == []
    assert [(each.code, each.severity) for each in run.problems()] == [("recorded_task_order", "warning")]


def test_teams_of_one_without_tasks_are_plain_mpi(lab):
    def program(omp):
        for _ in omp.parallel(1):
            omp.compute(10)

    run = lab.convert(write_openmp_trace(lab.directory / "trace", program, ranks=2))

    assert run.row_count("tasks") == run.row_count("stints") == 0
    assert set(run.table("paths")["activity"].to_pylist()) == {"compute", "communication"}


def test_a_graph_that_fills_several_batches_keeps_its_edges(lab):
    rows = 700

    run = lab.convert(write_many_tasks(lab.directory / "many", 100 * rows, threads=3))

    # The program and the master come first.
    expected = [
        (before + 2, after + 2)
        for after in range(100, 100 * rows)
        for before in (after - 100, after - 99)
        if before // 100 < after // 100
    ]
    assert sorted(zip(*run.table("task_edges").to_pydict().values(), strict=True)) == sorted(expected)
    assert sum(compute_ns for compute_ns, *_ in thread_times(lab, run)) == 100 * rows * (200 + 10_000)
