"""Algorithm C on masks, for exact covers of any shape, with secondary items and colours.

A node is the set of options that still fit, as a bit set of which only the words that are not zero
are kept, each with its *place*. To choose an option is to AND that set with a few *masks*: for each
of its items or colours, the options that can go with that. So nothing is ever undone, secondary
items cost no more than others, and colours no more than items.
"""

from typing import NamedTuple

import numpy as np

from tilesat.algorithms.jit import bare_kernel, int64, popcount, rows, trailing_zeros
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
from tilesat.cover.colours import Colours
from tilesat.cover.gaps import NONE, StrictCover, primary_items
from tilesat.errors import Declined
from tilesat.model.arrays import Array, owners, starts_of

u64 = np.uint64
#: A cover whose masks and nodes would take more bytes is declined.
_MOST_BYTES = 1 << 29
#: Up to so many options, each has one mask of its own, which is the AND of those of its items.
_MOST_WITH_OWN_MASK = 4096
#: The columns of a level's *frame*: how many words the node has; the item branched on; how many of
#: the words have been read; the untried options of the last of those; and the option being tried.
WORDS, ITEM, AT, UNTRIED, OPTION = range(5)
#: The running total of nodes is written out whenever these bits of it are zero.
_REPORT_BITS = 2**12 - 1
_NO_RANK = 2**62


class State(NamedTuple):
    """By level: the node's words, their places, the bit set of uncovered items, and a frame."""

    words: Array
    places: Array
    uncovered: Array
    frames: Array


class Masks(Tree):
    """The items are the cells and then the pieces. Only the *primary* ones are branched on."""

    revision = "Masks 1"

    def __init__(self, cover: StrictCover) -> None:
        super().__init__(cover)
        if (cover.most > 1).any() or (cover.amount != 1).any():
            raise Declined("it takes only pieces and items that are used at most once")
        is_primary, is_kept = primary_items(cover)
        n_options = len(cover.origin)
        n_items = len(is_primary)
        n_colours = cover.colours.n_colours if cover.colours else 0
        if (3 * n_items + n_colours) * n_options // 8 > _MOST_BYTES:
            raise Declined(f"its masks for {n_options:,} options would take too much memory")

        limited = np.flatnonzero(cover.multiplicity != NONE)
        option = np.append(owners(cover.start), limited)
        item = np.append(cover.items, cover.n_items + cover.multiplicity[limited])
        holders = _bit_sets(item, option, (n_items, n_options))
        #: The options that hold each primary item, and the primary items that each option holds.
        self.holders = holders[is_primary]
        number = np.cumsum(is_primary) - 1
        named = is_primary[item]
        self.held = _bit_sets(option[named], number[item[named]], (n_options, len(self.holders)))
        [self.root] = _bit_sets(0, np.flatnonzero(is_kept & cover.affordable), (1, n_options))

        self.masks = ~holders
        if cover.colours:
            self.masks = np.vstack([self.masks, _masks_of_colours(cover.colours, n_options)])
            option = np.append(option, owners(cover.colours.start))
            item = np.append(item, n_items + cover.colours.given)
        #: Option ``j`` has the masks ``mask_numbers[mask_start[j]:mask_start[j + 1]]``.
        self.mask_start = starts_of(np.bincount(option, minlength=n_options)).astype(u64)
        self.mask_numbers = item[np.argsort(option, kind="stable")].astype(u64)
        if 0 < n_options <= _MOST_WITH_OWN_MASK:
            self._merge_masks()

    def _merge_masks(self) -> None:
        starts = self.mask_start[:-1].astype(np.int64)
        self.masks = np.bitwise_and.reduceat(self.masks[self.mask_numbers], starts)
        self.mask_start = np.arange(len(starts) + 1, dtype=u64)
        self.mask_numbers = self.mask_start[:-1].copy()

    def new_state(self) -> State:
        n_primary = len(self.holders)
        words, places = np.empty((2, n_primary + 2, len(self.root)), u64)
        uncovered = np.empty((n_primary + 2, self.held.shape[1]), u64)
        frames = np.empty((n_primary + 2, 8), u64)
        words[0] = self.root
        places[0] = np.arange(len(self.root))
        [uncovered[0]] = _bit_sets(0, np.arange(n_primary), (1, n_primary))
        frames[0, WORDS] = len(self.root)
        return State(words, places, uncovered, frames)

    def walk(self, state: State, control: Array) -> bool:
        masks = self.masks, self.mask_start, self.mask_numbers
        return _walk(*state, self.holders, self.held, *masks, control)

    def chosen(self, state: State, level: int) -> Array:
        return state.frames[:level, OPTION].astype(np.int64)


def _bit_sets(row: Array | int, bit: Array, shape: tuple[int, int]) -> Array:
    """Return so many rows of so many bits, in words, with some bits set."""
    n_rows, n_bits = shape
    sets = np.zeros((n_rows, n_bits // 64 + 1), u64)
    word = row * sets.shape[1] + bit // 64
    np.bitwise_or.at(sets.reshape(-1), word, u64(1) << (bit % 64).astype(u64))
    return sets


def _masks_of_colours(colours: Colours, n_options: int) -> Array:
    """Return for each colour the options that give its item no colour, or the same one."""
    givers = _bit_sets(colours.given, owners(colours.start), (colours.n_colours, n_options))
    users_of_item = np.bitwise_or.reduceat(givers, colours.first[:-1])
    givers[colours.exclusive] = 0
    masks: Array = givers | ~users_of_item[colours.item]
    return masks


@subroutine
def _fewest_options(
    words: Array, places: Array, uncovered: Array, holders: Array, level: u64, size: u64, word: u64
) -> tuple[int, int]:
    """Return an uncovered item with the fewest options, or with one, and their number.

    The item is -1 if all are covered. The scan begins at a ``word`` of items, and goes round.
    """
    # An item's *rank* is its number of options, and then the item: the least wins, with no branch.
    best = _NO_RANK
    n_words = u64(uncovered.shape[1])
    for _ in range(n_words):
        items = uncovered[level, word]
        while items:
            item = u64(64) * word + trailing_zeros(items)
            items &= items - u64(1)
            n_options = 0
            for at in range(size):
                n_options += popcount(words[level, at] & holders[item, places[level, at]])
            if n_options <= 1:
                return int64(item), n_options
            best = min(best, n_options << 32 | int64(item))
        word = word + u64(1) if word + u64(1) < n_words else u64(0)
    if best == _NO_RANK:
        return -1, 0
    return best & 0xFFFFFFFF, best >> 32


@bare_kernel
def _walk(
    words: Array,
    places: Array,
    uncovered: Array,
    frames: Array,
    holders: Array,
    held: Array,
    masks: Array,
    mask_start: Array,
    mask_numbers: Array,
    control: Array,
) -> bool:
    """Search on from where ``control`` says.

    Invariant: the node at level l holds just the options that agree with those chosen below l, and
    ``uncovered[l]`` the primary items that those choices leave.
    """
    frames, one = rows(frames, 8), u64(1)
    entering, nodes = control[LEVEL] < 0, control[NODES]
    if control[LEVEL] == 0:  # The last pause was at the root, so nothing is left.
        return False
    level = u64(0 if entering else control[LEVEL] - 1)
    while True:
        if entering and np.int64(level) == control[DEPTH]:
            control[SEEN] += 1
            if control[SEEN] % control[SHARDS] != control[SHARD]:
                entering, level = False, level - one
        if entering:
            entering, nodes = False, nodes + 1
            if nodes & _REPORT_BITS == 0:
                control[NODES] = nodes
            size = frames[level, WORDS]
            # The items before the parent's have just been looked at, and are seldom forced now.
            word = frames[level - one, ITEM] >> u64(6) if level else u64(0)
            item, n_options = _fewest_options(words, places, uncovered, holders, level, size, word)
            if item < 0 and (np.int64(level) >= control[DEPTH] or control[SHARD] == 0):
                control[FOUND] += 1
                if control[PAUSE]:
                    control[LEVEL], control[NODES] = level, nodes
                    return True
            if item >= 0 and n_options > 0:
                frames[level, ITEM] = item
                frames[level, AT] = frames[level, UNTRIED] = 0
            elif level == 0:
                break
            else:
                level -= one
        # Find the item's next option in this node, or else backtrack.
        at, size, untried = frames[level, AT], frames[level, WORDS], frames[level, UNTRIED]
        while untried == 0 and at < size:
            untried = words[level, at] & holders[frames[level, ITEM], places[level, at]]
            at += one
        if untried == 0:
            if level == 0:
                break
            level -= one
            continue
        option = u64(64) * places[level, at - one] + trailing_zeros(untried)
        frames[level, OPTION] = option
        frames[level, AT], frames[level, UNTRIED] = at, untried & untried - one
        # Make the child. The first mask is applied to this node, and any others to the child.
        below = level + one
        for word in range(u64(held.shape[1])):
            uncovered[below, word] = uncovered[level, word] & ~held[option, word]
        source = level
        for entry in range(mask_start[option], mask_start[option + one]):
            mask, left = mask_numbers[entry], u64(0)
            for index in range(size):
                place = places[source, index]
                fitting = words[source, index] & masks[mask, place]
                words[below, left], places[below, left] = fitting, place
                left += u64(fitting != 0)
            source, size = below, left
        frames[below, WORDS], level, entering = size, below, True
    control[NODES] = nodes
    return False
