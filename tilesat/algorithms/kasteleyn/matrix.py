"""Kasteleyn's matrix of a flat region, and its independent blocks.

A tiling is a perfect matching of black cells to white, and so a term of the determinant of the
black-by-white adjacency matrix. All terms get one sign if, round each bounded face of the graph,
the number of negative edges is odd exactly when the face's length is a multiple of four.

Here the edge down from a cell is negative if an odd number of *cells* lie to its left in its row.
With no holes that negates every other column, so each square face is right. Each hole then flips
the edges along a ray to its right, which changes only the cycles that enclose it, and that is the
correction that the face round it needs, whatever the hole's area and whatever islands lie in it.

One matching, put on the diagonal, fixes the common sign and splits the matrix into independent
blocks, each of which is banded.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import (
    connected_components,
    maximum_bipartite_matching,
    reverse_cuthill_mckee,
)

from tilesat.model.arrays import Array

#: Below this bandwidth a matrix is not worth reordering.
NARROW_BAND = 8


class Matrix(NamedTuple):
    """A sparse square matrix, with an entry for each place where a domino fits.

    Entry ``i`` lies at ``rows[i]``, ``cols[i]``. Its value is ``signs[i] * weights[upright[i]]``,
    where ``upright`` is 0 for a horizontal domino and 1 for a vertical domino. The domino's top
    left cell has the flat index ``corner[i]`` in the grid.
    """

    rows: Array
    cols: Array
    upright: Array
    signs: Array
    corner: Array

    def only(self, entries: Array) -> Matrix:
        """Return the matrix with only some of its entries."""
        return Matrix(*(array[entries] for array in self))

    @classmethod
    def join(cls, parts: Sequence[Matrix]) -> Matrix:
        """Return the entries of some matrices together."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def renumbered(self, order: Array) -> Matrix:
        """Return the matrix whose rows and columns are those listed, in that order."""
        number = np.argsort(order)
        return self._replace(rows=number[self.rows], cols=number[self.cols])

    def compacted(self) -> Matrix:
        """Return the matrix without its empty rows and columns."""
        _, rows = np.unique(self.rows, return_inverse=True)
        _, cols = np.unique(self.cols, return_inverse=True)
        return self._replace(rows=rows, cols=cols)

    def pattern(self, size: int) -> csr_array:
        """Return where the entries are."""
        places = self.rows.astype(np.int32), self.cols.astype(np.int32)
        return csr_array((np.ones(len(self.rows), np.int8), places), (size, size))

    @property
    def size(self) -> int:
        """The number of rows, up to the last that has an entry."""
        return int(self.rows.max(initial=-1)) + 1

    @property
    def band(self) -> int:
        """How far from the diagonal the entries reach."""
        return int(np.abs(self.rows - self.cols).max())


class Blocks(NamedTuple):
    """The dominoes that are ``forced``, and the blocks of all others that some tiling has."""

    forced: Matrix
    blocks: Iterator[Matrix]


def blocks_of_region(cells: Array, weights: Sequence[int]) -> Blocks | None:
    """Return the blocks of a grid's true cells, or ``None`` if they have no tiling.

    ``weights`` are those of a horizontal and of a vertical domino. One of weight 0 is left out.
    """
    black = np.indices(cells.shape).sum(axis=0) % 2 == 0
    size = int((cells & black).sum())
    if 2 * size != cells.sum():
        return None
    return blocks_of(_kasteleyn_matrix(cells, black, weights), size)


def blocks_of(matrix: Matrix, size: int) -> Blocks | None:
    """Return the blocks of a matrix, or ``None`` if it has no tiling.

    With one tiling on the diagonal, read the matrix as a directed graph. Any other tiling differs
    from that one by cycles of the graph, so an edge between two strongly connected components is in
    no tiling. A component of one row is a domino that every tiling has.
    """
    normal = _normalised(matrix, size)
    if normal is None:
        return None
    _, component = connected_components(normal.pattern(size), connection="strong")
    usable = normal.only(component[normal.rows] == component[normal.cols])
    is_alone = np.bincount(component)[component[usable.rows]] == 1
    free = usable.only(~is_alone)
    free = free.only(np.argsort(component[free.rows], kind="stable"))
    # The entries are now sorted by component, and a block ends where the component changes.
    bounds = np.flatnonzero(np.diff(component[free.rows], prepend=-1, append=-1))
    blocks = (free.only(np.arange(first, end)) for first, end in itertools.pairwise(bounds))
    return Blocks(usable.only(is_alone), map(_banded, blocks))


def _kasteleyn_matrix(cells: Array, black: Array, weights: Sequence[int]) -> Matrix:
    """Return the matrix with a row for each black cell, and a column for each white one."""
    # The cells of each colour are numbered apart, in reading order.
    number = np.zeros(cells.shape, np.int64)
    number[cells & black] = number[cells & ~black] = np.arange(cells.sum() // 2)
    cells_to_left = np.cumsum(cells, axis=1) - 1
    height, width = cells.shape
    parts = []
    for upright, (down, right) in enumerate([(0, 1), (1, 0)]):
        fits = cells[: height - down, : width - right] & cells[down:, right:]
        r, c = np.nonzero(fits & (weights[upright] != 0))
        first = number[r, c]
        second = number[r + down, c + right]
        signs = np.ones(len(r), np.int64)
        if upright:
            signs[cells_to_left[r, c] % 2 == 1] = -1
        rows = np.where(black[r, c], first, second)
        cols = np.where(black[r, c], second, first)
        parts.append(Matrix(rows, cols, np.full(len(r), upright), signs, r * width + c))
    return Matrix.join(parts)


def _normalised(matrix: Matrix, size: int) -> Matrix | None:
    """Return the matrix with every term of its determinant positive, or ``None`` if it has none.

    The columns are permuted to put one tiling on the diagonal, and rows are negated to make that
    tiling's signs positive. All terms share a sign, so all follow.
    """
    # For each column, the row that is matched with it, or -1.
    partner = maximum_bipartite_matching(matrix.pattern(size), perm_type="row")
    if (partner < 0).any():
        return None
    matrix = matrix._replace(cols=partner[matrix.cols].astype(np.int64))
    diagonal = matrix.only(matrix.rows == matrix.cols)
    row_signs = np.zeros(size, np.int64)
    row_signs[diagonal.rows] = diagonal.signs
    return matrix._replace(signs=matrix.signs * row_signs[matrix.rows])


def _banded(block: Matrix) -> Matrix:
    """Number a block's rows from zero, in their own order or Cuthill and McKee's if narrower."""
    block = block.compacted()
    if block.band < NARROW_BAND:
        return block
    other = block.renumbered(reverse_cuthill_mckee(block.pattern(block.size)))
    return min(block, other, key=lambda matrix: matrix.band)
