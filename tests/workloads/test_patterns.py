"""The skeletons' layouts and messages, against counts made point by point and the paper's own figures."""

import re
from collections import Counter
from itertools import product

import numpy as np
import pytest

from tracewind import api
from tracewind.datasets.workloads import WORKLOADS


def program_of(workload, ranks, **settings):
    return WORKLOADS[workload].job(ranks, settings).skeleton().program()


def layout_of(workload, ranks, **settings):
    values = WORKLOADS[workload].job(ranks, settings).values
    return values["px"], values["py"]


def in_order(program, kind):
    """The statements of a kind, as they run."""
    ran, starts = [], []
    for statement in program.statements:
        starts.append(len(ran))
        if statement.kind == "loop":
            ran += ran[starts[statement.first_in_loop] :] * (statement.times - 1)
        elif statement.kind == kind:
            ran.append(statement)
    return ran


def blocks(points, parts):
    return [range(part * points // parts, (part + 1) * points // parts) for part in range(parts)]


@pytest.mark.parametrize(("px", "py", "width"), list(product((1, 2, 5, 11), (1, 3, 7), (1, 3, 7))))
def test_each_point_of_a_halo_comes_once_from_its_owners_row_or_column(px, py, width):
    xs, ys = blocks(11, px), blocks(7, py)
    column = {x: i for i, block in enumerate(xs) for x in block}
    row = {y: j for j, block in enumerate(ys) for y in block}
    expected = Counter()
    for (i, own_x), (j, own_y) in product(enumerate(xs), enumerate(ys)):
        for x, y in product(*(range(own.start - width, own.stop + width) for own in (own_x, own_y))):
            sender = j * px + column[x % 11] if y in own_y else row[y % 7] * px + i
            if sender != j * px + i:
                expected[sender, j * px + i] += 2 * 8

    program = program_of("halo", px * py, nx=11, ny=7, nz=2, px=px, width=width)

    sent = Counter()
    for exchange in in_order(program, "exchange"):
        for sender, receiver, size in zip(*program.messages_of(exchange).values(), strict=True):
            assert size > 0
            sent[sender, receiver] += size
    assert sent == expected


def test_the_default_halo_of_a_million_ranks_has_six_million_messages():
    program = program_of("halo", 1_000_000)

    along_x, along_y = (program.messages_of(each)["bytes"] for each in in_order(program, "exchange"))

    assert (len(along_x), len(along_y)) == (2_000_000, 4_000_000)
    assert along_x.sum() == 1000 * 2 * 20 * 14400 * 256 * 8
    assert along_y.sum() == 1000 * 2 * 20 * (28800 + 1000 * 40) * 256 * 8


def test_each_stage_of_the_largest_transposition_moves_the_whole_field():
    program, pairs = program_of("transpose", 200_000), 0

    for stage in in_order(program, "collective"):
        groups = program.by_rank(stage.groups)
        faces, depths = (
            np.bincount(groups, program.by_rank(each)) for each in (stage.amounts, stage.factors)
        )
        assert faces @ depths == 28800 * 14400 * 256 * 8
        pairs += np.bincount(groups) @ (np.bincount(groups) - 1)

    assert pairs == 259_400_000


@pytest.mark.parametrize(
    ("settings", "doubles"),
    [
        ({}, [2, 1, 2, 2, *[2, 3] * 23]),
        ({"allreduces": 1}, [2]),
        ({"allreduces": 3, "steps": 2}, [2, 1, 2] * 2),
        ({"iterations": 3, "restart": 1}, [2, 1] * 3),
        ({"iterations": 4, "restart": 9}, [2, 1, 2, 2, 2, 3, 2, 4]),
    ],
)
def test_the_solver_has_the_allreduces_of_the_papers_algorithm_and_nothing_else(settings, doubles):
    program = program_of("gcr", 1009, **settings)

    calls = [(each.op, program.by_rank(each.amounts)[0]) for each in in_order(program, "collective")]

    assert calls == [("allreduce", 8 * count) for count in doubles]
    assert in_order(program, "exchange") == []
    assert [program.by_rank(each.amounts)[0] for each in in_order(program, "compute")] == [1000] * len(
        doubles
    )


@pytest.mark.parametrize(
    ("workload", "ranks", "settings", "layout"),
    [
        ("halo", 1_000_000, {}, (1000, 1000)),
        ("halo", 200, {}, (20, 10)),
        ("halo", 200, {"nx": 100, "ny": 200}, (10, 20)),
        ("halo", 20_011, {}, (20_011, 1)),
        ("halo", 12, {"py": 6}, (2, 6)),
        ("transpose", 200, {}, (10, 20)),
        ("transpose", 200_000, {}, (250, 800)),
        ("transpose", 3_686_400, {}, (256, 14400)),
        ("transpose", 1, {}, (1, 1)),
    ],
)
def test_the_layout_is_the_most_nearly_square_that_the_grid_allows(workload, ranks, settings, layout):
    assert layout_of(workload, ranks, **settings) == layout


@pytest.mark.parametrize("given", [{}, {"px": 2}, {"py": 5}, {"px": 3, "py": 4}])
def test_a_refusal_names_the_nearest_rank_counts_that_work(given):
    grid = {"nx": 9, "ny": 7, "nz": 3}
    widths, heights = (
        [given[key]] if key in given else range(1, most + 1) for key, most in (("px", 3), ("py", 7))
    )
    possible = {px * py for px in widths for py in heights}

    for ranks in set(range(1, 25)) - possible:
        with pytest.raises(api.TracewindError) as refusal:
            layout_of("transpose", ranks, **grid, **given)

        fewer, more = sorted(n for n in possible if n < ranks), sorted(n for n in possible if n > ranks)
        assert list(map(int, re.findall(r"-n (\d+)", str(refusal.value)))) == fewer[-1:] + more[:1]
        for px, py in re.findall(r"keep the ranks, with px=(\d+) and py=(\d+)", str(refusal.value)):
            assert layout_of("transpose", ranks, **grid, px=px, py=py) == (int(px), int(py))
