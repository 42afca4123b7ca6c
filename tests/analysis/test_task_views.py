"""The views of tasks, of work and span, and of cores, against closed forms."""

from itertools import count

import pytest

from support import task_graphs
from support.charm import record_charm, stepping
from support.files import shared
from support.openmp import write_openmp_trace
from support.task_graphs import made_by_one_thread, span_ns, work_ns
from tracewind import api
from tracewind.store.writer import write_table

pytestmark = pytest.mark.usefixtures("kept_engine")

MS = 1_000_000
ENVELOPE_BYTES = 16
DIAMOND = task_graphs.diamond(500, 2000, 3000, 700)
WHOLE = "SELECT tasks, work_ns, span_ns, least_span_ns FROM parallelism WHERE {run} AND rank IS NULL"
PATH = "SELECT phase, (end_ns - start_ns) FROM critical_path WHERE {run} ORDER BY start_ns"
COSTS = """SELECT phase, sum(short_term_ns + long_term_ns)::BIGINT FROM delay_costs WHERE {run}
           GROUP BY phase HAVING sum(short_term_ns + long_term_ns) > 0 ORDER BY phase"""
_numbers = count()


def record(lab, program, ranks=None, **options):
    return lab.convert(
        write_openmp_trace(lab.directory / f"openmp{next(_numbers)}", program, ranks, **options)
    )


def task(name):
    return f"!$omp task @{name}"


@pytest.fixture(scope="module")
def diamonds(module_lab):
    """On two threads, as recorded and as replayed."""
    recording = record(module_lab, made_by_one_thread(DIAMOND, 2))
    return recording, module_lab.replay(recording, "ideal")


def test_tasks_are_the_explicit_ones_with_their_edges_and_earliest_times(module_lab, diamonds):
    for run in diamonds:
        assert module_lab.rows(
            run,
            """SELECT name, start_ns, end_ns, work_ns, earliest_start_ns, earliest_end_ns, parent
               FROM tasks JOIN task_work USING (run, task) WHERE {run} ORDER BY task""",
        ) == [
            (task("top"), 0, 500, 500, 0, 500, None),
            (task("left"), 500, 2500, 2000, 500, 2500, None),
            (task("right"), 500, 3500, 3000, 500, 3500, None),
            (task("bottom"), 3500, 4200, 700, 3500, 4200, None),
        ]
        assert module_lab.rows(
            run,
            """SELECT before - first, after - first FROM task_edges
               JOIN (SELECT run, min(task) AS first FROM tasks GROUP BY run) USING (run) WHERE {run} ORDER BY ALL""",
        ) == [(0, 1), (0, 2), (1, 3), (2, 3)]
        assert module_lab.rows(
            run, "SELECT name, end_ns - start_ns FROM stints WHERE {run} ORDER BY task"
        ) == [(task(name), duration_ns) for name, duration_ns, _, _ in DIAMOND]


def test_the_critical_path_follows_the_tasks_from_core_to_core(module_lab, diamonds):
    for run in diamonds:
        assert module_lab.rows(run, PATH) == [
            (task("top"), 500),
            (task("right"), 3000),
            (task("bottom"), 700),
        ]
        assert module_lab.rows(
            run, "SELECT * EXCLUDE (run) FROM phase_overlap WHERE {run} AND phase < other_phase"
        ) == [(task("left"), task("right"), 2000)]


def test_on_one_core_the_path_holds_every_task(module_lab, diamonds):
    run = module_lab.replay(diamonds[0], "ideal", workers=1)

    assert module_lab.rows(run, PATH) == [(task(name), duration_ns) for name, duration_ns, _, _ in DIAMOND]


@pytest.mark.parametrize("graph", [task_graphs.cholesky(5, 100), task_graphs.tangle(seed=2)])
def test_work_and_span_are_the_graphs_under_any_schedule(lab, graph):
    recordings = [record(lab, made_by_one_thread(graph, threads)) for threads in (1, 4)]
    settings = [
        {"workers": "unlimited"},
        {"workers": 200, "task_spawn": "70ns", "context_switch": "30ns"},
        {
            "workers": 3,
            "checkpoint": "disk",
            "checkpoint_period": "2us",
            "disk_bandwidth": "1GBps",
            "state_bytes": "1kB",
        },
    ]
    replays = [lab.replay(recordings[1], **each) for each in settings]

    for run in (*recordings, *replays):
        assert lab.rows(run, WHOLE) == [(len(graph), work_ns(graph), span_ns(graph), span_ns(graph))]
        assert sum(length_ns for _, length_ns in lab.rows(run, PATH)) == run.manifest.elapsed_ns
    assert replays[2].row_count("pauses") > 0


def fibonacci(omp, n):
    omp.compute(10)
    if n > 1:
        for each in (n - 1, n - 2):
            with omp.task("fib"):
                fibonacci(omp, each)
        omp.taskwait()
        with omp.region("add"):
            omp.compute(1)


def test_recursive_tasks_have_their_span_and_their_profile(lab):
    def program(omp):
        with omp.single(3):
            fibonacci(omp, 6)

    recording = record(lab, program)
    calls, sums = 25, 12  # of fib(6), whose deepest chain has 6 calls

    for run in (recording, lab.replay(recording, "ideal", workers=5)):
        assert lab.rows(run, WHOLE) == [(calls - 1, 10 * calls + sums, 65, 65)]
        assert lab.value(run, "SELECT count(parent) FROM tasks WHERE {run}") == calls - 3
        assert lab.rows(
            run,
            f"""SELECT name, sum(calls)::BIGINT, sum(exclusive_ns)::BIGINT FROM profile
                WHERE {{run}} AND name IN ('add', '{task("fib")}') GROUP BY name ORDER BY name""",
        ) == [(task("fib"), calls - 1, 10 * (calls - 1)), ("add", sums, sums)]


def relay(omp):
    """Each step: 100 of serial work, and threads that take 200 and 300. Rank 1 begins once rank 0 is done."""
    if omp.rank:
        omp.recv(0)
    for _ in range(3):
        with omp.region("step"):
            with omp.region("serial"):
                omp.compute(100)
            for thread in omp.parallel(2, "loop"):
                omp.compute(200 + 100 * thread)
    if not omp.rank:
        omp.send(1, 8)


def test_the_span_of_a_run_leads_through_messages_and_that_of_a_rank_does_not(lab):
    recording = record(lab, relay, 2)
    replay = lab.replay(recording, "ideal", workers="unlimited")

    for run in (recording, replay):
        assert lab.rows(
            run, "SELECT rank, work_ns, serial_ns, span_ns FROM parallelism WHERE {run} ORDER BY rank"
        ) == [
            (0, 1800, 300, 1200),
            (1, 1800, 300, 1200),
            (None, 3600, 600, 2400),
        ]
        assert lab.rows(
            run,
            "SELECT name, threads, work_ns, span_ns, count(*) FROM parallel_regions WHERE {run} GROUP BY ALL",
        ) == [("!$omp parallel @loop", 2, 500, 300, 6)]
    assert replay.manifest.elapsed_ns == 2400


def test_a_collective_carries_the_span_only_where_its_data_goes(lab):
    def program(omp):
        for _ in omp.parallel(2):
            omp.compute(1000 * omp.rank)
        omp.collective("bcast", 8, root=0)
        omp.compute(500 * (1 - omp.rank))
        omp.collective("allreduce", 8)
        omp.compute(70 * (1 - omp.rank))

    assert lab.rows(record(lab, program, 2), WHOLE) == [(0, 2570, 1070, 1070)]


def test_a_replay_of_some_steps_has_their_work_and_their_path(lab):
    run = lab.replay(record(lab, relay, 2), "ideal", step_phase="step", steps="0:2", **{"rank_scale.1": 2})

    assert lab.rows(run, WHOLE) == [(0, 3600, 1600, 1600)]
    assert lab.rows(run, PATH) == [("serial", 200), ("step", 600)] * 2
    assert lab.value(run, "SELECT count(*) FROM parallel_regions WHERE {run}") == 2 * 2
    assert lab.rows(
        run,
        """SELECT rank, sum(end_ns - start_ns)::BIGINT FROM stretches
           WHERE {run} AND activity = 'compute' GROUP BY rank ORDER BY rank""",
    ) == [(0, 1200), (1, 2400)]


def test_idle_cores_are_told_from_blocked_ones_and_each_has_its_cause(lab):
    def program(omp):
        with omp.region("serial"):
            omp.compute(1000)
        for thread in omp.parallel(2):
            omp.compute(thread)
            with omp.critical(), omp.region("update"):
                omp.compute(301)

    recording = record(lab, program)
    cores = "SELECT compute_ns, blocked_ns, barrier_ns, idle_ns FROM cores WHERE {run} ORDER BY thread"
    unused = lab.replay(recording, "ideal", workers=3)

    for run in (recording, unused):
        assert lab.rows(run, cores)[:2] == [(1301, 0, 301, 0), (302, 300, 0, 1000)]
        assert lab.rows(run, "SELECT start_ns, idle_ns, cause_location FROM idle_times WHERE {run}") == [
            (0, 1000, 0)
        ]
        assert lab.rows(run, PATH) == [("serial", 1000), ("update", 301), ("update", 301)]
        assert sum(cost_ns for _, cost_ns in lab.rows(run, COSTS)) == pytest.approx(1601, abs=2)
        assert dict(lab.rows(run, COSTS))["serial"] == 1000
    assert lab.rows(unused, cores)[2:] == [(0, 0, 0, 1602)]
    [summary] = api.compare([unused.name], store=lab.store).runs
    assert (summary.cores, summary.time.compute_ns, summary.time.total_ns) == pytest.approx(
        (3, 1603 / 3, 1602)
    )


def test_a_cycle_has_no_span(lab):
    run = record(lab, made_by_one_thread(DIAMOND, 1))
    inputs, waits = run.table("sync_inputs"), run.table("sync_waits")
    first = min((row for row in waits.to_pylist() if row["kind"] == "start"), key=lambda row: row["position"])
    backwards = {"sync": first["sync"], "position": max(inputs["position"].to_pylist())}
    write_table(
        run.directory, "sync_inputs", inputs.from_pylist([*inputs.to_pylist(), backwards], inputs.schema)
    )

    assert lab.rows(run, WHOLE) == [(4, work_ns(DIAMOND), None, None)]


def test_the_planted_regions_of_a_real_trace_lie_within_the_two_spans(lab):
    """Its sleeps run over by up to 3%. Only the recorded order shows the diamond's edges."""
    run = lab.convert(shared("scorep-traces/omp_tasks"))
    sql = """SELECT work_ns / 1e6, least_span_ns / 1e6, span_ns / 1e6 FROM parallel_regions
             WHERE {run} AND rank = 0 ORDER BY start_ns"""

    independent, diamond, nested = lab.rows(run, sql)

    assert (*independent[:2], *diamond, *nested[:2]) == pytest.approx((45, 5, 25, 10, 20, 24, 7), rel=0.03)
    [(_, _, whole_span_ns, _)] = lab.rows(run, WHOLE)
    assert lab.replay(run, "ideal", workers="unlimited").manifest.elapsed_ns == whole_span_ns


def test_chares_keep_their_work_and_span_wherever_they_run(lab):
    recording = record_charm(
        lab, 2, stepping([0, 0, 1, 1], lambda element, step: (element + 1) * MS, 3, 1000)
    )
    balanced, spread = (
        lab.replay(recording, balancer="greedy"),
        lab.replay(recording, "ideal", workers="unlimited"),
    )

    for run in (recording, balanced, spread):
        assert lab.rows(run, "SELECT rank, work_ns, span_ns FROM parallelism WHERE {run}") == [
            (None, 30 * MS, 12 * MS)
        ]
        assert lab.rows(
            run, "SELECT name, entries, work_ns FROM chares WHERE {run} AND kind = 'array' ORDER BY 1"
        ) == [(f"Block[{element}]", 4, 3 * (element + 1) * MS) for element in range(4)]
        assert sum(length_ns for _, length_ns in lab.rows(run, PATH)) == run.manifest.elapsed_ns
    assert spread.manifest.elapsed_ns == 12 * MS
    assert lab.value(balanced, "SELECT count(*) FROM chares WHERE {run} AND first_rank != last_rank") > 0


def test_the_path_leads_through_a_message_between_chares(lab):
    def program(job):
        first, second = job.array("Block", [0, 1])
        with first.entry("produce") as produce:
            produce.compute(3000)
            message = produce.send(500 - ENVELOPE_BYTES)
            produce.compute(100)
        with second.entry("consume", [message]) as consume:
            consume.compute(2000)

    recording = record_charm(lab, 2, program)
    replay = lab.replay(recording)  # a microsecond, and a nanosecond for each byte

    assert lab.rows(recording, PATH) == [("Block.produce", 3000), ("Block.consume", 2000)]
    assert lab.rows(replay, PATH) == [
        ("Block.produce", 3000),
        ("Charm++ scheduler", 1500),
        ("Block.consume", 2000),
    ]
    assert lab.rows(recording, COSTS) == [("Block.produce", 3000)]
    assert lab.rows(replay, "SELECT network_ns, idle_ns FROM cores WHERE {run} ORDER BY rank") == [
        (0, 3400),
        (1500, 3000),
    ]


def test_the_path_leads_through_a_recorded_balancing(lab):
    def program(job):
        (light, heavy), balancing = job.array("Block", [0, 1], 100), job.sync()
        for block, method, load_ns in ((light, "light", 1000), (heavy, "heavy", 5000)):
            with block.entry(method) as work:
                work.compute(load_ns)
                work.at_sync(balancing)
        job.begin(0, "Charm++ pack", 5000)  # as the runtime does, once the round is complete
        light.migrate(2, 100, pack_ns=200)
        with light.entry("resumeFromSync", [balancing]) as work:
            work.compute(300)

    assert lab.rows(record_charm(lab, 3, program), PATH) == [
        ("Block.heavy", 5000),
        ("Charm++ scheduler", 200),
        ("Block.resumeFromSync", 300),
    ]


def test_a_rank_that_waits_for_a_shared_core_is_ready_and_computes_nothing(lab):
    def program(mpi):
        for _ in range(2):
            with mpi.region("step"):
                mpi.compute(1000)
                mpi.collective("barrier")

    run = lab.replay(lab.record(2, program), "ideal", ranks_per_core=2, step_phase="step")

    assert (
        lab.value(
            run, "SELECT sum(end_ns - start_ns)::BIGINT FROM stretches WHERE {run} AND activity = 'compute'"
        )
        == 4000
    )
    assert lab.value(run, "SELECT sum(ready_ns)::BIGINT FROM cores WHERE {run}") == 2000
    assert lab.rows(run, "FROM completions WHERE {run}") == []
