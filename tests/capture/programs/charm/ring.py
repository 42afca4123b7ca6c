"""A token of 10,000 bytes goes twice round a ring of four chares, after a broadcast and two reductions."""

from charm4py import Array, Chare, Reducer, charm

SIZE, LAPS = 4, 2


class Link(Chare):
    def __init__(self, main):
        self.main = main

    def count(self, payload):
        self.reduce(self.main.first_sum, [1.0] * 100, Reducer.sum)
        self.reduce(self.main.second_sum, 1, Reducer.sum)

    def forward(self, token, hops):
        if hops == SIZE * LAPS:
            self.main.finish()
        else:
            self.thisProxy[(self.thisIndex[0] + 1) % SIZE].forward(token, hops + 1)


class Main(Chare):
    def __init__(self, arguments):
        self.links = Array(Link, SIZE, args=[self.thisProxy])
        self.links.count(bytes(5000))

    def first_sum(self, totals):
        assert list(totals) == [SIZE] * 100

    def second_sum(self, total):
        self.links[0].forward(bytes(10_000), 1)

    def finish(self):
        print("finished")
        charm.exit()


charm.start(Main)
