"""Sections, groups, singletons, migrate(), quiescence, a timer and the pool."""

import time

from charm4py import Array, Chare, Future, Group, Reducer, charm


class Cell(Chare):
    def gather(self, section, done):
        self.reduce(done, bytes(3000), Reducer.gather, section)

    def leave(self, done):
        self.done = done
        self.thisProxy[self.thisIndex].migrate(1 - charm.myPe())

    def migrated(self):
        self.done()

    def nap(self):
        time.sleep(0.2)


class Branch(Chare):
    def count_twice(self, first, second):
        self.reduce(first, 1, Reducer.sum)
        self.reduce(second, [1, 1], Reducer.sum)


class Loner(Chare):
    def answer(self):
        return 42


def double(value):
    return 2 * value


def main(arguments):
    grid, done = Array(Cell, (2, 3)), Future()
    section = grid[0:2, 1:3]
    section.gather(section, done)
    assert len(done.get()) == 4

    first, second = Future(), Future()
    Group(Branch).count_twice(first, second)
    assert first.get() == second.get()[0] == charm.numPes()
    assert Chare(Loner, onPE=1).answer(ret=True).get() == 42

    done = Future()
    grid[0, 0].leave(done)
    done.get()
    grid[1, 2].nap()
    charm.waitQD()
    charm.sleep(0.01)
    assert charm.pool.map(double, [1, 2, 3]) == [2, 4, 6]
    charm.exit()


charm.start(main)
