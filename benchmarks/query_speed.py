"""Queries on 20 million events, beside Pipit on 2 million, and in a store of 1,000 runs.

Run from the checkout: .venv/bin/python -m benchmarks.query_speed [PYTHON]
PYTHON is an interpreter that has Pipit; without one, Pipit is left out. It takes ten minutes and 3 GB of memory.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import TRACEWIND, measure
from tests.support.large_trace import events_in, write_large_trace

ROUNDS = 3
RUNS = 1_000
SCANS = {
    "profile": "SELECT name, sum(exclusive_ns) FROM profile WHERE run = '{run}' GROUP BY name",
    "traffic": "SELECT sender, receiver, bytes FROM traffic WHERE run = '{run}'",
    "waits": "SELECT pattern, rank, cause_rank, sum(wait_ns) FROM waits WHERE run = '{run}' GROUP BY ALL",
}
WALKS = {
    view: f"SELECT phase, sum(COLUMNS('_ns$')) FROM {view} WHERE run = '{{run}}' GROUP BY phase"
    for view in ("critical_path", "delay_costs", "overlap", "phase_overlap")
}
LINKS = {
    view: f"SELECT link, sum(bytes), max(COLUMNS('_ns$')) FROM {view} WHERE run = '{{run}}' GROUP BY link"
    for view in ("link_load", "hot_links")
}
TOTALS = """FROM (SELECT sum(exclusive_ns) AS kernel_ns FROM profile WHERE name = 'kernel'),
                 (SELECT sum(bytes) AS bytes FROM traffic)"""
# In a process of its own, since a child's peak memory starts from its parent's.
ASK_API = """
import json, sys, time
from tracewind import api

wall_s, cpu_s = time.perf_counter(), time.process_time()
rows = api.query(sys.argv[2], store=sys.argv[1])
cost = time.perf_counter() - wall_s, time.process_time() - cpu_s
print(json.dumps([cost, rows.slice(0, 1).to_pylist()], default=int))
"""
# Pipit reads in child processes, whose CPU time counts.
ASK_PIPIT = """
import json, os, sys, time, pipit

def timed(action):
    wall_s, cpu_s = time.perf_counter(), sum(os.times()[:4])
    result = action()
    return result, (time.perf_counter() - wall_s, sum(os.times()[:4]) - cpu_s)

costs = {}
trace, costs["reading"] = timed(lambda: pipit.Trace.from_otf2(sys.argv[1]))
profile, costs["profile"] = timed(lambda: trace.flat_profile(per_process=True))
matrix, costs["traffic"] = timed(trace.comm_matrix)
print(json.dumps([costs, float(profile.loc["kernel"]["time.exc"].sum()), float(matrix.sum())]))
"""


def ask(python: str, script: str, *arguments: str | Path) -> list:
    return json.loads(subprocess.check_output([python, "-c", script, *arguments]))


def heading(title: str) -> None:
    print(f"\n{title:44}{'the command':>28}{'api.query':>18}")
    print(f"{'wall s':>54}{'CPU s':>9}{'peak MB':>9}{'wall s':>9}{'CPU s':>9}")


def time_query(store: Path, label: str, sql: str, rounds: int = ROUNDS) -> None:
    commands = [measure(TRACEWIND, "--store", store, "query", sql) for _ in range(rounds)]
    wall_s, cpu_s = (
        statistics.median(getattr(each, part) for each in commands) for part in ("wall_s", "cpu_s")
    )
    line = f"  {label:43}{wall_s:9.2f}{cpu_s:9.2f}{max(each.peak_mb for each in commands):9.0f}"
    if rounds > 1:
        calls = [ask(sys.executable, ASK_API, store, sql)[0] for _ in range(rounds)]
        line += "".join(f"{statistics.median(times_s):9.2f}" for times_s in zip(*calls, strict=True))
    print(line, flush=True)


def time_views(store: Path, run: str, walks: dict[str, str]) -> None:
    for queries, rounds in ((SCANS, ROUNDS), (walks, 1)):
        for view, sql in queries.items():
            time_query(store, view, sql.format(run=run), rounds)


def record(scratch: Path, ranks: int, steps: int) -> Path:
    """Stores the run `halo`, and returns the store."""
    store, trace = scratch / "store", write_large_trace(scratch / "halo", ranks, steps)
    cost = measure(TRACEWIND, "--store", store, "convert", trace)
    heading(f"{events_in(ranks, steps):,} events on {ranks:,} ranks")
    print(f"  {'converting, which finds the waits':43}{cost.wall_s:9.2f}{cost.cpu_s:9.2f}{cost.peak_mb:9.0f}")
    return store


def beside_pipit(scratch: Path) -> None:
    store = record(scratch, 16, 6_130)
    time_query(store, "starting up", "SELECT 1")
    time_views(store, "halo", {})
    if not sys.argv[1:]:
        return
    costs, *answers = ask(sys.argv[1], ASK_PIPIT, scratch / "halo")
    for step, (wall_s, cpu_s) in costs.items():
        print(f"  {f'Pipit: {step}':70}{wall_s:9.2f}{cpu_s:9.2f}")
    _, [totals] = ask(sys.executable, ASK_API, store, TOTALS)
    for (total, ours), theirs in zip(totals.items(), answers, strict=True):
        print(f"  {total}: {ours:,}, and by Pipit {theirs:,.0f}", flush=True)


def few_ranks(scratch: Path) -> None:
    store = record(scratch, 16, 61_300)
    time_views(store, "halo", WALKS)
    measure(TRACEWIND, "--store", store, "replay", "halo", "--platform", "torus", "--name", "replayed")
    heading("Its replay on the torus")
    time_views(store, "replayed", WALKS | LINKS)


def many_ranks(scratch: Path) -> None:
    time_views(record(scratch, 1_024, 958), "halo", WALKS)


def many_runs(scratch: Path) -> None:
    store = record(scratch, 16, 100)
    for number in range(1, RUNS):
        shutil.copytree(store / "halo", store / f"halo-{number}")
    heading(f"{RUNS:,} copies of it")
    for view, sql in (SCANS | {"critical_path": WALKS["critical_path"]}).items():
        time_query(store, f"{view} of one", sql.format(run=f"halo-{RUNS // 2}"))
    time_query(store, "traffic of one, chosen by a pattern", "FROM traffic WHERE run LIKE '%-500'")
    time_query(store, "traffic of all", "SELECT run, sum(bytes) FROM traffic GROUP BY run")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as bytecode:
        # An installed package starts from bytecode, which a checkout may lack.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = bytecode
        measure(TRACEWIND, "--version")
        for case in (beside_pipit, many_runs, many_ranks, few_ranks):
            with tempfile.TemporaryDirectory() as folder:
                case(Path(folder))
