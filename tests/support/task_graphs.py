"""Graphs of tasks as (name, duration_ns, reads, writes), with their work and span worked out apart from the product."""

import random
from collections import defaultdict


def chains(count, length, duration_ns):
    return [("link", duration_ns, [], [chain]) for _ in range(length) for chain in range(count)]


def diamond(top_ns, left_ns, right_ns, bottom_ns):
    return [
        ("top", top_ns, [], ["a"]),
        ("left", left_ns, ["a"], ["b"]),
        ("right", right_ns, ["a"], ["c"]),
        ("bottom", bottom_ns, ["b", "c"], []),
    ]


def cholesky(tiles, unit_ns):
    """Durations are in the ratio of the kernels' flops."""
    tasks = []
    for k in range(tiles):
        tasks.append(("potrf", unit_ns, [], [(k, k)]))
        tasks += [("trsm", 3 * unit_ns, [(k, k)], [(i, k)]) for i in range(k + 1, tiles)]
        for i in range(k + 1, tiles):
            tasks.append(("syrk", 3 * unit_ns, [(i, k)], [(i, i)]))
            tasks += [("gemm", 6 * unit_ns, [(i, k), (j, k)], [(i, j)]) for j in range(k + 1, i)]
    return tasks


def tangle(seed, count=60, variables=12):
    chance = random.Random(seed)
    picks = (chance.sample(range(variables), 3) for _ in range(count))
    return [("knot", chance.randrange(1, 5000), pick[: chance.randrange(3)], pick[2:]) for pick in picks]


def work_ns(graph):
    return sum(duration_ns for _, duration_ns, _, _ in graph)


def span_ns(graph):
    written_ns, used_ns = defaultdict(int), defaultdict(int)
    for _, duration_ns, reads, writes in graph:
        end_ns = duration_ns + max([*(written_ns[x] for x in reads), *(used_ns[x] for x in writes), 0])
        written_ns.update(dict.fromkeys(writes, end_ns))
        used_ns.update({x: max(used_ns[x], end_ns) for x in (*reads, *writes)})
    return max(used_ns.values())


def made_by_one_thread(graph, threads):
    """The program, for support.openmp."""

    def program(omp):
        with omp.single(threads):
            for name, duration_ns, reads, writes in graph:
                with omp.task(name, in_=reads, out=writes):
                    omp.compute(duration_ns)

    return program
