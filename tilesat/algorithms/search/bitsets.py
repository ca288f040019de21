"""Algorithm X on bit sets, for puzzles in space, where the first free cell is a poor choice.

A node is the set of options that still fit, as a bit set in words of 32 bits. Only the words that
are not zero are kept, each with its *place*, which is its index in the whole bit set.
Choosing an option is an AND with the options that agree with it, so nothing is ever undone. The
number of options of every item at once is one vector population count for each word.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tilesat.algorithms.jit import bare_kernel, rows, trailing_zeros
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
from tilesat.algorithms.subroutines import subroutine
from tilesat.algorithms.vectors import LANES, least, load, popcounts, store
from tilesat.cover.gaps import NONE, StrictCover
from tilesat.model.arrays import Array, owners

u32 = np.uint32
u64 = np.uint64
#: The tables grow with the square of the options, and every node reads a row of them.
_MOST_OPTIONS = 16_384
#: The columns of a level's *frame*: how many words the node has; the item branched on; how many of
#: the words have been read; the untried options of the last of those; and the option being tried.
WORDS, ITEM, AT, UNTRIED, OPTION = range(5)
#: An item's *rank* has its number in the low bits, and the count of its options from this bit on.
#: So the least rank names the uncovered item with the fewest options.
_OPTION = 16
#: This bit of a rank is set if the item is covered.
_CLOSED = 31


def suits(cover: StrictCover) -> bool:
    """Say whether the cover is small enough, and each limited piece is used exactly once."""
    is_small = max(len(cover.origin), cover.n_items + len(cover.most)) <= _MOST_OPTIONS
    once_or_never = (cover.least == cover.most) & (cover.most <= 1)
    return is_small and bool(once_or_never.all() and cover.affordable.all())


class State(NamedTuple):
    """By level: the node's words, their places, the items' ranks less the counts, and a frame."""

    words: Array
    places: Array
    ranks: Array
    frames: Array


class Bitsets(Tree):
    """The items are the cells, and then the pieces that must be used.

    ``sets[:, item]`` is the bit set of the options that hold an item, and ``clashes[option]`` that
    of the options that share an item with an option. The items are padded to whole vectors.
    """

    revision = "Fewest 1"  # Checkpoints hold this text, so it does not follow the class's name.

    def __init__(self, cover: StrictCover) -> None:
        super().__init__(cover)
        n_options = len(cover.origin)
        incidence = _incidence(cover)
        sets = np.packbits(incidence, axis=1, bitorder="little").view("<u4")
        self.n_items, n_words = sets.shape
        self.clashes = np.zeros((n_options, n_words), u32)
        for holds_item, option_set in zip(incidence, sets, strict=True):
            self.clashes[holds_item[:n_options]] |= option_set
        n_lanes = (self.n_items // LANES + 1) * LANES
        self.sets = _aligned(n_words, n_lanes)
        self.sets[:, : self.n_items] = sets.T

    def can_start_from(self, options: Sequence[int]) -> bool:
        return True

    def new_state(self) -> State:
        n_levels = self.cover.n_items + 2
        n_words, n_lanes = self.sets.shape
        words, places = np.empty((2, n_levels, n_words), u32)
        ranks = _aligned(n_levels, n_lanes)
        frames = np.empty((n_levels, 8), u64)

        # The root holds the options that agree with those chosen at the start.
        chosen = np.array(self.start, np.int64)
        words[0] = ~np.bitwise_or.reduce(self.clashes[chosen], axis=0)
        places[0] = np.arange(n_words)
        frames[0, WORDS] = n_words
        word, bit = np.divmod(chosen, 32)
        is_covered = ((self.sets[word] >> bit[:, None]) & 1).any(axis=0)
        is_padding = np.arange(n_lanes) >= self.n_items
        ranks[0] = np.arange(n_lanes) + np.where(is_covered | is_padding, 1 << _CLOSED, 0)
        return State(words, places, ranks, frames)

    def walk(self, state: State, control: Array) -> bool:
        return _walk(*state, self.sets, self.clashes, control)

    def chosen(self, state: State, level: int) -> Array:
        return state.frames[:level, OPTION].astype(np.int64)


def _incidence(cover: StrictCover) -> Array:
    """Return for each item whether each option holds it, padded to whole words of options."""
    n_columns = (len(cover.origin) // 32 + 1) * 32
    holds = np.zeros((cover.n_items + len(cover.most), n_columns), bool)
    holds[cover.items, owners(cover.start)] = True
    limited = np.flatnonzero(cover.multiplicity != NONE)
    holds[cover.n_items + cover.multiplicity[limited], limited] = True
    must_be_covered = np.append(np.ones(cover.n_items, bool), cover.most > 0)
    return holds[must_be_covered]


def _aligned(height: int, width: int) -> Array:
    """Return zeros that start on a cache line, so that no vector straddles two."""
    flat = np.zeros(height * width + 16, u32)
    bytes_to_next_line = -flat.ctypes.data % 64
    first = bytes_to_next_line // flat.itemsize
    return flat[first : first + height * width].reshape(height, width)


@subroutine
def _least_rank(
    words: Array, places: Array, ranks: Array, sets: Array, level: u64, size: u64
) -> int:
    """Return the least rank of any item at a level, whose node has ``size`` words."""
    lanes, best = u64(sets.shape[1]), 1 << _CLOSED
    for first in range(u64(0), lanes, u64(LANES)):
        rank = load(ranks, level * lanes + first)
        options = rank & 0  # A vector of zeros.
        for at in range(size):
            own = load(sets, places[level, at] * lanes + first)
            options = options + popcounts(own & words[level, at])
        best = min(best, least(rank + (options << _OPTION)))
    return best


@bare_kernel
def _walk(
    words: Array,
    places: Array,
    ranks: Array,
    frames: Array,
    sets: Array,
    clashes: Array,
    control: Array,
) -> bool:
    """Search on from where ``control`` says.

    Invariant: the node at level l holds the options that agree with those chosen below l, and its
    ranks mark the items that those choices cover.
    """
    frames, lanes, one = rows(frames, 8), u64(sets.shape[1]), u64(1)
    entering, nodes = control[LEVEL] < 0, control[NODES]
    if control[LEVEL] == 0:  # The last pause was at the root, so nothing is left.
        return False
    level = u64(0 if entering else control[LEVEL] - 1)
    while True:
        if entering and level == control[DEPTH]:
            control[SEEN] += 1
            if control[SEEN] % control[SHARDS] != control[SHARD]:
                entering, level = False, level - one
        if entering:
            entering, nodes = False, nodes + 1
            best = _least_rank(words, places, ranks, sets, level, frames[level, WORDS])
            # If even the least rank is closed, every item is covered.
            if best >> _CLOSED and (level >= control[DEPTH] or control[SHARD] == 0):
                control[FOUND] += 1
                if control[PAUSE]:
                    control[LEVEL], control[NODES] = level, nodes
                    return True
            if 1 << _OPTION <= best < 1 << _CLOSED:  # The item is uncovered, and has an option.
                frames[level, ITEM] = best & (1 << _OPTION) - 1
                frames[level, AT] = frames[level, UNTRIED] = 0
            elif level == 0:
                break
            else:
                level -= one
        # Find the item's next option in this node, or else backtrack.
        at, size, untried = frames[level, AT], frames[level, WORDS], frames[level, UNTRIED]
        while untried == 0 and at < size:
            untried = u64(words[level, at] & sets[places[level, at], frames[level, ITEM]])
            at += one
        if untried == 0:
            if level == 0:
                break
            level -= one
            continue
        place, bit = u64(places[level, at - one]), trailing_zeros(untried)
        frames[level, OPTION] = option = u64(32) * place + bit
        frames[level, AT], frames[level, UNTRIED] = at, untried & untried - one
        # Make the child: close the option's items, and drop the options that clash with it.
        below, left = level + one, u64(0)
        for first in range(u64(0), lanes, u64(LANES)):
            # The option's bit moves to the top of each 32-bit lane, and the other bits fall off.
            covered = load(sets, place * lanes + first) >> bit << _CLOSED
            store(ranks, below * lanes + first, load(ranks, level * lanes + first) | covered)
        for at in range(size):
            places[below, left] = place = places[level, at]
            words[below, left] = word = words[level, at] & ~clashes[option, place]
            left += u64(word != 0)
        frames[below, WORDS], level, entering = left, below, True
    control[NODES] = nodes
    return False
