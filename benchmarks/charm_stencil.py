"""An imbalanced charm4py program: a ring of blocks that swap their edges and compute, with AtSync now and then.

Its argument names one of the LOADS. It prints the seconds from its first step to its last.
"""

import time

from charm4py import Array, Chare, Future, charm, when

BLOCKS, STEPS, STEPS_PER_SYNC = 16, 12, 3
EDGE_BYTES, STATE_BYTES = 512, 16_000
TURNS_PER_UNIT = 25_000

# Units of work, by block and step. The runtime starts with the first half of the blocks on the first processor.
LOADS = {
    "ramp": lambda block, step: 0.5 * block + 0.25,
    "hotspot": lambda block, step: 13 if block < 4 else 1,
    "drift": lambda block, step: 13 if (block - step // 4) % BLOCKS < 4 else 1,
}


def compute(units):
    value = 0.5
    for _ in range(int(units * TURNS_PER_UNIT)):
        value = 3.9 * value * (1 - value)


class Block(Chare):
    def __init__(self, load, done):
        self.load, self.done, self.state = load, done, bytes(STATE_BYTES)
        self.step, self.edges, self.is_open = 0, 0, False

    def begin_step(self):
        if self.step == STEPS:
            self.reduce(self.done)
            return
        self.is_open = True
        for side in (-1, 1):
            self.thisProxy[(self.thisIndex[0] + side) % BLOCKS].take_edge(self.step, bytes(EDGE_BYTES))

    @when("self.is_open and self.step == step")
    def take_edge(self, step, edge):
        self.edges += 1
        if self.edges < 2:
            return
        compute(LOADS[self.load](self.thisIndex[0], step))
        self.step, self.edges, self.is_open = step + 1, 0, False
        if self.step % STEPS_PER_SYNC == 1:
            self.AtSync()
        else:
            self.begin_step()

    def resumeFromSync(self):  # noqa: N802
        self.begin_step()


def main(arguments):
    done = Future()
    blocks = Array(Block, BLOCKS, args=[arguments[1], done], useAtSync=True)
    charm.awaitCreation(blocks)
    start_s = time.perf_counter()
    for index in range(BLOCKS):
        blocks[index].begin_step()
    done.get()
    print(f"elapsed {time.perf_counter() - start_s}")
    charm.exit()


if __name__ == "__main__":
    charm.start(main)
