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


def figures(end) -> tuple[str, str, int, int, int]:
    sizes = end.number("Sent"), end.number("Received"), end.attributes["tracewind::bytes"]
    return end.word("Operation"), end.word("Root"), *sizes


def sizes_by_peer(trace, phase: str) -> list[tuple[int, int, int]]:
    sizes = sorted(trace.select("PARAMETER_UINT64", within=phase), key=lambda size: size.location)
    return [(size.location, size.attributes["tracewind::peer"], size.number("Value")) for size in sizes]


def test_nonblocking_collectives_have_the_figures_of_the_blocking_ones(traced):
    trace, blocking = traced("nonblocking_collectives", 4), traced("collectives", 4)
    for rank in RANKS:
        completions = trace.select("NON_BLOCKING_COLLECTIVE_COMPLETE", location=rank)
        ends = blocking.select("MPI_COLLECTIVE_END", location=rank, within="plain")
        assert len(completions) == 20
        assert sorted(map(figures, completions[:17])) == sorted(map(figures, ends))
        assert [(end.word("Operation"), end.number("Request")) for end in completions[17:19]] == [
            ("BCAST", 19),
            ("ALLREDUCE", 18),
        ]
    assert sizes_by_peer(trace, "MPI_Ialltoallw") == [
        (rank, peer, bytes_to_peer("plain", rank, peer)) for rank in RANKS for peer in RANKS
    ]
    trace.assert_all_completed()


def test_neighbours_on_a_ring_get_their_bytes(traced):
    trace = traced("neighbor_collectives", 4)
    for call, size in (
        ("MPI_Neighbor_allgather", 100),
        ("MPI_Neighbor_alltoall", 200),
        ("MPI_Ineighbor_alltoall", 300),
    ):
        assert sizes_by_peer(trace, call) == [
            (rank, (rank + step) % 4, size) for rank in RANKS for step in (-1, 1)
        ]


@pytest.mark.parametrize(
    ("phase", "edges"),
    [
        ("line", [(0, 1, 20), (1, 0, 10), (1, 2, 20), (2, 1, 10)]),
        ("star", [(0, 1, 4), (0, 1, 24)]),
        ("graph", [(0, 1, 10), (0, 2, 10), (1, 0, 20), (2, 0, 30)]),
    ],
)
def test_a_neighbourhood_collective_is_an_alltoallv_along_its_edges(traced, phase, edges):
    trace = traced("uneven_calls", 3)
    assert sizes_by_peer(trace, phase) == edges
    for rank in range(3):
        (end,) = trace.select(
            "MPI_COLLECTIVE_END", "NON_BLOCKING_COLLECTIVE_COMPLETE", location=rank, within=phase
        )
        sent = sum(size for source, _, size in edges if source == rank)
        received = sum(size for _, destination, size in edges if destination == rank)
        assert figures(end) == ("ALLTOALLV", "NONE", sent, received, sent)


def test_an_intercommunicator_has_both_groups_and_score_ps_roots(traced):
    trace = traced("intercomm", 5)
    (inter,) = trace.definitions["INTER_COMM"].values()
    assert [trace.group(inter.reference(side)) for side in ("Group A", "Group B")] == [(0, 1), (4, 3, 2)]
    assert sorted((send.location, send.reference("Receiver")) for send in trace.sends()) == [(0, 4), (1, 3)]

    broadcasts = {
        end.location: figures(end)[1:] for end in trace.select("MPI_COLLECTIVE_END", within="MPI_Bcast")
    }
    assert broadcasts == {
        0: ("THIS_GROUP", 0, 0, 0),
        1: ("SELF", 300, 0, 100),
        **dict.fromkeys((2, 3, 4), ("1", 0, 100, 100)),
    }
    merged = trace.select("MPI_COLLECTIVE_END", location=0, within="MPI_Allreduce")[-1]
    assert trace.members(merged.reference("Communicator")) == (0, 1, 4, 3, 2)


def test_uneven_collectives_count_the_remote_group(traced):
    trace = traced("uneven_calls", 3)
    ends = [trace.select("MPI_COLLECTIVE_END", location=rank, within="across") for rank in range(3)]
    gatherv, scatter, allgather, _ = ([figures(end)[1:] for end in call] for call in zip(*ends, strict=True))

    assert gatherv == [("SELF", 0, 30, 0), ("0", 10, 0, 10), ("0", 20, 0, 20)]
    assert scatter == [("1", 0, 7, 7), ("THIS_GROUP", 0, 0, 0), ("SELF", 7, 0, 7)]
    assert allgather == [("NONE", 20, 40, 10), ("NONE", 20, 10, 20), ("NONE", 20, 10, 20)]
    assert sizes_by_peer(trace, "across") == [(0, 0, 10), (0, 1, 10), (1, 0, 20), (2, 0, 30)]
