"""Results as Arrow tables, and as a notebook shows them. Links carry a byte in a nanosecond, after 1 us."""

import dataclasses
import json
import pickle
import re

import pytest

from support.files import ROOT
from tracewind import api
from tracewind.api.calibration.model import FitPoint, NetworkModel, SizeRange

HOSTILE = "<script>$x$\x1b[2J"
WORK_NS = 100_000


def late_message(mpi):
    """Rank 1 waits while rank 0 works, and then for 1,000 bytes with the envelope."""
    with mpi.region(HOSTILE):
        mpi.compute(0 if mpi.rank else WORK_NS)
    with mpi.region("halo"):
        mpi.recv(0) if mpi.rank else mpi.send(1, 984)


@pytest.fixture(scope="module")
def run(module_lab):
    return module_lab.record(2, late_message)


@pytest.fixture(scope="module")
def comparison(module_lab, run):
    return api.compare(run, [module_lab.platform(), module_lab.platform(lat="52us")])


@pytest.fixture(scope="module")
def diagnosis(module_lab, run):
    return api.analyze(run, module_lab.platform())


@pytest.fixture(scope="module")
def calibration(module_lab):
    send, nothing = api.Line(1e-6, 1e-9), api.Line(0, 0)
    ranges = [SizeRange(size, 5e-6, 1e9, send, nothing, nothing) for size in (0, 1_000)]
    network = NetworkModel(2, 6e-6, 1e9, 1_000, "async", "concurrent", "full", 1, None, None, 1e10, ranges)
    fit = [FitPoint(size, 1.0, fitted_s, 0) for size, fitted_s in enumerate((1.0, 0.875, 1.5))]
    return api.Calibration(module_lab.directory / "net.xml", network, fit, [])


def columns(table, *names):
    return [tuple(row.values()) for row in table.select(names).to_pylist()]


def test_a_comparison_has_tables_of_its_runs_phases_and_links(comparison):
    fast, slow = (each.run for each in comparison.runs)

    assert columns(comparison.table(), "run", "elapsed_ns", "vs_best_share", "compute_ns") == [
        (fast, WORK_NS + 2_000, 0, WORK_NS / 2),
        (slow, WORK_NS + 53_000, 0.5, WORK_NS / 2),
    ]
    assert (slow, "halo", WORK_NS / 2, 53_000 / 2) in columns(
        comparison.table("phases"), "run", "phase", "wait_ns", "transfer_ns"
    )
    assert columns(comparison.table("links"), "run", "link", "flows") == [
        (name, "node-0->node-1", 1) for name in (fast, slow)
    ]
    assert re.search(rf"{slow} +153 us +50.00% +50 us", repr(comparison))


def test_an_empty_table_has_its_columns_and_types(comparison):
    spreads = comparison.table("spreads")

    assert (len(spreads), str(spreads.schema.field("elapsed_ns").type)) == (0, "list<item: int64>")


def test_under_several_seeds_only_the_spreads_rank(module_lab, run):
    twins = [module_lab.platform(), module_lab.platform()]

    seeded = api.compare(run, twins, settings={"placement": "random"}, seeds=2)

    assert seeded.table()["vs_best_share"].null_count == 2
    assert [len(times) for times in seeded.table("spreads")["elapsed_ns"].to_pylist()] == [2, 2]
    assert columns(seeded.table("too_close"), "run", "other_run") == [tuple(each.run for each in seeded.runs)]
    assert "cannot be told apart" in repr(seeded)


def test_times_that_are_not_real_are_null(lab):
    crowded = lab.record(2, late_message)
    dataclasses.replace(crowded.manifest, clock="cpu").write(crowded.directory)

    tables = api.compare([crowded, lab.record(2, late_message)]).tables()

    assert columns(tables["runs"], "elapsed_ns", "wait_ns", "vs_best_share", "compute_ns")[0] == (
        *(None, None, None),
        WORK_NS / 2,
    )
    assert (crowded.name, HOSTILE, None) in columns(tables["phases"], "run", "phase", "wait_ns")
    assert repr(lab.store.open(crowded.name)) == f"<Run '{crowded.name}': recorded, 2 ranks, CPU clock>"


def test_a_diagnosis_has_tables_of_its_causes_and_their_gains(diagnosis):
    assert columns(diagnosis.table(), "cause", "kind", "phase", "ranks")[0] == (1, "imbalance", HOSTILE, [0])
    assert columns(diagnosis.table("gains"), "cause", "saved_ns")[0] == (1, WORK_NS / 2)
    assert columns(diagnosis.table("efficiency"), "load_balance") == [(0.5,)]


def test_a_diagnosis_of_a_run_names_its_store_in_each_command(module_lab, diagnosis):
    assert f"--store {module_lab.store.directory} " in diagnosis.baseline.command


def test_a_calibration_has_tables_of_its_fit(calibration):
    assert calibration.table()["error"].to_pylist() == [0, -0.125, 0.5]
    assert (calibration.median_fit_error, calibration.worst_fit_error) == (0.125, 0.5)
    assert columns(calibration.table("ranges"), "from_bytes", "send_s") == [
        (0, 1e-6),
        (1_000, pytest.approx(2e-6)),
    ]


def test_a_route_is_still_a_list_and_its_description_a_dict(lab):
    ring = lab.platform()
    links, facts = api.route(ring, 0, 2), api.describe_route(ring, 0, 2)

    assert links == [*links]
    assert columns(links.table(), "link", "bandwidth_bytes_per_s", "latency_s") == [
        ("node-0->node-1", 1e9, 1e-6),
        ("node-1->node-2", 1e9, 1e-6),
    ]
    assert facts.table("links") == links.table()
    assert columns(facts.table(), "hops", "latency_s") == [(2, 2e-6)]
    assert json.loads(json.dumps(facts))["hops"] == 2


def test_a_name_stays_text_in_a_notebook(diagnosis):
    assert "<script>$x$\\x1b[2J" in repr(diagnosis)
    assert "&lt;script&gt;<span>$</span>x<span>$</span>\\x1b[2J" in diagnosis._repr_html_()
    assert "\x1b" not in repr(diagnosis) + diagnosis._repr_html_()


def test_a_repr_shows_the_warnings(lab):
    unmatched = lab.record(2, lambda mpi: mpi.recv(0) if mpi.rank else None)
    [problem] = [each for each in unmatched.problems() if each.severity == "error"]

    for result in (api.check(unmatched), api.compare(unmatched)):
        assert problem.message in repr(result)
        assert problem.code in result.table("problems")["code"].to_pylist()


def test_each_result_has_the_tables_that_the_tour_lists(lab, run, comparison, diagnosis, calibration):
    results = {
        "compare": comparison,
        "analyze": diagnosis,
        "calibrate": calibration,
        "check": api.check(run),
        "check_platform": api.check_platform("torus"),
        "export": api.export(run, "perfetto", lab.directory / "out"),
        "describe_platform": api.describe_platform("torus"),
        "describe_route": api.describe_route("ideal", 0, 1),
        "route": api.route("torus", 0, 0),
        "platforms": api.platforms(),
        "doctor": api.doctor(),
        "views": api.views("waits"),
    }
    section = (
        (ROOT / "docs" / "python.md").read_text().partition("| Function | Its tables")[2].partition("\n\n")[0]
    )
    listed = {
        function: re.findall(r"(?<!or )`(\w+)`", tables)
        for functions, tables in re.findall(r"(?m)^\| (.+) \| (.+) \|$", section)
        for function in re.findall(r"\w+", functions)
    }

    for function, result in results.items():
        assert list(result.tables()) == listed[function]
        assert "<table>" in result._repr_html_()
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
