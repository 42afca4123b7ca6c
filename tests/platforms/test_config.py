"""On the ring of these tests a hop takes 1,000 ns, and a byte 1 ns."""

import pytest

from support.files import cluster_xml
from support.halo import Halo
from tracewind import api
from tracewind.api import TracewindError
from tracewind.platforms import load_platform

FACTORS = {"smpi/lat-factor": "0:2;1000:3", "smpi/bw-factor": "1000:0.5;0:0.25"}
OVERHEADS = {"smpi/os": "0:5us:1e-9", "smpi/ois": "0:7e-6:0", "smpi/or": "0:1e-6:0;500:3e-6:0"}


def one_message(size, receiver_delay_ns=0):
    def program(mpi):
        if mpi.rank == 0:
            mpi.send(1, size)
        else:
            mpi.compute(receiver_delay_ns)
            mpi.recv(0)

    return program


@pytest.mark.parametrize(
    ("config", "size", "expected_ns"),
    [
        (FACTORS, 984, 2_000 + 4 * 1_000),
        (FACTORS, 985, 3_000 + 2 * 1_001),
        ({"network/latency_factor": 4, "network/bandwidth_factor": 2}, 984, 4_000 + 500),
        ({"network/model": "CM02", "network/latency-factor": 4, "smpi/lat-factor": "0:9"}, 984, 5_000),
        ({"network/TCP-gamma": 500}, 984, 1_000 + 4 * 1_000),
        ({"network/model": "Constant", "network/latency-factor": 0.001}, 10**9, 1_000_000),
    ],
)
def test_factors_price_a_message_by_its_size(lab, config, size, expected_ns):
    run = lab.replay(lab.record(2, one_message(size)), lab.platform(config=config))

    assert lab.times(run, 1) == {"transfer": expected_ns}


def test_overheads_are_paid_by_the_ranks_that_make_the_calls(lab):
    run = lab.replay(lab.record(2, one_message(984)), lab.platform(config=OVERHEADS))

    assert lab.times(run, 0) == {"overhead": 5_984, "idle": 5_000}
    assert lab.times(run, 1) == {"wait": 5_984, "transfer": 2_000, "overhead": 3_000}


def test_each_step_of_a_collective_pays_overheads(lab):
    recording = lab.record(4, lambda mpi: mpi.collective("allreduce", 84))

    run = lab.replay(recording, lab.platform("FAT_TREE", "1;8;1;1", config=OVERHEADS))

    assert lab.times(run, 0) == {"overhead": 2 * (7_000 + 1_000), "transfer": 2 * 2_100}


def test_a_buffered_message_that_is_not_eager_frees_its_sender_but_waits_for_its_receive(lab):
    platform = lab.platform(config={"smpi/async-small-thresh": 100})

    run = lab.replay(lab.record(2, one_message(984, receiver_delay_ns=50_000)), platform)

    assert lab.times(run, 0) == {"idle": 52_000}


@pytest.mark.parametrize(
    "config",
    [
        {"network/model": "SMPI", "smpi/async-small-thresh": 0},
        {"network/model": "LV08", "smpi/async-small-thresh": 0, "network/TCP-gamma": 3_000},
        {"network/model": "SMPI", "smpi/async-small-thresh": 65_536, **FACTORS, **OVERHEADS},
    ],
)
@pytest.mark.parametrize("sharing", ["SPLITDUPLEX", "SHARED"])
def test_a_congested_halo_takes_as_long_as_in_stock_simgrid(lab, config, sharing):
    halo = Halo(16, steps=3, size_bytes=65_000, compute_ns=30_000)
    platform = lab.platform("FAT_TREE", "2;4,4;1,2;1,1", 16, config=config, sharing_policy=sharing)

    run = lab.replay(lab.convert(halo.write_otf2(lab.directory / "halo")), platform)

    stock_ns = halo.run_in_stock_simgrid(
        lab.directory / "stock", platform, config | {"network/optim": "Full"}
    )
    assert run.manifest.elapsed_ns == pytest.approx(stock_ns, rel=0.005)


def test_both_solvers_weigh_flows_alike(lab):
    config = {"network/model": "LV08", "network/TCP-gamma": 0, "network/crosstraffic": 0}
    recording = lab.convert(Halo(16, steps=2).write_otf2(lab.directory / "halo"))
    platform = lab.platform("TORUS", "16", 16, config=config)

    fast, reference = (lab.replay(recording, platform, solver=name) for name in ("fast", "simgrid"))

    assert fast.manifest.elapsed_ns == pytest.approx(reference.manifest.elapsed_ns, abs=1)


def test_a_file_that_turns_computation_off_is_obeyed_until_a_scenario_turns_it_on(lab):
    recording = lab.record(1, lambda mpi: mpi.compute(900))
    platform = lab.platform(config={"smpi/simulate-computation": "no"})

    off, on = lab.replay(recording, platform), lab.replay(recording, platform, compute_scale=1)

    assert (off.manifest.elapsed_ns, on.manifest.elapsed_ns) == (0, 900)
    assert [problem.code for problem in off.problems()] == ["no_computation"]


def test_old_names_and_keys_that_are_not_applied_are_reported(lab):
    config = {"network/TCP_gamma": -1, "smpi/bw-facter": "0:1", "contexts/stack-size": 64}

    renamed, unapplied = load_platform(lab.platform(config=config)).problems

    assert "network/TCP_gamma as network/TCP-gamma" in renamed.message
    assert (unapplied.severity, unapplied.count) == ("warning", 1)
    assert "Did you mean 'smpi/bw-factor'" in unapplied.message


def test_a_key_is_neither_called_unapplied_when_it_holds_nor_likened_to_a_stranger(lab):
    platform = load_platform(lab.platform(config={"tracewind/progress": "in_mpi", "network/sender-gap": 0}))

    [unapplied] = platform.problems
    assert platform.messaging.progress == "in_mpi"
    assert unapplied.message.endswith("are not applied: network/sender-gap.")


def test_factors_are_told_since_they_bend_a_scenarios_figures_too(lab):
    [note] = load_platform(lab.platform(config={"smpi/lat-factor": "0:0;1000:0.5"})).problems

    assert "multiplies the links' latency by 0 to 0.5 (by message size). That holds for" in note.message


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"smpi/bw-factor": "0:0"}, "would stop messages"),
        ({"smpi/os": "0:1"}, "is malformed"),
        ({"smpi/lat-factor": "0:fast"}, "'fast'"),
        ({"network/model": "CM2"}, "Did you mean 'CM02'"),
        ({"network/crosstraffic": "maybe"}, "neither yes nor no"),
        ({"smpi/async-small-thresh": "-1"}, "not negative"),
    ],
)
def test_a_faulty_setting_is_refused_with_its_line(tmp_path, config, message):
    (tmp_path / "machine.xml").write_text(cluster_xml(config=config))

    with pytest.raises(TracewindError, match=f"machine.xml, line 3: in {next(iter(config))}, .*{message}"):
        load_platform(tmp_path / "machine.xml")


@pytest.mark.parametrize("key", ["smpi/allreduce", "smpi/coll-selector"])
def test_the_check_finds_an_algorithm_that_smpi_lacks(lab, key):
    verdict = api.check_platform(lab.platform(config={key: "mpitch"}))

    assert not verdict.usable
    assert f".xml, line 3: in {key}, SMPI's " in verdict.problems[0].message
    assert "Did you mean 'mpich'" in verdict.problems[0].message


def test_a_routes_latency_holds_the_extra_one_and_its_factors_are_told(lab):
    done = lab.cli("platform", "route", lab.platform(config=FACTORS), 0, 2, "--set", "extra_latency=5us")

    assert "latency    7 us" in done.stdout
    assert "latency by 2 to 3" in done.stderr
