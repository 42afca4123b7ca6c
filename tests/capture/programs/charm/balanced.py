"""Six chares, which start on one processor, meet at AtSync twice. Each holds 100,000 bytes."""

import time

from charm4py import Array, ArrayMap, Chare, Future, Group, charm


class AllOnFirst(ArrayMap):
    def procNum(self, index):  # noqa: N802
        return 0 if index[0] else charm.numPes() - 1


class Block(Chare):
    def __init__(self, done):
        self.done, self.state, self.steps = done, bytes(100_000), 0

    def work(self):
        until_s = time.thread_time() + 0.02
        while time.thread_time() < until_s:
            pass
        self.steps += 1
        self.AtSync()

    def resumeFromSync(self):  # noqa: N802
        if self.steps == 2:
            self.reduce(self.done)
        else:
            self.thisProxy[self.thisIndex].work()


def main(arguments):
    done = Future()
    blocks = Array(Block, 6, args=[done], map=Group(AllOnFirst), useAtSync=True)
    for index in range(6):
        blocks[index].work()
    done.get()
    charm.exit()


charm.start(main)
