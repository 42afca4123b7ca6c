import json
import statistics

import pytest

from tracewind.analysis.spread import Spread, can_be_told_apart


def one_message(mpi):
    mpi.recv(0) if mpi.rank else mpi.send(1, 984)


def spread(*times):
    stdev = statistics.stdev(times) if len(times) > 1 else 0
    return Spread("", [""] * len(times), list(times), statistics.mean(times), stdev)


@pytest.mark.parametrize(
    ("other", "is_apart"),
    [
        # Student's t has its 95% points at 2.776 for 4 degrees of freedom, and at 4.303 for 2.
        ((1_126, 1_226, 1_326), False),  # t = 226 / (100 * sqrt(2 / 3)) = 2.768
        ((1_127, 1_227, 1_327), True),
        ((1_248,), False),  # t = 248 / (100 / sqrt(3)) = 4.296
        ((1_249,), True),
    ],
)
def test_means_are_told_apart_where_students_table_says(other, is_apart):
    assert can_be_told_apart(spread(900, 1_000, 1_100), spread(*other)) == is_apart


def test_seeds_give_the_spread_and_name_the_machines_that_are_too_close(lab):
    run = lab.record(2, one_message)
    ring, twin, slow = lab.platform(), lab.platform(lat="1.001us"), lab.platform(bw="1MBps")
    command = ["compare", run.name, "--set", "placement=random", "--seeds", 4]

    found = json.loads(
        lab.cli(*command, *(f"--platform={each}" for each in (ring, twin, slow)), "--json").stdout
    )

    on_ring, on_twin, _ = found["spreads"]
    hops = [lab.value(lab.store.open(name), "SELECT hops FROM flows WHERE {run}") for name in on_ring["runs"]]
    assert len(hops) == 4
    assert len(set(hops)) > 1
    assert on_ring["elapsed_ns"] == [1_000 * (count + 1) for count in hops]
    assert found["too_close"] == [[on_ring["run"], on_twin["run"]]]


def test_what_is_not_random_is_replayed_once(lab):
    run = lab.record(2, one_message)
    ring, same = lab.platform(), lab.platform()

    shown = lab.cli("compare", run.name, "--platform", ring, "--platform", same, "--seeds", 50).stdout

    assert f"{ring.stem} and {same.stem} cannot be told apart." in shown
    assert "Neither placement nor routing is random" in shown
    assert len(lab.leftovers()) == 3
