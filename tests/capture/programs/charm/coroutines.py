"""Two chares use a channel, a future, an allreduce, @when and wait."""

from charm4py import Array, Channel, Chare, Future, Reducer, charm, coro, when


class Partner(Chare):
    def __init__(self):
        self.step = 0

    @coro
    def exchange(self):
        channel = Channel(self, remote=self.thisProxy[1 - self.thisIndex[0]])
        for size in (1000, 2000, 3000):
            channel.send(bytes(size))
        assert [len(channel.recv()) for _ in range(3)] == [1000, 2000, 3000]
        return self.allreduce(1, Reducer.sum).get()

    @when("self.step == step")
    def advance(self, step, payload):
        self.step += 1

    @coro
    def await_steps(self, done):
        self.wait("self.step == 3")
        done(bytes(7000))


def main(arguments):
    partners = Array(Partner, 2)
    assert partners.exchange(ret=True).get() == [2, 2]
    done = Future()
    partners[1].await_steps(done)
    for step in (2, 1, 0):
        partners[1].advance(step, bytes(10_000 * (step + 1)))
    charm.wait([done])
    charm.exit()


charm.start(main)
