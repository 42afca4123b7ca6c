"""Real OpenMP programs give exactly their tasks and edges, whatever the compiler and the number of threads."""

import functools
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest

from support.task_checks import Tables, check_tasks
from tracewind import api

PROGRAMS = Path(__file__).parents[1] / "capture" / "programs"


def cholesky(tiles=4):
    """Each task waits for the last one that wrote each of its tiles."""
    graph = {}
    for k in range(tiles):
        graph[f"potrf {k}"] = [f"syrk {k - 1} {k}"]
        for i in range(k + 1, tiles):
            graph[f"trsm {k} {i}"] = [f"potrf {k}", f"gemm {k - 1} {i} {k}"]
            graph[f"syrk {k} {i}"] = [f"trsm {k} {i}", f"syrk {k - 1} {i}"]
            for j in range(k + 1, i):
                graph[f"gemm {k} {i} {j}"] = [f"trsm {k} {i}", f"trsm {k} {j}", f"gemm {k - 1} {i} {j}"]
    return graph


# For each task, those that it follows, if they exist.
GRAPHS = {
    "chains": {f"chain {i} {link}": [f"chain {i} {link - 1}"] for i in range(3) for link in range(4)},
    "diamond": {"A": [], "B": ["A"], "C": ["A"], "D": ["B", "C"]},
    "cholesky": cholesky(),
}


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    @functools.cache
    def build(name, compiler):
        output = tmp_path_factory.mktemp("program") / "program"
        options = ["-fopenmp", "-O2", "-g", f"-I{api.include_dir()}"]
        subprocess.run([compiler, *options, PROGRAMS / name, "-o", output], check=True)
        return str(output)

    return build


@pytest.fixture
def capture(lab, monkeypatch):
    def captured(command, threads, **options):
        monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
        run = api.capture(command, name="recorded", store=lab.store, **options)
        assert run.manifest.complete
        check_tasks(run)
        return run

    return captured


def explicit_tasks(run):
    return {task["task"]: task for task in run.table("tasks").to_pylist() if task["kind"] == "task"}


def edges(run):
    return sorted((edge["before"], edge["after"]) for edge in run.table("task_edges").to_pylist())


def phases_of_tasks(run, is_wanted):
    tables = Tables(run)
    names = {path["path"]: path["name"] for path in tables.paths}
    spans = (span for span in tables.spans if is_wanted(names[span["path"]]))
    return {tables.task_at[span["span"]]: names[span["path"]] for span in spans}


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
@pytest.mark.parametrize("name", GRAPHS)
def test_a_known_graph_has_exactly_its_tasks_and_edges(capture, compiled, name, compiler, threads):
    graph = GRAPHS[name]
    run = capture([compiled("task_graphs.c", compiler), name, "0.2"], threads)

    phases = phases_of_tasks(run, graph.__contains__)
    assert sorted(phases[task] for task in explicit_tasks(run)) == sorted(graph)
    expected = [(before, task) for task, inputs in graph.items() for before in inputs if before in graph]
    assert sorted((phases[before], phases[after]) for before, after in edges(run)) == sorted(expected)


@pytest.mark.parametrize("threads", [1, 4])
def test_untied_tasks_keep_their_parents(capture, compiled, threads):
    run = capture([compiled("task_graphs.c", "clang-19"), "tree", "0.2"], threads)

    nodes = {
        task: int(name.split()[1]) for task, name in phases_of_tasks(run, lambda it: "node " in it).items()
    }
    parents = {nodes[number]: nodes.get(task["parent"], 0) for number, task in explicit_tasks(run).items()}
    assert parents == {node: node // 2 for node in range(1, 64)}


@pytest.mark.parametrize("threads", [1, 4])
def test_fortran_has_its_diamond(capture, compiled, threads):
    run = capture([compiled("fortran_diamond.f90", "gfortran")], threads)

    a, b, c, d = sorted(explicit_tasks(run))
    assert edges(run) == [(a, b), (a, c), (b, d), (c, d)]


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
@pytest.mark.parametrize(("case", "tasks"), [("league", 3), ("cancel", 50), ("crossing", 0)])
def test_rare_constructs_leave_a_sound_run(capture, compiled, monkeypatch, compiler, case, tasks):
    monkeypatch.setenv("OMP_CANCELLATION", "true")
    run = capture([compiled("omp_constructs.c", compiler), case], 3)

    assert len(explicit_tasks(run)) == tasks
    assert not {"unclosed_region", "unmatched_leave"} & {problem.code for problem in run.problems()}


def test_a_program_that_dies_in_a_task_can_be_salvaged(lab, compiled, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    lab.cli("capture", "-o", "remains", "--", compiled("omp_constructs.c", "gcc"), "crash", status=1)

    run = api.convert(lab.directory / "remains", salvage=True, store=lab.store)
    assert (len(explicit_tasks(run)), run.manifest.complete) == (3 + 1, False)


def test_mpi_calls_in_tasks_keep_their_chain_and_replay(lab, capture, compiled):
    run = capture([compiled("omp_task_mpi.c", "mpicc")], 2, ranks=2, clock="wall")

    chains = [
        [number for number, task in explicit_tasks(run).items() if task["rank"] == rank] for rank in (0, 1)
    ]
    assert [len(chain) for chain in chains] == [18, 18]
    assert edges(run) == sorted(edge for chain in chains for edge in pairwise(chain))
    replayed = lab.replay(run, workers=1)
    assert lab.rows(replayed, "SELECT count(recv_ns), sum(bytes)::INT FROM messages WHERE {run}") == [
        (12, 48_000)
    ]


def test_a_diamond_recorded_on_one_thread_replays_in_its_span_on_two(lab, capture, compiled):
    run = capture([compiled("task_graphs.c", "gcc"), "diamond", "50"], 1, clock="cpu")

    one, two = (
        lab.value(lab.replay(run, workers=workers), "SELECT elapsed_ns FROM runs WHERE {run}")
        for workers in (1, 2)
    )
    assert one >= 250e6
    assert one - two == pytest.approx(50e6, rel=0.2)  # C runs beside B
