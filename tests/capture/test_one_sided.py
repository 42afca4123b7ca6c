"""One-sided records, against the opening comment of programs/rma.c."""

import pytest

OPERATIONS = ("RMA_PUT", "RMA_GET", "RMA_ATOMIC")
RANKS = range(4)


@pytest.fixture
def trace(traced):
    return traced("rma", 4)


@pytest.mark.parametrize("rank", RANKS)
def test_each_operation_has_its_target_and_size(trace, rank):
    puts, gets, atomics = (trace.select(kind, location=rank) for kind in OPERATIONS)

    assert {event.reference("Remote") for event in puts + gets + atomics} == {(rank + 1) % 4}
    assert len({event.number("Matching") for event in puts + gets + atomics}) == 12
    assert [put.number("Bytes") for put in puts] == [800, 1600, 240, 320, 480]
    assert [get.number("Bytes") for get in gets] == [400, 160, 560]
    assert [
        (it.word("Type"), it.number("Sent"), it.number("Received"), it.attributes["tracewind::offset"])
        for it in atomics
    ] == [
        ("ACCUMULATE", 80, 0, 300),
        ("FETCH_AND_ACCUMULATE", 8, 8, 400),
        ("COMPARE_AND_SWAP", 8, 8, 401),
        ("FETCH_AND_ACCUMULATE", 32, 32, 410),
    ]


def test_the_ranks_share_one_window_and_its_collectives(trace):
    ((window, definition),) = trace.definitions["RMA_WIN"].items()
    assert trace.members(definition.reference("Communicator")) == tuple(RANKS)
    for rank in RANKS:
        ends = trace.select("RMA_COLLECTIVE_END", location=rank)
        assert {end.reference("Window") for end in ends} == {window}
        assert [end.word("Operation") for end in ends] == [
            "CREATE_HANDLE_AND_ALLOCATE",
            "BARRIER",
            "BARRIER",
            "DESTROY_HANDLE_AND_DEALLOCATE",
        ]


@pytest.mark.parametrize("rank", RANKS)
def test_both_ends_of_an_epoch_name_its_group(trace, rank):
    syncs = trace.select("RMA_GROUP_SYNC", location=rank)
    origins, targets = ((rank - 1) % 4,), ((rank + 1) % 4,)
    assert {sync.path[-1]: trace.group(sync.reference("Group")) for sync in syncs} == {
        "MPI_Win_post": origins,
        "MPI_Win_start": targets,
        "MPI_Win_complete": targets,
        "MPI_Win_wait": origins,
    }


def test_locks_and_flushes_name_their_target_or_none(trace):
    events = trace.select("RMA_REQUEST_LOCK", "RMA_RELEASE_LOCK", "RMA_SYNC", location=0)
    assert [(event.path[-1].removeprefix("MPI_Win_"), event.word("Remote")) for event in events] == [
        *[("lock", "1"), ("unlock", "1")] * 2,
        ("lock_all", "UNDEFINED"),
        ("flush", "1"),
        ("flush_local", "1"),
        ("flush_all", "UNDEFINED"),
        ("unlock_all", "UNDEFINED"),
    ]
    assert [lock.word("Type") for lock in trace.select("RMA_REQUEST_LOCK", location=0)] == [
        "EXCLUSIVE",
        "SHARED",
        "SHARED",
    ]


def test_a_request_completes_in_its_wait(trace):
    requested = trace.select(*OPERATIONS, location=0)[-2:]
    completions = trace.select("RMA_OP_COMPLETE_NON_BLOCKING", location=0)
    assert [(it.path[-1], it.number("Matching")) for it in completions] == [
        ("MPI_Wait", it.number("Matching")) for it in requested
    ]


def test_a_put_to_nobody_leaves_no_record_and_a_test_ends_an_epoch_once(traced):
    trace = traced("uneven_calls", 3)
    assert len(trace.calls("MPI_Put")) == 3
    assert trace.select(*OPERATIONS) == []
    assert sorted(sync.location for sync in trace.select("RMA_GROUP_SYNC", within="MPI_Win_test")) == [
        0,
        1,
        2,
    ]
