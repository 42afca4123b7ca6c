"""Spins on a request that nothing completes, and then sends the message itself."""

from mpi4py import MPI

world = MPI.COMM_WORLD
request = world.Irecv(bytearray(1), source=0)
for _ in range(200_000):
    if request.Test() or world.Iprobe(source=0, tag=1):
        break
world.Send(bytes(1), dest=0)
request.Wait()
