"""Pack one window as well as it can be packed: branch and bound, with a table of states seen.

The window's cells are numbered, and the search fills the first free one. A *move* is a placement,
or a gap, as a mask whose bit 0 is its first cell. The *state* is the first free cell, the mask of
the filled cells from there on, and the stock. A state is left if it was seen with no more waste.
"""

from typing import NamedTuple

import numpy as np

from tilesat.algorithms.jit import kernel, trailing_zeros
from tilesat.model.arrays import Array

u64 = np.uint64
#: The kind of a move that leaves a cell empty. It stands for the last entry of a stock.
GAP = -1
#: The table of states has two to the power of this many entries.
_TABLE_BITS = 16
#: An odd number near 2**64 over the golden ratio, by which Fibonacci hashing multiplies.
_MIXER = u64(0x9E3779B97F4A7C15)
#: Wastes that differ by less than this share are taken as equal.
_TOLERANCE = 1e-9


class Moves(NamedTuple):
    """The moves ``first[c]`` up to ``first[c + 1]`` begin at cell ``c``, the least waste first."""

    first: Array
    mask: Array
    waste: Array
    kind: Array


class Stock(NamedTuple):
    """For each kind, the copies that are ``left`` and ``owed``, and a ``code`` for the state.

    The code is 0 if the kind is unlimited. A copy that is still owed at the end costs a ``fine``.
    """

    left: Array
    owed: Array
    code: Array
    fine: float


class Holes(NamedTuple):
    """What a maximal packing must not leave empty.

    The masks ``first[c]`` up to ``first[c + 1]`` end at cell ``c``. In them, bit ``k`` is cell
    ``c - k``. ``reach`` has every bit up to the highest that any of them uses.
    """

    first: Array
    mask: Array
    reach: u64


@kernel
def best_moves(moves: Moves, stock: Stock, holes: Holes, most_waste: float, budget: int) -> Array:
    """Return the moves of the best packing found within ``most_waste``, or none if there is none.

    The search ends after ``budget`` nodes. Of equally good packings, the first is returned.
    """
    n_cells = len(moves.first) - 1
    keys = np.zeros(1 << _TABLE_BITS, u64)
    least_waste = np.empty(1 << _TABLE_BITS)
    # By level: the first free cell, the filled cells from there on, the gaps before it, the sum
    # of the codes of the kinds used, the waste so far, and the move being tried.
    cell = np.zeros(n_cells + 1, np.int64)
    filled = np.zeros(n_cells + 1, u64)
    gaps = np.zeros(n_cells + 1, u64)
    code = np.zeros(n_cells + 1, u64)
    waste = np.zeros(n_cells + 1)
    path = np.zeros(n_cells + 1, np.int64)
    used = np.zeros(len(stock.left), np.int64)
    best = path[:0].copy()
    margin = _TOLERANCE * (1 + most_waste)
    limit = most_waste + margin

    level = 0
    path[0] = -1
    while level >= 0 and budget > 0:
        path[level] += 1
        move = path[level]
        here = cell[level]
        if move == moves.first[here + 1] or waste[level] + moves.waste[move] > limit:
            level -= 1
            if level >= 0:
                used[moves.kind[path[level]]] -= 1
            continue
        kind = moves.kind[move]
        if moves.mask[move] & filled[level] or used[kind] == stock.left[kind]:
            continue
        own_gaps = gaps[level] | u64(kind == GAP)
        leaves_a_hole = False
        for hole in range(holes.first[here], holes.first[here + 1]):
            leaves_a_hole |= holes.mask[hole] & ~own_gaps == 0
        if leaves_a_hole:
            continue

        budget -= 1
        below = level + 1
        covered = filled[level] | moves.mask[move]
        step = trailing_zeros(~covered)  # No mask has its last bit set, so this is below 64.
        cell[below] = here + np.int64(step)
        filled[below] = covered >> step
        gaps[below] = own_gaps << step & holes.reach
        code[below] = code[level] + stock.code[kind]
        waste[below] = waste[level] + moves.waste[move]
        if cell[below] == n_cells:
            total = waste[below]
            for other in range(len(used) - 1):
                total += stock.fine * max(0, stock.owed[other] - used[other] - (other == kind))
            if total <= limit:
                best = path[:below].copy()
                limit = total - margin
            continue

        key = filled[below] * _MIXER + u64(cell[below])
        key = (key ^ key >> u64(32)) * _MIXER + gaps[below]
        key = (key ^ key >> u64(32)) * _MIXER + code[below]
        entry = key >> u64(64 - _TABLE_BITS)
        if keys[entry] == key and least_waste[entry] <= waste[below] + margin:
            continue
        keys[entry] = key
        least_waste[entry] = waste[below]
        used[kind] += 1
        level = below
        path[level] = moves.first[cell[level]] - 1
    return best
