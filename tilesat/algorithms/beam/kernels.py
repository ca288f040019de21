"""One step of the beam: `extend` every packing, and `admit` the best of the results."""

from typing import NamedTuple

import numpy as np

from tilesat.algorithms.beam.tables import FREE, IMBALANCE, OWED, REACH, SPREAD, BeamTables
from tilesat.algorithms.jit import bare_kernel, popcount, trailing_zeros
from tilesat.algorithms.subroutines import inline
from tilesat.model.arrays import Array

u64 = np.uint64


class Beam(NamedTuple):
    """Packings with the same number of options, a row each.

    ``left`` is what remains of each multiplicity, and ``key`` is the sum of the options' hashes.

    Invariant: ``cell`` is the first free cell. The ``window`` is a bit set that starts with the
    word of that cell, and holds all later covered cells.
    """

    cell: Array
    window: Array
    left: Array
    account: Array
    key: Array
    score: Array


class Moves(NamedTuple):
    """Ways to go on: from which packing, by which option, and to what score and promise."""

    parent: Array
    option: Array
    score: Array
    promise: Array


@bare_kernel
def extend(
    tables: BeamTables, worth: Array, edge: float, beam: Beam, size: int, moves: Moves
) -> int:
    """Write to ``moves`` the options that fit at each packing's first free cell. Return how many.

    The beam has ``size`` packings. An option adds its ``worth`` to the score, less ``edge`` for
    each of its edges on a free cell. The *promise*, by which moves are ranked, is the score plus
    the log-likelihood that the remaining pieces balance the colours, by a normal distribution.
    """
    masks, changes, found = tables.masks, tables.changes, 0
    for parent in range(size):
        cell, window, left = beam.cell[parent], beam.window[parent], beam.left[parent]
        account, fitting = beam.account[parent], found
        for option in range(u64(tables.first[cell]), u64(tables.first[cell + 1])):
            clash = u64(left[u64(tables.multiplicity[option])] == 0)
            for word in range(len(window)):
                clash |= masks[option, 0, word] & window[word]
            # Always written, but kept only if it fits, which spares a branch.
            moves.option[u64(fitting)] = option
            fitting += clash == 0
        for option in moves.option[found:fitting]:
            imbalance, edges = account[IMBALANCE] + changes[option, IMBALANCE], 0
            if abs(imbalance) > account[REACH] + changes[option, REACH]:
                continue
            for word in range(len(window)):
                edges += popcount(masks[option, 1, word] & ~window[word])
                edges += popcount(masks[option, 2, word] & ~window[word])
            score = beam.score[parent] + worth[option] - edge * edges
            spread = account[SPREAD] + changes[option, SPREAD] + 1  # Never 0, to divide by.
            moves.parent[found], moves.option[found], moves.score[found] = parent, option, score
            moves.promise[found] = score - imbalance * imbalance / (2 * spread)
            found += 1
    return found


@inline
def _is_new(seen: Array, key: int) -> bool:
    """Add a key to a hash set, and say whether it was absent.

    The set uses linear probing. Its length is a power of two, and -1 is an empty slot.
    """
    key &= 2**63 - 1
    slot = key & len(seen) - 1
    while seen[slot] != key and seen[slot] >= 0:
        slot = slot + 1 & len(seen) - 1
    new, seen[slot] = seen[slot] < 0, key
    return bool(new)


@inline
def _cuts_off(tables: BeamTables, window: Array, base: int, rim: Array, scratch: Array) -> bool:
    """Say whether a free cell of the ``rim`` lies in a region of an area that cannot be made.

    The rim is the cells that border the new tile, and ``base`` is the cell at bit 0 of the window.
    Each region is measured by a flood fill. ``marks`` holds the number of the last flood that
    reached each cell, and ``marks[-1]`` the latest number, so nothing need be cleared between
    calls. A flood stops being ``closed`` when it grows too large to judge, or meets an earlier
    flood of this call that did.
    """
    marks, queue = scratch[0], scratch[1]
    earliest = marks[-1] + 1
    for word in range(len(window)):
        seeds = rim[word] & ~window[word]
        while seeds:
            seed, seeds = base + 64 * word + np.int64(trailing_zeros(seeds)), seeds & seeds - u64(1)
            if marks[seed] >= earliest:
                continue
            flood = marks[-1] = marks[seed] = marks[-1] + 1
            queue[0], done, size, closed = seed, 0, 1, True
            while closed and done < size:
                for near in tables.neighbours[queue[done]]:
                    at = near - base
                    if at < 0 or marks[near] == flood:
                        continue
                    if at < 64 * len(window) and window[at >> 6] >> u64(at & 63) & u64(1):
                        continue
                    closed &= marks[near] < earliest and size + 1 < len(tables.areas)
                    marks[near], queue[size], size = flood, near, size + 1
                done += 1
            if closed and not tables.areas[size]:
                return True
    return False


@bare_kernel
def admit(
    tables: BeamTables,
    old: Beam,
    moves: Moves,
    order: Array,
    seen: Array,
    scratch: Array,
    new: Beam,
) -> int:
    """Make the moves in ``order`` until ``new`` is full, or has a tiling in its last row.

    Repeats are left out, and so are packings that areas rule out. The moves that were made come to
    the front of ``order``, and their number is returned.
    """
    size, span, cells = 0, old.window.shape[1], len(tables.neighbours)
    for move in order:
        parent, option = moves.parent[move], moves.option[move]
        kind, key = tables.multiplicity[option], old.key[parent] + tables.keys[option]
        window, account, base = new.window[size], new.account[size], old.cell[parent] // 64 * 64
        for column in range(len(account)):
            account[column] = old.account[parent, column] + tables.changes[option, column]
        # A copy beyond those that must be used pays off none of the area that is owed.
        if old.left[parent, kind] <= tables.spare[kind]:
            account[OWED] = old.account[parent, OWED]
        if account[OWED] > account[FREE] or not _is_new(seen, key):
            continue
        for word in range(span):
            window[word] = old.window[parent, word] | tables.masks[option, 0, word]
        if _cuts_off(tables, window, base, tables.masks[option, 1], scratch):
            continue
        # Slide the window past the words that are wholly covered.
        while ~window[0] == 0:
            for word in range(span):
                window[word] = window[word + 1] if word + 1 < span else u64(0)
            base += 64
        for each in range(new.left.shape[1]):
            new.left[size, each] = old.left[parent, each] - (each == kind)
        new.cell[size] = cell = base + np.int64(trailing_zeros(~window[0]))
        new.key[size], new.score[size], order[size] = key, moves.score[move], move
        size += 1
        if size == len(new.cell) or cell == cells:
            break
    return size
