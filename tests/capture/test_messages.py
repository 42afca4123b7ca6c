"""Point-to-point records, against what each program's opening comment says that it sends."""

from collections import Counter
from pathlib import Path

import pytest

from support.otf2_print import total

MELT = Path("/usr/share/lammps/examples/melt/in.melt")


@pytest.mark.parametrize(
    ("name", "ranks", "messages", "size"),
    [
        ("pingpong", 2, 80, 22_302_880),
        ("halo", 8, 320, 983_040),
        ("sendrecv_ring", 4, 64, 10_505_824),
        ("wildcard_polling", 4, 24, 4_800),
        ("communicators", 6, 12, 3_600),
        ("datatypes", 2, 5, 1_560),
        ("request_order", 2, 3, 12),
        ("intercomm", 5, 2, 1_000),
        ("late_sender", 2, 10, 10_240),
        ("late_receiver", 2, 10, 10_240),
        ("many_messages", 2, 2_000, 16_000),
    ],
)
def test_every_message_is_sent_received_and_completed(traced, name, ranks, messages, size):
    trace = traced(name, ranks)
    assert total(trace.sends()) == (messages, size)
    trace.assert_all_received()
    trace.assert_all_completed()
    assert trace.properties["OTF2::MPI_COMMUNICATION_COMPLETE"] == "true"


def test_lammps_melt_has_the_traffic_that_score_p_and_open_mpi_count(capture, tmp_path):
    (tmp_path / "in.melt").write_text(MELT.read_text().partition("thermo\t")[0] + "thermo 10\nrun 40\n")

    trace, _ = capture(["lmp", "-in", "in.melt"], ranks=8, cwd=tmp_path)

    assert total(trace.sends()) == (4_224, 31_959_632)
    trace.assert_all_received()
    for rank in range(8):
        operations = Counter(
            end.word("Operation") for end in trace.select("MPI_COLLECTIVE_END", location=rank)
        )
        del operations["CREATE_HANDLE"], operations["DESTROY_HANDLE"]
        assert operations == {"ALLREDUCE": 85, "BCAST": 64, "BARRIER": 5, "REDUCE": 3, "SCAN": 1}
        callers = {trace.caller(call).name("Name") for call in trace.calls("MPI_Send", rank)}
        assert {"LAMMPS_NS::CommBrick::forward_comm", "LAMMPS_NS::CommBrick::reverse_comm"} <= callers


def test_each_send_mode_is_recorded_in_its_own_region(traced):
    trace = traced("send_modes", 2)
    assert [(send.path[-1], send.number("Length")) for send in trace.sends()] == [
        ("MPI_Ssend", 100),
        ("MPI_Bsend", 200),
        ("MPI_Rsend", 300),
        ("MPI_Issend", 400),
        ("MPI_Ibsend", 500),
        *[("MPI_Start", 600)] * 3,
        *[("MPI_Startall", 600)] * 2,
        ("MPI_Isend", 700),
        ("MPI_Send", 800),
        ("MPI_Send", 0),
        ("MPI_Sendrecv", 900),
    ]
    trace.assert_all_received()


def test_cancelled_freed_and_inspected_requests_end_as_in_score_p(traced):
    trace = traced("send_modes", 2)
    (cancelled,) = trace.requests("MPI_REQUEST_CANCELLED")
    assert trace.requests("MPI_IRECV_REQUEST", within="cancel") == [cancelled]
    assert trace.select("MPI_ISEND_COMPLETE", within="request_free") == []
    assert [receive.path[-1] for receive in trace.receives("get_status")] == ["MPI_Request_get_status"]


@pytest.mark.parametrize(
    ("name", "phase", "order"), [("request_order", None, -1), ("rare_calls", "copied", 1)]
)
def test_small_sends_that_share_a_handle_complete_in_the_order_of_waiting(traced, name, phase, order):
    trace = traced(name, 2)
    started = trace.requests("MPI_ISEND", within=phase)
    assert len(started) == 3
    assert trace.requests("MPI_ISEND_COMPLETE", within=phase) == started[::order]


def test_testsome_pairs_each_request_with_its_own_status(traced):
    trace = traced("rare_calls", 2)
    posted = trace.requests("MPI_IRECV_REQUEST", within="testsome")
    tags = {(1, receive.number("Request")): receive.number("Tag") for receive in trace.receives("testsome")}
    assert [tags[request] for request in posted] == list(range(100))
    trace.assert_all_completed(within="testsome")


def test_a_refused_call_has_no_message_and_a_truncated_receive_has_one(traced):
    trace = traced("rare_calls", 2)
    assert total(trace.sends("errors")) == (2, 16)
    assert [receive.kind for receive in trace.receives("errors")] == ["MPI_RECV", "MPI_IRECV"]


def test_threads_are_locations_and_complete_one_anothers_requests(capture, program):
    trace, _ = capture([program("omp_thread_multiple", "-fopenmp")], ranks=2)

    assert set(trace.definitions["LOCATION"]) == {0, 1, 2**32, 2**32 + 1}
    assert total(trace.sends()) == (22, 24_000)
    trace.assert_all_received()
    trace.assert_all_completed()
    assert {event.location for event in trace.select("MPI_IRECV")} == {2**32, 2**32 + 1}


@pytest.mark.parametrize(
    ("name", "messages", "sums"),
    [("omp_for", (8, 65_536), 4), ("omp_task_mpi", (12, 48_000), 0), ("omp_tasks", (0, 0), 3)],
)
def test_programs_with_openmp_have_all_their_traffic(capture, program, name, messages, sums):
    trace, _ = capture([program(name, "-fopenmp")], ranks=2)

    assert total(trace.sends()) == messages
    assert len(trace.select("MPI_COLLECTIVE_END", within="MPI_Allreduce")) == 2 * sums
    trace.assert_all_received()
    trace.assert_all_completed()


def test_a_matched_probe_posts_the_receive(traced):
    trace = traced("wildcard_polling", 4, "matched")

    assert total(trace.receives()) == (6, 1_200)
    assert [post.path[-1] for post in trace.select("MPI_IRECV_REQUEST")] == ["MPI_Mprobe"] * 3 + [
        "MPI_Improbe"
    ] * 3
    assert [receive.path[-1] for receive in trace.receives()] == ["MPI_Mrecv"] * 3 + ["MPI_Wait"] * 3
    trace.assert_all_received()


def test_persistent_sends_carry_their_mode_and_complete_once_for_each_start(traced):
    trace = traced("uneven_calls", 3)
    modes = [
        (send.number("Length"), send.attributes.get("tracewind::send_mode")) for send in trace.sends("modes")
    ]
    assert modes == [(1, None), (2, 1), (3, 2)]
    trace.assert_all_completed(within="modes")
    traced("send_modes", 2).assert_all_completed(within="persistent")


def test_a_freed_receive_is_declared_missing_unless_it_has_ended(traced, capture, program):
    cancelled = traced("uneven_calls", 3)
    assert len(cancelled.select("MPI_REQUEST_CANCELLED", within="abandoned")) == 3
    assert "TRACEWIND::UNRECORDED" not in cancelled.properties

    trace, shown = capture([program("uneven_calls"), "only freed"], ranks=3)

    assert trace.properties["OTF2::MPI_COMMUNICATION_COMPLETE"] == "false"
    assert trace.properties["TRACEWIND::UNRECORDED"] == "MPI_Request_free"
    assert "Warning: the traffic of MPI_Request_free was not recorded" in shown


def test_only_a_wait_for_a_file_is_marked_as_one(traced):
    def marked(trace):
        return [
            leave.path[-1] for leave in trace.select("LEAVE") if leave.attributes.get("tracewind::file_wait")
        ]

    assert marked(traced("mpi_io", 2)) == ["MPI_Wait"] * 2
    assert marked(traced("send_modes", 2)) == []
    assert traced("mpi_io", 2).sends() == []
