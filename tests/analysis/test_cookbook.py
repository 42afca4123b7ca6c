"""Runs each query of docs/cookbook.md, as it stands on the page, on a program whose answers are known.

Links carry a byte in a nanosecond and have no latency. A step of `melt` takes, in ms:

    forces  5 on rank 0, and 2 on the other four
    energy  an allreduce, in which those four wait for 3
    halo    0 -> 2 and 1 -> 3, of which `interior` hides 0.5. They take 1 on the fat-tree, 2 on the ring, where they
            share a link, and 3 in the recording
    output  3 -> 4, which has been waiting since the end of `interior`
"""

import re

import pytest
from otf2.enums import Paradigm

from support.files import REFERENCE_TRACES, ROOT
from support.timed import lasting
from support.traces import write_trace
from tracewind import api

MS = 1_000_000
SIZE = MS - 16  # with its envelope, a millisecond on a link
STEPS = 2
SHARED = "node-1->node-2"
PAGE = (ROOT / "docs" / "cookbook.md").read_text(encoding="utf-8")
QUERIES = {
    int(number): sql for number, sql in re.findall(r"(?ms)^### (\d+)\. [^\n]*\n\n```sql\n(.*?)^```", PAGE)
}

# The first rows of each answer. The tiny messages add less than the microsecond to which the page rounds.
ANSWERS = {
    1: [("recorded", "wall", True, None, None)],
    2: [
        ("forces", 5.2, 0, 0, 0),
        ("energy", 0, 4.8, 0, 0),
        ("halo", 0, 0, 0.8, 1.6),
        ("interior", 1, 0, 0, 0),
        ("output", 0, 0.6, 0, 0),
    ],
    3: [
        ("forces", 10, 26, 26),
        ("MPI_Allreduce", 10, 24, 24),
        ("MPI_Waitall", 8, 20, 20),
    ],
    4: [("forces", 0, 10, 5.2)],
    5: [(1, 7), (2, 7)],
    6: [(0, 2, 2, 2 * SIZE), (1, 3, 2, 2 * SIZE), (3, 4, 2, 8)],
    7: [(4, 7, 2, 0), (2**19, 2**20 - 1, 4, 100)],
    8: [("allreduce", "energy", "energy (melt.c:20)", 2, 8, 2.4)],
    9: [(rank, 1, 3, 1) for rank in range(4)] + [(4, 0, 0, 0)],
    10: [("wait_at_nxn", "energy", 0, 4, 24), ("late_sender", "output", 3, 1, 3)],
    11: [("forces", 10, 4.8), ("halo", 3, 0.6), ("interior", 1, 0)],
    # By the second allreduce, rank 0 has spent 4.5 more than rank 4 since they last met: 3 in forces, and 1.5 in the
    # halo, of which 1 is congestion. These share rank 4's wait of 3.
    12: [(0, "forces", "forces (melt.c:10)", 24 - 3 * 1.5 / 4.5), (3, "halo", "halo (melt.c:30)", 3)],
    14: [("halo", 2, 2, 4)],
    15: [(SHARED, "dimension-0", 0.29, 8, 2 + 3 * 1 / 4.5)],
    17: [("halo", "halo (melt.c:30)", 4, 4 * SIZE)],
    18: [(SHARED, "halo", "halo (melt.c:30)", 8, 2 + 3 * 1 / 4.5)],
    19: [("melt-fattree", 12, 0), ("melt-torus", 14, 16.7)],
    20: [("halo", 2.4, 0.8), ("output", 0.6, 0.2)],
}


def melt(mpi):
    for name, line in {"forces": 10, "energy": 20, "halo": 30}.items():
        mpi.archive.region(name, Paradigm.USER, source_file="src/melt.c", begin_line_number=line)
    for step in range(STEPS):
        met_ns, done_ns = (8 * step + 5) * MS, (8 * step + 8) * MS
        with mpi.region("step"):
            with mpi.region("forces"):
                mpi.compute(5 * MS if mpi.rank == 0 else 2 * MS)
            with mpi.region("energy"), lasting(mpi, mpi.now_ns, met_ns):
                mpi.collective("allreduce", 8)
            with mpi.region("halo"):
                halo(mpi, done_ns)
            with mpi.region("output"), lasting(mpi, mpi.now_ns, done_ns):
                if mpi.rank == 3:
                    mpi.send(4, 4)
                elif mpi.rank == 4:
                    mpi.recv(3, 4)


def halo(mpi, done_ns):
    if mpi.rank < 4:
        request = mpi.isend(mpi.rank + 2, SIZE) if mpi.rank < 2 else mpi.irecv(mpi.rank - 2, SIZE)
    with mpi.region("interior"):
        mpi.compute(MS // 2)
    if mpi.rank < 4:
        with lasting(mpi, mpi.now_ns, done_ns):
            mpi.wait(request)


@pytest.fixture(scope="module")
def store(module_lab):
    api.convert(write_trace(module_lab.directory / "melt", 5, melt), name="melt", store=module_lab.store)
    for name, shape in {"melt-torus": ("TORUS", "8"), "melt-fattree": ("FAT_TREE", "1;8;1;1")}.items():
        api.replay("melt", module_lab.platform(*shape, lat="0s"), name=name, store=module_lab.store)
    return module_lab.store


def answer(store, sql):
    return [tuple(row.values()) for row in api.query(sql, store=store).to_pylist()]


def test_the_page_has_twenty_questions_and_no_query_besides():
    assert list(QUERIES) == list(range(1, 21))
    assert PAGE.count("```sql") == 20


@pytest.mark.parametrize("number", ANSWERS)
def test_a_question_gets_its_answer(store, number):
    expected = [pytest.approx(row, abs=0.0021) for row in ANSWERS[number]]

    assert answer(store, QUERIES[number])[: len(expected)] == expected


def test_the_halo_travels_two_hops(store):
    bytes_by_hops = dict(answer(store, QUERIES[13]))

    assert bytes_by_hops.pop(2) == pytest.approx(2 * STEPS * SIZE, abs=100)
    assert 0 < sum(bytes_by_hops.values()) < 1000


def test_the_shared_link_is_full_during_each_halo_and_idle_otherwise(store):
    bin_ms = STEPS * 7 / 100
    halos = [(7 * step + 5, 7 * step + 7) for step in range(STEPS)]

    def share_in_a_halo(start_ms):
        return (
            sum(max(min(start_ms + bin_ms, end) - max(start_ms, start), 0) for start, end in halos) / bin_ms
        )

    loads = {round(start_ms / bin_ms): load for start_ms, load, _ in answer(store, QUERIES[16])}

    assert [loads.get(index, 0) for index in range(100)] == pytest.approx(
        [share_in_a_halo(index * bin_ms) for index in range(100)], abs=0.02
    )


@pytest.mark.parametrize(
    ("number", "expected"),
    [
        (5, [(1, 8), (2, 8)]),
        (8, ANSWERS[8]),
        (9, [(rank, None, None, 1) for rank in range(4)]),
        (10, [("wait_at_nxn", "energy", 0, 4, 24), ("late_sender", "output", 3, 1, 5)]),
        (11, [("forces", 10, 4.8), ("halo", 5, 1), ("interior", 1, 0)]),
        (
            12,
            [
                (0, "forces", "forces (melt.c:10)", round(24 - 3 * 2.5 / 5.5, 3)),
                (3, "halo", "halo (melt.c:30)", 5),
            ],
        ),
    ],
)
def test_a_question_about_a_replay_can_be_put_to_a_recording(store, number, expected):
    assert answer(store, QUERIES[number].replace("'melt-torus'", "'melt'"))[: len(expected)] == expected


@pytest.mark.parametrize("number", [4, 6, 7])
def test_a_replay_keeps_the_programs_work_and_messages(store, number):
    on_replay = answer(store, QUERIES[number].replace("'melt'", "'melt-torus'"))

    assert on_replay[: len(ANSWERS[number])] == ANSWERS[number]


def test_a_real_trace_without_call_sites_gets_answers_that_agree(lab):
    api.convert(REFERENCE_TRACES / "lammps_melt", name="melt", store=lab.store)
    for platform in ("torus", "fattree"):
        api.replay(
            "melt", platform, name=f"melt-{platform}", settings={"bandwidth": "100MBps"}, store=lab.store
        )

    answers = {number: answer(lab.store, sql.replace("LIMIT 10", "")) for number, sql in QUERIES.items()}

    assert [number for number, rows in answers.items() if not rows] == [5]  # it has no region `step`
    link, *_, blocked_ms, waiting_ms = answers[15][0]
    by_site = [row[-2:] for row in answers[18] if row[0] == link]
    assert waiting_ms > 0.1
    assert [sum(times_ms) for times_ms in zip(*by_site, strict=True)] == pytest.approx(
        [blocked_ms, waiting_ms], abs=0.01
    )
