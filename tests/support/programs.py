"""Seeded random programs, and small machines of each shape to replay them on."""

import random

MACHINES = [
    ("TORUS", "4,3,2", 24),
    ("FAT_TREE", "2;4,6;1,2;1,2", 24),
    ("DRAGONFLY", "6,1;2,2;2,1;1", 24),
]
OPS = ["barrier", "bcast", "reduce", "allreduce", "gather", "scatterv", "allgatherv", "alltoall", "scan"]


def random_program(seed, ranks):
    """All ranks draw the same rounds, and each plays its part in them."""

    def program(mpi):
        chance, own = random.Random(seed), random.Random(f"{seed} {mpi.rank}")
        for step in range(12):
            with mpi.region(f"phase {step % 3}"):
                mpi.compute(own.randrange(200_000))
                if chance.random() < 0.6:
                    pairs = [(chance.randrange(ranks), chance.randrange(ranks)) for _ in range(3 * ranks)]
                    requests = [
                        mpi.isend(to, int(10 ** own.uniform(0, 6))) for by, to in pairs if by == mpi.rank
                    ]
                    mpi.compute(own.randrange(50_000))
                    requests += [mpi.irecv(by) for by, to in pairs if to == mpi.rank]
                else:
                    members = chance.sample(range(ranks), chance.randint(1, ranks))
                    op, size = chance.choice(OPS), int(10 ** chance.uniform(0, 5.5))
                    root = chance.randrange(len(members))
                    requests = [mpi.icollective(op, size, root, members)] if mpi.rank in members else []
                mpi.compute(own.randrange(20_000))
                mpi.wait(*requests)

    return program
