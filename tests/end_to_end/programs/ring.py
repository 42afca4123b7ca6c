"""Passes a pickled object and a buffer round a ring, and sums the ranks."""

from mpi4py import MPI

world = MPI.COMM_WORLD
after, before = (world.rank + 1) % world.size, (world.rank - 1) % world.size

request = world.isend({"from": world.rank}, after, tag=1)
assert world.recv(source=before, tag=1) == {"from": before}
request.wait()
world.Sendrecv_replace(bytearray(100_000), after, sendtag=2, source=before, recvtag=2)
assert world.allreduce(world.rank) == sum(range(world.size))
