import json

import pytest

from support.files import REFERENCE_TRACES
from support.studies import LONE_MESSAGE, bandwidths, lone_times_ns, replays, sweep, write_study
from tracewind import api
from tracewind.api import TracewindError

AXES, SET = LONE_MESSAGE + "[axes]\n", LONE_MESSAGE + "[set]\n"
HALO = 'workload = "halo"\nplatform = "torus"\n'
THOUSAND = json.dumps(list(range(1, 1_001)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LONE_MESSAGE + "\n[axis]", "line 4: 'axis' is not a key here. Did you mean 'axes'"),
        (AXES + 'seed = [\n1,\n2]\nbandwith = ["1GBps"]', "line 7: 'bandwith' is not .* mean 'bandwidth'"),
        (AXES + 'platfrom = ["torus"]', "line 4: .* Did you mean 'platform'"),
        (SET + "phase_scal.push = 1", "line 4: .* Did you mean 'phase_scale.PHASE'"),
        (AXES + "phase_scale = [1]", "line 4: 'phase_scale' is not a scenario key"),
        (
            LONE_MESSAGE + 'latency = "1us"',
            r"line 3: 'latency' is a scenario key. Put a list .* under \[axes\]",
        ),
        (SET + 'run = "melt"', "line 4: 'run' belongs at the top"),
        ('workload = "halo"', "The workload has no ranks"),
        ('workload = "hallo"', "line 1: There is no workload 'hallo'. Did you mean 'halo'"),
        ('workload = "gone.py"', "line 1: Cannot read the skeleton .*gone.py"),
        (AXES + 'workload = ["halo"]', "line 4: A study takes 'trace' or 'workload', not both"),
        (AXES + "ranks = [2]", "line 4: 'ranks' is for a workload"),
        (AXES + "workload.width = [2]", "line 4: .* there is no workload"),
        (HALO + "width = 3", r"line 3: 'width' is a workload's parameter. Put a list .* under \[axes\]"),
        (HALO + "[axes]\nranks = [4, 0]", "line 4: ranks = 0 does not fit"),
        (HALO + "[axes]\nranks = [1e6]", "line 4: 'ranks' must be a whole number"),
        (HALO + "[axes]\nwidht = [3]", "line 4: 'widht' is not a key here. Did you mean 'width'"),
        (
            HALO + "[axes]\nworkload.sed = [3]",
            "line 4: No workload here has a parameter 'sed'. Did you mean 'seed'",
        ),
        (HALO + "[axes]\nwidth = [3, 0]", "line 4: In width=0: '0' does not fit"),
        (HALO + "[axes]\nsteps = [1, 2]", "line 4: .* not a range of steps.* is written workload.steps"),
        (HALO + '[axes]\njitter = [0.2, "20%"]', "line 4: .* '0.2' and '20%', which is the same"),
        (HALO + "[set]\nwidth = 1\nworkload.width = 2", "line 5: 'workload.width' is given twice"),
        ("", "nothing to replay"),
        ('trace = "lone"', "has no platform"),
        (LONE_MESSAGE + 'run = "melt"', "line 3: A study takes 'trace' or 'run', not both"),
        (LONE_MESSAGE + "axes = 1", "line 3: 'axes' must be a table"),
        (AXES + "seed = []", "line 4: The axis 'seed' is empty"),
        (AXES + "seed = 1", "line 4: The axis 'seed' is not a list"),
        (SET + "seed = [1]", "line 4: 'seed' takes one value"),
        (AXES + "seed = [[1]]", "line 4: 'seed' takes one text or number"),
        (AXES + "seed = [1, 1]", "line 4: The axis has '1' twice"),
        (AXES + 'bandwidth = ["1GBps", "8Gbps"]', "'1GBps' and '8Gbps', which is the same"),
        (AXES + 'latency = ["1us", "1000ns"]', "'1us' and '1000ns', which is the same"),
        ('trace = "lone"\nplatform = ["ring.xml", "./ring.xml"]', "line 2: .* which is the same"),
        ('trace = ["lone", "lone/traces.otf2"]\nplatform = "torus"', "line 1: .* which is the same"),
        (AXES + 'platform = ["torus"]', "line 4: 'platform' is given twice"),
        (SET + "seed = 1\n[axes]\nseed = [2]", "line 6: 'seed' is given twice"),
        (AXES + 'rank_scale.1 = [1]\n"rank_scale.01" = [2]', "line 5: 'rank_scale.01' is given twice"),
        (AXES + "seed = [1]\nseed = [2]\n", "not valid TOML.*line 5.*each key once"),
        (AXES + "bandwidth = [10GBps]", "not valid TOML.*goes in quotes"),
        (AXES + "bandwidth = [10]", "line 4: In bandwidth=10: .* it has no unit"),
        (AXES + 'placement = ["randon"]', "line 4: .* Did you mean 'random'"),
        ('trace = "lone"\nplatform = ["toros"]', "line 2: .* Did you mean 'torus'"),
        ('trace = "gone"\nplatform = "torus"', "line 1: .*gone does not exist"),
        ('run = "gone"\nplatform = "torus"', "line 1: There is no run 'gone'"),
        (LONE_MESSAGE + 'name = "../up"', "line 3: '../up' cannot begin the names of runs"),
        (LONE_MESSAGE + '[phases]\nhalo = "nowhere"', "line 3: .*matches no call path"),
        (AXES + f"seed = {THOUSAND}\ncompute_scale = {THOUSAND}", r"1,000,000 points \(1,000 seed x 1,000"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_fault_is_refused_with_its_place_and_cause(lab, text, message):
    with pytest.raises(TracewindError, match=message):
        sweep(lab, text)

    assert replays(lab) == []


def test_all_points_are_checked_before_the_first_is_replayed(lab):
    text = f'trace = "{REFERENCE_TRACES / "halo"}"\nplatform = "torus"\n[axes]\nseed = [1, 2, 3]\n'
    text += 'routing = ["minimal", "scenic"]\noverlap.nowhere = [false, true]'

    said = lab.cli("sweep", write_study(lab, text), status=2).stderr

    assert "9 of 12 points cannot be replayed, so none was" in said
    assert "seed=1, routing=scenic, overlap.nowhere=false, and 5 more: " in said
    assert "seed=1, routing=minimal, overlap.nowhere=true, and 2 more: " in said
    assert replays(lab) == []


def test_an_incomplete_run_is_replayed_only_if_the_study_allows_it(lab):
    run = lab.record(2, lambda mpi: mpi.recv(0) if mpi.rank else mpi.compute(5))
    text = f'run = "{run.name}"\nplatform = "ring.xml"\n'

    with pytest.raises(TracewindError, match="allow_incomplete = true replays what there is"):
        sweep(lab, text)
    assert " incomplete " in lab.cli("sweep", write_study(lab, text + "allow_incomplete = true")).stdout


def test_a_file_from_windows_works_and_its_lines_are_counted(lab):
    def from_windows(text):
        path = lab.directory / "study.toml"
        path.write_text(text, encoding="utf-8-sig", newline="\r\n")
        return api.sweep(path, store=lab.store)

    assert from_windows(LONE_MESSAGE + bandwidths(2))["elapsed_ns"].to_pylist() == lone_times_ns(2)
    with pytest.raises(TracewindError, match="line 5: 'sead'"):
        from_windows(LONE_MESSAGE + bandwidths(2) + "sead = [1]\n")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"jobs": 0}, "Ask for 1 or more"),
        ({"jobs": 2, "scheduler": "tcp://127.0.0.1:1"}, "Keep one of the two"),
        ({"scheduler": ""}, "--scheduler is empty"),
        ({"plots": "ring.xml"}, "exists, and is not a Tracewind report"),
        ({"plots": "gone/plots.html"}, "its folder is missing"),
    ],
)
def test_bad_options_are_refused_before_any_work(lab, monkeypatch, options, message):
    monkeypatch.chdir(lab.directory)

    with pytest.raises(TracewindError, match=message):
        sweep(lab, LONE_MESSAGE, **options)
    assert lab.leftovers() == []
