"""Algorithm X on bit sets, for puzzles in space, where the first free cell is a poor choice.

A node is the set of options that still fit. Choosing one is an AND with the options that agree with
it, and an item's number of options is a population count, so nothing is ever undone. Both are loops
over a few dozen words, which the compiler turns into vector instructions.
"""

from typing import NamedTuple

import numpy as np

from tilesat.algorithms.jit import bare_kernel, popcount, trailing_zeros
from tilesat.algorithms.search.tree import (
    DEPTH,
    FOUND,
    LEVEL,
    NODES,
    PAUSE,
    SEEN,
    SHARD,
    SHARDS,
    Tree,
)
from tilesat.encodings.strict import NONE, StrictCover
from tilesat.model.arrays import Array, owners

u64 = np.uint64
#: The tables grow with the square of the options, and every node reads a row of them.
_MOST_OPTIONS = 16_384
#: The columns of a frame: how many items are open, the one branched on, and the option in hand.
OPEN, ITEM, OPTION = range(3)


def suits(cover: StrictCover) -> bool:
    """Say whether the cover is small enough, and each limited piece is used exactly once."""
    once = (cover.least == cover.most) & (cover.most <= 1)
    return len(cover.origin) <= _MOST_OPTIONS and bool(once.all() and cover.affordable.all())


class State(NamedTuple):
    """By level: the options that fit, the items still to cover, and a frame."""

    fitting: Array
    open_items: Array
    frames: Array


class Fewest(Tree):
    """The items are the cells, and then the pieces that must be used."""

    revision = "Fewest 1"

    def __init__(self, cover: StrictCover) -> None:
        super().__init__(cover)
        options, limited = len(cover.origin), np.flatnonzero(cover.multiplicity != NONE)
        holds = np.zeros((cover.n_items + len(cover.most), (options // 512 + 1) * 512), bool)
        holds[cover.items, owners(cover.start)] = True
        holds[cover.n_items + cover.multiplicity[limited], limited] = True
        holds = holds[np.append(np.ones(cover.n_items, bool), cover.most > 0)]
        self.sets = np.packbits(holds, axis=1, bitorder="little").view("<u8")
        self.clashes = np.zeros((options, self.sets.shape[1]), u64)
        for members, bits in zip(holds, self.sets, strict=True):
            self.clashes[members[:options]] |= bits

    def new_state(self) -> State:
        items, words = self.sets.shape
        state = State(
            np.zeros((items + 1, words), u64),
            np.zeros((items + 1, items), np.uint32),
            np.zeros((items + 1, 3), np.int64),
        )
        state.fitting[0], state.open_items[0] = ~u64(0), np.arange(items)
        state.frames[0, OPEN] = items
        return state

    def walk(self, state: State, control: Array) -> bool:
        return _walk(*state, self.sets, self.clashes, control)

    def chosen(self, state: State, level: int) -> Array:
        return state.frames[:level, OPTION]


@bare_kernel
def _walk(
    fitting: Array, open_items: Array, frames: Array, sets: Array, clashes: Array, control: Array
) -> bool:
    """Search on from where ``control`` says.

    Invariant: ``fitting[l]`` holds the options that agree with those chosen below level l, less the
    ones already tried at l; ``open_items[l]`` lists the items that those choices leave uncovered.
    """
    words, entering = sets.shape[1], control[LEVEL] < 0
    level = 0 if entering else control[LEVEL] - 1
    while level >= 0:
        here = fitting[level]
        if entering:
            entering, best, fewest = False, -1, 1 << 30
            if level == control[DEPTH]:
                control[SEEN] += 1
                fewest *= control[SEEN] % control[SHARDS] == control[SHARD]
            control[NODES] += fewest > 0
            for item in open_items[level, : frames[level, OPEN]]:
                if fewest == 0:
                    break
                own, size = sets[item], 0
                for word in range(words):
                    size += popcount(here[word] & own[word])
                if size < fewest:
                    best, fewest = int(np.int64(item)), size
            if best < 0 and fewest and (level >= control[DEPTH] or control[SHARD] == 0):
                control[FOUND] += 1
                if control[PAUSE]:
                    control[LEVEL] = level
                    return True
            if best < 0 or fewest == 0:
                level -= 1
                continue
            frames[level, ITEM], frames[level, OPTION] = best, 0
        own, word = sets[frames[level, ITEM]], frames[level, OPTION] >> 6
        while word < words and here[word] & own[word] == 0:
            word += 1
        if word == words:
            level -= 1
            continue
        bit = trailing_zeros(here[word] & own[word])
        frames[level, OPTION] = option = 64 * word + np.int64(bit)
        here[word] ^= u64(1) << bit
        left = 0
        for item in open_items[level, : frames[level, OPEN]]:
            open_items[level + 1, left] = item
            left += sets[item, word] >> bit & u64(1) == 0
        below, clash = fitting[level + 1], clashes[option]
        for at in range(words):
            below[at] = here[at] & ~clash[at]
        level, entering = level + 1, True
        frames[level, OPEN] = left
    return False
