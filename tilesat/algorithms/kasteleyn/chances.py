"""The chance of each domino in a random tiling, and random tilings, by the inverse of the matrix.

The tilings with the domino at row b and column w of the matrix K are the terms of the determinant
that hold that entry. By Cramer's rule their share is K[b, w] times the inverse's entry [w, b].
Laying the domino strikes out its row and column, which changes the inverse by a term of rank one.

A sample is drawn by Wilson's nested dissection. Only the inverse across the middle of a block is
found. The cells there are covered one by one, which cuts the block in two, and so on.

This is done in floats. The inverse of a region with a slope, such as the Aztec diamond, has entries
that grow exponentially. Scaling the rows and columns changes no chance, so they are scaled until
the matrix holds the most even fractional tiling, which takes most of that growth away. Every set of
chances must add up to 1, and the method declines if rounding has spoilt that.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csc_array
from scipy.sparse.linalg import splu

from tilesat.algorithms.entropy import most_even_cover
from tilesat.algorithms.kasteleyn.matrix import Matrix, blocks_of
from tilesat.errors import Declined
from tilesat.model.arrays import Array, transpose
from tilesat.runtime.run import Run

#: The chances on one cell may miss 1, or fall below 0, by so much.
_ROUNDING = 1e-8
#: So many columns of the inverse are found at a time.
_COLUMNS_AT_A_TIME = 64
#: A block of up to so many rows is not cut in two.
_SMALL_BLOCK = 100


class _Factored:
    """A block with its rows and columns scaled, and its LU factors."""

    def __init__(self, block: Matrix, weights: Sequence[int], run: Run) -> None:
        self.size = block.size
        ends = np.column_stack([block.rows, self.size + block.cols]).ravel()
        start = np.arange(0, len(ends) + 1, 2)
        amounts = most_even_cover(start, ends, 2 * self.size, run.memory).amounts
        #: The value of each entry.
        self.values = block.signs * np.array(weights)[block.upright] * amounts
        places = block.rows.astype(np.int32), block.cols.astype(np.int32)
        self._factors = splu(csc_array((self.values, places), (self.size, self.size)))

    def inverse(self, first: int, end: int) -> Array:
        """Return some consecutive columns of the inverse."""
        columns: Array = self._factors.solve(np.eye(self.size, end - first, -first))
        return columns


def chances_in(block: Matrix, weights: Sequence[int], run: Run) -> Array:
    """Return the chance of each entry of a block."""
    factored = _Factored(block, weights, run)
    chances = np.zeros(len(block.rows))
    for first in range(0, factored.size, _COLUMNS_AT_A_TIME):
        run.progress("inverting Kasteleyn's matrix", first / factored.size)
        end = min(factored.size, first + _COLUMNS_AT_A_TIME)
        entries = np.flatnonzero((first <= block.rows) & (block.rows < end))
        inverse = factored.inverse(first, end)[block.cols[entries], block.rows[entries] - first]
        chances[entries] = factored.values[entries] * inverse
    _check(chances, np.bincount(block.rows, chances))
    _check(chances, np.bincount(block.cols, chances))
    return chances.clip(0, 1)


def random_tiling(
    block: Matrix, weights: Sequence[int], random: np.random.Generator, run: Run
) -> Matrix:
    """Return the entries of a random tiling of a block."""
    laid = []
    to_do = [block]
    while to_do:
        block = to_do.pop()
        chosen = block.only(_cover_the_middle(block, _Factored(block, weights, run), random))
        laid.append(chosen)
        is_left = ~np.isin(block.rows, chosen.rows) & ~np.isin(block.cols, chosen.cols)
        if not is_left.any():
            continue
        rest = blocks_of(block.only(is_left).compacted(), block.size - len(chosen.rows))
        if rest is None:
            raise _too_rough()
        laid.append(rest.forced)
        to_do += rest.blocks
    return Matrix.join(laid)


def _cover_the_middle(block: Matrix, factored: _Factored, random: np.random.Generator) -> Array:
    """Return a random entry for each row of a band that separates the rows before and after it.

    Invariant: ``inverse`` is part of the inverse of what the entries chosen so far leave. Its rows
    for the columns that they have taken are 0.
    """
    size, band = factored.size, block.band
    reach = size if size <= _SMALL_BLOCK else band
    first, end = max(0, size // 2 - reach), min(size, size // 2 + reach)
    lowest_column = max(0, first - band)
    inverse = factored.inverse(first, end)[lowest_column : end + band]
    start, entries_by_row = transpose(np.arange(len(block.rows) + 1), block.rows, size)
    chosen = []
    for row in range(first, end):
        entries = entries_by_row[start[row] : start[row + 1]]
        columns = block.cols[entries] - lowest_column
        chances = factored.values[entries] * inverse[columns, 0]
        _check(chances, chances.sum())
        running_sums = np.cumsum(chances.clip(0))
        pick = np.searchsorted(running_sums, random.random() * running_sums[-1], side="right")
        chosen.append(entries[pick])
        pivot_row = inverse[columns[pick]]
        inverse = inverse[:, 1:] - np.outer(inverse[:, 0], pivot_row[1:] / pivot_row[0])
        inverse[columns[pick]] = 0
    return np.array(chosen, np.int64)


def _check(chances: Array, sums: Array) -> None:
    are_sound = (chances >= -_ROUNDING).all() and (np.abs(sums - 1) <= _ROUNDING).all()
    if not are_sound:
        raise _too_rough()


def _too_rough() -> Declined:
    return Declined("floats are too rough for the inverse of this region's matrix")
