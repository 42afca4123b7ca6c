"""Collectives and communicators, against Score-P's figures and the programs' opening comments."""

import csv
from collections import Counter
from pathlib import Path

import pytest

# What Score-P 8.4 recorded for programs/collectives.c, a row for each collective of each rank.
SCOREP_FIGURES = Path(__file__).with_name("scorep_collectives.csv")
RANKS = range(4)
OWN_BLOCKS = ("GATHERV", "SCATTERV", "ALLGATHERV", "REDUCE_SCATTER")
PER_PEER = ("ALLTOALLV", "ALLTOALLW")


def bytes_to_peer(phase: str, rank: int, peer: int) -> int:
    return (rank + 1) * 400 + peer * 40 if phase == "plain" else (rank + peer + 1) * 40


def test_roots_and_totals_are_those_of_score_p(traced):
    trace = traced("collectives", 4)
    recorded = [
        [str(rank), *(end.word(label) for label in ("Operation", "Root", "Sent", "Received"))]
        for rank in RANKS
        for end in trace.select("MPI_COLLECTIVE_END", location=rank)
    ]
    assert recorded == list(csv.reader(SCOREP_FIGURES.read_text().splitlines()))[1:]


@pytest.mark.parametrize(("phase", "calls"), [("plain", 17), ("in_place", 15), ("empty", 2)])
def test_the_block_size_is_true_whether_in_place_or_not(traced, phase, calls):
    ends = traced("collectives", 4).select("MPI_COLLECTIVE_END", within=phase)
    assert len(ends) == calls * len(RANKS)
    for end in ends:
        operation, rank = end.word("Operation"), end.location
        if operation in PER_PEER:
            expected = sum(bytes_to_peer(phase, rank, peer) for peer in RANKS)
        elif operation in OWN_BLOCKS:
            expected = (rank + 1) * 100
        else:
            expected = 0 if phase == "empty" or operation == "BARRIER" else 100
        assert end.attributes["tracewind::bytes"] == expected, end


@pytest.mark.parametrize("phase", ["plain", "in_place"])
@pytest.mark.parametrize("call", ["MPI_Alltoallv", "MPI_Alltoallw"])
def test_uneven_exchanges_give_each_peers_size(traced, phase, call):
    events = traced("collectives", 4).select("PARAMETER_UINT64", within=phase)
    sizes = [event for event in events if event.path[-1] == call]
    assert {size.name("Parameter") for size in sizes} == {"tracewind::bytes_to_peer"}
    assert sorted(
        (size.location, size.attributes["tracewind::peer"], size.number("Value")) for size in sizes
    ) == [(rank, peer, bytes_to_peer(phase, rank, peer)) for rank in RANKS for peer in RANKS]


@pytest.mark.parametrize(
    ("phase", "groups"),
    [
        ("dup", [(0, 1, 2, 3, 4, 5)]),
        ("reversed", [(5, 4, 3, 2, 1, 0)]),
        ("parity", [(4, 2, 0), (5, 3, 1)]),
        ("grid", [(5, 4, 3, 2, 1, 0)]),
        ("rows", [(2, 1, 0), (5, 4, 3)]),
        ("columns", [(3, 0), (4, 1), (5, 2)]),
        ("subset", [(4, 1, 3)]),
        ("trio", [(5, 0, 2)]),
    ],
)
def test_members_agree_on_each_communicator_and_count_ranks_within_it(traced, phase, groups):
    trace = traced("communicators", 6)
    created = Counter(event.reference("Communicator") for event in trace.select("COMM_CREATE", within=phase))

    assert sorted(map(trace.members, created)) == groups
    assert all(count == len(trace.members(communicator)) for communicator, count in created.items())
    assert {(send.location, send.reference("Receiver")) for send in trace.sends(phase)} == {
        group[:2] for group in groups
    }


def test_communicators_with_the_same_members_are_told_apart(traced):
    trace = traced("rare_calls", 2)
    sent = [send.reference("Communicator") for send in trace.sends("constructors")]

    assert len(set(sent)) == 6
    assert [receive.reference("Communicator") for receive in trace.receives("constructors")] == sent
    assert [trace.members(communicator) for communicator in sent] == [(1, 0)] + [(0, 1)] * 5
    assert [event.reference("Communicator") for event in trace.select("COMM_DESTROY", location=0)][:6] == sent
