"""2 ranks. Rank 0 sends a buffer of 800 B and then an object; both broadcast 100 B."""

from mpi4py import MPI

world = MPI.COMM_WORLD


def send():
    world.Send(bytearray(800), dest=1)
    world.send("greeting", dest=1)


def receive():
    world.Recv(bytearray(800), source=0)
    assert world.recv(source=0) == "greeting"


(receive if world.rank else send)()
world.Bcast(bytearray(100))
