"""Every archive in ../shared, against the counts that came with it."""

import json
import re

import pytest

from support.files import ROOT, shared
from support.timed import check_waits
from tracewind import api

REFUSED = {
    "recording_off": "switched off",
    "neighbor_collectives": "MPI_Neighbor_alltoall",
    "omp_thread_multiple_preload": "overlap on one location",
    "stencil4d-32": "switched off",
    "sst-mpi-coverage-10": "MPI_Iallreduce",
    "lammps-melt-4": "no receive for",
}


def archives(folder):
    return sorted(anchor.parent.name for anchor in (ROOT.parent / "shared" / folder).glob("*/*.otf2"))


def replay_or_refuse(lab, run):
    check_waits(run)
    if run.name in REFUSED:
        with pytest.raises(api.TracewindError, match=REFUSED[run.name]):
            lab.replay(run)
        return
    replayed = lab.replay(run, "dragonfly")
    main_threads = """SELECT DISTINCT sum(compute_ns + wait_ns + transfer_ns + congestion_ns + overhead_ns + idle_ns)
                      FROM breakdown WHERE {run} GROUP BY location"""
    assert lab.value(replayed, main_threads) == replayed.manifest.elapsed_ns > 0


@pytest.mark.parametrize("name", archives("public-traces"))
def test_a_public_archive_has_its_expected_counts_and_replays(lab, name):
    expected = json.loads(shared("public-traces/expected.json").read_text())[name]

    run = lab.convert(shared(f"public-traces/{name}"))

    assert (run.manifest.ranks, run.manifest.events) == (expected["ranks"], expected["events"])
    assert run.manifest.duration_ns == pytest.approx(expected["duration_s"] * 1e9, abs=2)
    assert run.row_count("locations") == expected["locations"]
    reopened = sum(run.table("stints")["reopened"].to_pylist())
    forks = expected["by_record"].get("ThreadFork", 0) if run.row_count("tasks") else 0
    assert run.row_count("spans") == expected["by_record"]["Enter"] + forks + reopened
    assert run.row_count("messages") == expected["p2p_messages"]
    assert sum(run.table("messages")["bytes"].to_pylist()) == expected["p2p_bytes"]
    replay_or_refuse(lab, run)


@pytest.mark.parametrize("name", archives("scorep-traces"))
def test_a_score_p_archive_has_the_events_of_its_readme_and_replays(lab, name):
    readme = shared("scorep-traces/README.md").read_text()
    names, figures = re.search(rf"(?m)^\| ([^|]*`{name}`[^|]*)\|.*\| ([\d, ]+) \|$", readme).groups()
    events = dict(zip(re.findall(r"`(\w+)`", names), figures.split(", "), strict=True))[name]

    run = lab.convert(shared(f"scorep-traces/{name}"))

    assert f"{run.manifest.events:,}" == events
    replay_or_refuse(lab, run)


def test_the_eztrace_archive_converts_and_replays_only_on_request(lab):
    run = api.convert(shared("eztrace-traces/lammps-melt-4"), name="lammps-melt-4", store=lab.store)

    replay_or_refuse(lab, run)
    assert not api.replay(run.name, "torus", allow_incomplete=True, store=lab.store).manifest.complete


@pytest.mark.parametrize("name", ["killed", "killed_after_flush"])
def test_what_a_killed_score_p_run_left_is_refused(lab, name):
    with pytest.raises(api.TracewindError, match="died before Score-P wrote it"):
        lab.convert(shared(f"scorep-traces/{name}"))


def test_kernels_keep_their_lengths_in_a_replay_and_that_is_said(lab):
    run = lab.convert(shared("public-traces/jacobi-mpi-omp-cuda-2"))
    replayed = lab.replay(run, bandwidth="1MBps")

    on_devices = """SELECT count(*), sum(end_ns - start_ns) FROM spans JOIN locations USING (run, location)
                    WHERE {run} AND kind = 'stream'"""
    assert lab.rows(replayed, on_devices) == lab.rows(run, on_devices) != [(0, None)]
    assert "device_time" in [problem.code for problem in replayed.problems()]
