"""What a sweep gives: its table, its runs, and their settings in SQL."""

import json
import re

import pyarrow as pa

from support.files import cluster_xml
from support.studies import ENVELOPE, LONE_MESSAGE, MESSAGE_BYTES, lone_message, sweep, write_study
from support.traces import write_trace
from tracewind import api
from tracewind.replay import SCENARIO_KEYS


def working(mpi):
    for _ in range(3):
        with mpi.region("push"):
            mpi.compute(1_000 * (1 + mpi.rank))
        with mpi.region("a.b"):
            mpi.compute(500)
            mpi.collective("allreduce", 8)


def test_a_bandwidth_sweep_over_a_lone_message_gives_the_closed_forms(lab):
    axes = '[axes]\nlatency = ["1us", "0.25ms"]\nbandwidth = ["1GBps", "100Gbps", "250MBps", "4GiBps"]'

    found = sweep(lab, LONE_MESSAGE + axes)

    points = [(latency_s, rate) for latency_s in (1e-6, 250e-6) for rate in (1e9, 12.5e9, 250e6, 4 * 2**30)]
    expected_ns = [round(1e9 * (latency_s + (MESSAGE_BYTES + ENVELOPE) / rate)) for latency_s, rate in points]
    assert list(zip(found["latency"], found["bandwidth"], strict=True)) == points
    assert found["elapsed_ns"] == expected_ns
    sql = "SELECT elapsed_ns FROM settings WHERE study = 'study' ORDER BY latency, bandwidth"
    in_order = [time_ns for _, time_ns in sorted(zip(points, expected_ns, strict=True))]
    assert api.query(sql, store=lab.store)["elapsed_ns"].to_pylist() == in_order


def test_traces_platforms_and_placements_are_axes_with_paths_from_the_file(lab):
    folder = lab.directory / "elsewhere"
    write_trace(folder / "small", 2, lone_message(984))
    for name, latency in (("a", "1us"), ("b", "2us")):
        (folder / name).mkdir()
        (folder / name / "net.xml").write_text(cluster_xml(lat=latency))
    (folder / "far.txt").write_text("0\n3\n")
    study = folder / "wide.toml"
    study.write_text(
        'trace = ["small/traces.otf2", "../lone"]\n[set]\nextra_latency = "10ns"\n'
        '[axes]\nplatform = ["a/net.xml", "b/net.xml"]\nplacement = ["block", "far.txt"]'
    )

    points = json.loads(lab.cli("sweep", study, "--json").stdout)

    assert [point["elapsed_ns"] for point in points] == [
        10 + size + ENVELOPE + hops * hop_ns
        for size in (984, MESSAGE_BYTES)
        for hop_ns in (1_000, 2_000)
        for hops in (1, 3)
    ]
    assert points[-1]["labels"] == {"trace": "../lone", "platform": "b/net.xml", "placement": "far.txt"}
    assert lab.store.open(points[-1]["run"]).manifest.platform == "b/net.xml"
    assert (lab.directory / "wide-sweep.html").exists()


def test_a_point_is_the_run_that_replay_makes(lab):
    run, phases = lab.record(4, working), {"move": "^push$"}
    text = f'run = "{run.name}"\nplatform = "dragonfly"\n[phases]\nmove = "^push$"\n'
    text += '[set]\nplacement = "random"\n[axes]\nphase_scale.move = [0.5]\nseed = [1, 2]\n"balance.move" = [true]'

    found = sweep(lab, text, jobs=1)

    settings = {"placement": "random", "phase_scale.move": 0.5, "seed": 2, "balance.move": True}
    alone = api.replay(run.name, "dragonfly", settings=settings, phases=phases, store=lab.store)
    for table in alone.directory.glob("*.parquet"):
        assert (lab.store.directory / found["run"][1] / table.name).read_bytes() == table.read_bytes()
    assert found["compute_ns"] == 2 * [3 * (2_500 / 2 + 500)]
    assert (found["phase_scale.move"], found["seed"], found["balance.move"]) == (
        [0.5, 0.5],
        [1, 2],
        [True, True],
    )


def test_a_failed_point_is_named_stops_no_other_and_is_tried_again(lab):
    def both_send_first(mpi):
        mpi.send(1 - mpi.rank, 1_000)
        mpi.recv(1 - mpi.rank)

    run = lab.record(2, both_send_first)
    text = f'run = "{run.name}"\nplatform = "ring.xml"\n[axes]\neager_limit = ["0B", "1MB"]'

    done = lab.cli("sweep", write_study(lab, text), "--jobs", 1, status=1)
    again = sweep(lab, text)

    assert re.search(r"^0B +failed .*\n1MB +2\.016 +best ", done.stdout, re.MULTILINE)
    assert re.search(r"Failed: eager_limit=0B: .*deadlock", done.stderr)
    assert "1 of 2 points failed" in done.stderr
    assert (again["status"], again["elapsed_ns"]) == (["failed", "reused"], [None, 2_016])
    assert lab.leftovers() == sorted([run.name, again["run"][1]])


def test_each_warning_is_said_once_and_again_when_its_points_are_reused(lab):
    (lab.directory / "ring.xml").write_text(cluster_xml(loopback_bw=None, loopback_lat=None))
    study = write_study(lab, LONE_MESSAGE + "[axes]\nranks_per_node = [1, 2, 3]")

    first, second = lab.cli("sweep", study), lab.cli("sweep", study)

    assert first.stderr.count("gives no loopback_bw") == second.stderr.count("gives no loopback_bw") == 1
    assert re.search(r"ranks_per_node=2, and 1 more: .*gives no loopback_bw", second.stderr)
    assert "Already done: 3 of 3 points" in second.stderr
    assert first.stdout == second.stdout


def test_the_view_has_a_column_for_each_scenario_key():
    [view] = api.views("settings")

    assert {key.partition(".")[0] for key in SCENARIO_KEYS} <= {column.name for column in view.columns}


def test_the_view_shows_any_replay_in_base_units(lab):
    run = lab.record(2, working)
    settings = {"bandwidth": "8Gbps", "latency": "2ms", "eager_limit": "1KiB", "recorded_speed": "2Gf"}
    settings |= {"phase_scale.a.b": 2, "rank_scale.01": 0.5, "balance.push": "ON", "allreduce": "recursive-2"}
    replay = lab.replay(run, **settings, seed=10**18 - 1)
    plain = lab.replay(run)

    columns = (
        "bandwidth, latency, eager_limit, recorded_speed, phase_scale['a.b'], rank_scale[1], balance['push']"
    )
    sql = f"SELECT {columns}, allreduce, seed, placement, study, parent FROM settings WHERE {{run}}"
    assert lab.rows(replay, sql) == [
        (1e9, 0.002, 1_024, 2e9, 2, 0.5, True, "recursive-2", 10**18 - 1, "block", None, run.name)
    ]
    assert lab.rows(plain, sql) == [(*[None] * 8, 0, "block", None, run.name)]
    assert api.query("FROM settings", store=lab.store).schema.field("bandwidth").type == pa.float64()
    for form in ("table", "csv", "json"):
        assert "8Gbps" in lab.cli("query", "FROM settings", "--format", form).stdout


def test_a_quantity_equals_the_number_that_a_query_would_write(lab):
    found = sweep(lab, LONE_MESSAGE + '[axes]\nlatency = ["100ns", "1000ns"]')

    assert found["latency"] == [1e-7, 1e-6]
    sql = "SELECT run FROM settings WHERE latency IN (1e-7, 1e-6) ORDER BY latency"
    assert api.query(sql, store=lab.store)["run"].to_pylist() == found["run"]


def test_fewer_steps_do_not_win_against_more(lab):
    text = f'run = "{lab.record(2, working).name}"\nplatform = "ring.xml"\n[set]\nstep_phase = "push"\n'
    study = write_study(lab, text + '[axes]\nsteps = [":1", ":3"]\ncompute_scale = [1, 2]')

    rows = [line.split() for line in lab.cli("sweep", study).stdout.splitlines()]

    assert [row[:2] for row in rows if row[3:4] == ["best"]] == [[":1", "1"], [":3", "1"]]


def test_an_axis_with_a_word_is_all_text(lab):
    axes = '[axes]\naggregation_buffer = ["none", "2MB"]\naggregation_mesh = ["1d", "1x2"]\n'

    found = sweep(lab, LONE_MESSAGE + axes + '[set]\neager_limit = "2MB"\naggregation_header = 0')

    assert found["aggregation_buffer"] == ["none", "none", "2MB", "2MB"]
    assert found["aggregation_mesh"] == 2 * ["1d", "1x2"]
    assert found["status"] == 4 * ["replayed"]


def test_one_study_holds_each_kind_of_checkpoint_with_and_without_a_failure(lab):
    run = lab.record(2, lambda mpi: mpi.compute(10_000_000))
    study = f"""run = "{run.name}"
        platform = "ideal"
        set = {{ checkpoint_period = "6ms", state_bytes = "1MB", restart_time = "1ms" }}
        [axes]
        fail = ["none", "1@9ms"]
        checkpoint = ["none", "buddy", "disk"]
        disk_bandwidth = ["1GBps", "2GBps"]"""

    found = sweep(lab, study)

    without, with_failure = [10, 10, 10, 10, 12, 11], [20, 20, 14, 14, 16, 15]
    assert found["elapsed_ns"] == [1_000_000 * each for each in without + with_failure]
    assert found["run"][2] == found["run"][3]
