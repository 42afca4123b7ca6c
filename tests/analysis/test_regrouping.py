import json

import pytest

from tracewind import api

COMPUTE = "SELECT phase, compute_ns FROM breakdown WHERE run = 'nested' AND rank = 0 AND compute_ns > 0"


def nested(rank):
    rank.compute(1)
    with rank.region("step"):
        rank.compute(20)
        with rank.region("force_short"):
            rank.compute(300)
            with rank.region("table"):
                rank.compute(4_000)
        with rank.region("force_long"):
            rank.compute(50_000)
            rank.collective("allreduce", 8)
    rank.compute(600_000)
    rank.collective("barrier")


@pytest.fixture(scope="module")
def filled(module_lab):
    run = module_lab.record(2, nested)
    run.directory.rename(run.directory.with_name("nested"))
    return module_lab


def rows(lab, sql, **phases):
    return [tuple(row.values()) for row in api.query(sql, phases=phases, store=lab.store).to_pylist()]


def test_a_rule_takes_all_that_runs_inside_what_it_names(filled):
    assert dict(rows(filled, COMPUTE, force="^force")) == {
        "before step": 1,
        "step": 20,
        "force": 54_300,
        "before MPI_Barrier": 600_000,
    }
    assert rows(filled, "SELECT DISTINCT phase FROM collectives WHERE op = 'allreduce'", force="^force") == [
        ("force",)
    ]


def test_the_first_rule_wins(filled):
    assert dict(rows(filled, COMPUTE, lookup="table", all="step")) == {
        "before all": 1,
        "lookup": 4_000,
        "all": 50_320,
        "before MPI_Barrier": 600_000,
    }


@pytest.mark.parametrize("regex", ["Barrier", ".*MPI_Barrier.*"])
def test_computation_does_not_become_the_time_of_the_call_after_it(filled, regex):
    assert dict(rows(filled, COMPUTE, sync=regex))["before sync"] == 600_000


def test_a_rule_can_ask_for_the_computation_before_a_call(filled):
    assert dict(rows(filled, COMPUTE, sync="Barrier", tail="before MPI_Bar"))["tail"] == 600_000


def test_compare_regroups_its_replays(filled):
    done = filled.cli(
        "compare", "nested", "--platform", filled.platform(), "--phase", "it's=^force", "--json"
    )

    [run] = json.loads(done.stdout)["runs"]
    assert run["phases"]["it's"]["compute_ns"] == 54_300


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (["a=force_lnog"], "matches no call path. Did you mean 'force_long'?"),
        (["a=step", "b=table"], "an earlier rule has taken"),
        (["a=force("], "not a regular expression"),
        (["force"], "gives no pattern"),
        (["=force"], "lacks a side"),
        (["a=step", "a=table"], "two patterns"),
    ],
)
def test_a_bad_rule_is_refused_before_anything_is_replayed(filled, rules, message):
    before = filled.leftovers()

    done = filled.cli(
        "compare", "nested", "--platform", filled.platform(), *(f"--phase={rule}" for rule in rules), status=2
    )

    assert message in done.stderr
    assert filled.leftovers() == before
