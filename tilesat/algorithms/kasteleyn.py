"""Count domino tilings of a flat region as a determinant (Kasteleyn).

A tiling is a perfect matching of black cells to white, and so a term of the determinant of the
black-by-white adjacency matrix. All terms get one sign if, round each bounded face of the graph,
the number of negative edges is odd exactly when the face's length is a multiple of four.

Here the edge down from a cell is negative if an odd number of *cells* lie to its left in its row.
With no holes that negates every other column, so each square face is right. Each hole then flips
the edges along a ray to its right, which changes only the cycles that enclose it, and that is the
correction that the face round it needs, whatever the hole's area and whatever islands lie in it.

One matching, put on the diagonal, fixes the common sign and splits the matrix into independent
blocks. Each is banded, so its determinant is quickly found modulo a prime, and enough primes give
the exact value by the Chinese remainder theorem.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import (
    connected_components,
    maximum_bipartite_matching,
    reverse_cuthill_mckee,
)

from tilesat.algorithms.jit import inline, kernel
from tilesat.algorithms.residues import primes_below, remainder_step
from tilesat.errors import Declined
from tilesat.model.arrays import Array
from tilesat.runtime.run import Run

#: The most multiplications that are taken on: some hours' worth.
_MOST_WORK = 10**14
#: Up to this bandwidth a matrix is not worth threads, and below it not worth reordering.
_NARROW_BAND = 8


class Matrix(NamedTuple):
    """A sparse square matrix, with an entry for each place where a domino fits.

    Entry ``i`` lies at ``rows[i]``, ``cols[i]``. Its value is ``signs[i] * weights[upright[i]]``,
    where ``upright`` is 0 for a horizontal domino and 1 for a vertical domino.
    """

    rows: Array
    cols: Array
    upright: Array
    signs: Array

    def only(self, entries: Array) -> Matrix:
        """Return the matrix with only some of its entries."""
        return Matrix(*(array[entries] for array in self))

    def renumbered(self, order: Array) -> Matrix:
        """Return the matrix whose rows and columns are those listed, in that order."""
        number = np.argsort(order)
        return self._replace(rows=number[self.rows], cols=number[self.cols])

    def pattern(self, size: int) -> csr_array:
        """Return where the entries are."""
        places = self.rows.astype(np.int32), self.cols.astype(np.int32)
        return csr_array((np.ones(len(self.rows), np.int8), places), (size, size))

    @property
    def band(self) -> int:
        """How far from the diagonal the entries reach."""
        return int(np.abs(self.rows - self.cols).max())


def count_matchings(cells: Array, weights: list[int], mod: int | None, run: Run) -> int:
    """Return the weighted count of the domino tilings of a grid's true cells.

    ``weights`` are those of a horizontal and of a vertical domino, and a tiling counts as the
    product of its dominoes' weights. The result is right modulo ``mod``, but need not be reduced.
    """
    if cells.shape[1] > cells.shape[0]:  # Short rows make a narrow band.
        cells = cells.T
        weights = weights[::-1]
    matrix = _normalised(cells, weights)
    if matrix is None:
        return 0
    forced, blocks = _blocks(matrix, int(cells.sum()) // 2)
    count: int = math.prod(w ** int(n) for w, n in zip(weights, forced, strict=True))
    for block in blocks:
        count *= _determinant(block, weights, run)
        if mod:
            count %= mod
    return count


def _kasteleyn_matrix(cells: Array, black: Array, weights: list[int]) -> Matrix:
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
        parts.append(Matrix(rows, cols, np.full(len(r), upright), signs))
    return Matrix(*map(np.concatenate, zip(*parts, strict=True)))


def _normalised(cells: Array, weights: list[int]) -> Matrix | None:
    """Return Kasteleyn's matrix with every term of its determinant positive, or ``None``.

    The columns are permuted to put one tiling on the diagonal, and rows are negated to make that
    tiling's signs positive. All terms share a sign, so all follow. ``None`` means that there is no
    tiling.
    """
    black = np.indices(cells.shape).sum(axis=0) % 2 == 0
    size = int((cells & black).sum())
    if 2 * size != cells.sum():
        return None
    matrix = _kasteleyn_matrix(cells, black, weights)
    # For each column, the row that is matched with it, or -1.
    partner = maximum_bipartite_matching(matrix.pattern(size), perm_type="row")
    if (partner < 0).any():
        return None
    matrix = matrix._replace(cols=partner[matrix.cols].astype(np.int64))
    diagonal = matrix.only(matrix.rows == matrix.cols)
    row_signs = np.zeros(size, np.int64)
    row_signs[diagonal.rows] = diagonal.signs
    return matrix._replace(signs=matrix.signs * row_signs[matrix.rows])


def _blocks(matrix: Matrix, size: int) -> tuple[Array, Iterator[Matrix]]:
    """Return how many dominoes of each direction are forced, and the blocks that hold the rest.

    Read the matrix as a directed graph. Any tiling differs from the tiling on the diagonal by
    cycles of that graph, so an edge between two strongly connected components is in no tiling. A
    component of one row is a domino that every tiling has.
    """
    _, component = connected_components(matrix.pattern(size), connection="strong")
    matrix = matrix.only(component[matrix.rows] == component[matrix.cols])
    alone = np.bincount(component)[component[matrix.rows]] == 1
    forced = np.bincount(matrix.upright[alone], minlength=2)
    matrix = matrix.only(~alone)
    matrix = matrix.only(np.argsort(component[matrix.rows], kind="stable"))
    # The entries are now sorted by component, and a block ends where the component changes.
    bounds = np.flatnonzero(np.diff(component[matrix.rows], prepend=-1, append=-1))
    blocks = (matrix.only(np.arange(first, end)) for first, end in itertools.pairwise(bounds))
    return forced, map(_banded, blocks)


def _banded(block: Matrix) -> Matrix:
    """Number a block's rows from zero, in reading order or Cuthill and McKee's if narrower."""
    members, rows = np.unique(block.rows, return_inverse=True)
    block = block._replace(rows=rows, cols=np.searchsorted(members, block.cols))
    if block.band < _NARROW_BAND:
        return block
    other = block.renumbered(reverse_cuthill_mckee(block.pattern(len(members))))
    return min(block, other, key=lambda matrix: matrix.band)


def _determinant(matrix: Matrix, weights: list[int], run: Run) -> int:
    """Return the determinant of a block, put together from its residues modulo primes."""
    size = int(matrix.rows.max()) + 1
    band = matrix.band
    bits = _most_bits(matrix, size, weights)
    prime_bits = (63 - (2 * band + 2).bit_length()) // 2  # See the invariant of `_eliminate`.
    bytes_needed = 8 * size * (3 * band + 1) * run.jobs
    # For each prime, a row takes about band^2 multiplications, and an overhead put at 500 more.
    work = size * (band**2 + 500) * bits / prime_bits
    if bytes_needed > run.memory or work > _MOST_WORK:
        raise Declined(
            f"the matrix has {size:,} rows and a band of {band:,}: its determinant of up to "
            f"{bits:,.0f} bits would take hours or over {bytes_needed / 1e9:,.2f} GB"
        )
    run.record(peak_rows=size, peak_band=band)

    def residue(prime: int) -> int:
        weight_residues = np.array([weight % prime for weight in weights])
        entries = (weight_residues[matrix.upright] * matrix.signs) % prime
        return _eliminate(matrix.rows, matrix.cols, entries, size, band, prime)

    primes = _primes(prime_bits, bits)
    value = [0]
    product = 1
    with ThreadPoolExecutor(run.jobs) as pool:
        in_threads = run.jobs > 1 and band > _NARROW_BAND
        residues = pool.map(residue, primes) if in_threads else map(residue, primes)
        for done, (prime, found) in enumerate(zip(primes, residues, strict=True)):
            run.progress("eliminating modulo primes", done / len(primes))
            value = remainder_step(value, product, [found], prime)
            product *= prime
    return value[0]


def _most_bits(matrix: Matrix, size: int, weights: list[int]) -> float:
    """Return the bits of Hadamard's bound, the product of the rows' Euclidean norms."""
    unweighted = np.log2(np.bincount(matrix.rows)).sum() / 2
    from_weights = size * math.log2(max(map(abs, weights)))
    return float(unweighted + from_weights + 2)  # A bit each for the sign and for rounding.


def _primes(prime_bits: int, bits: float) -> list[int]:
    """Return primes of at most ``prime_bits`` whose product has over ``bits``."""
    primes = []
    for prime in primes_below(1 << prime_bits):
        primes.append(prime)
        bits -= math.log2(prime)
        if bits < 0:
            return primes
    raise Declined("the count has too many digits to be put together from small primes")


@inline
def _inverse(value: Any, prime: int) -> int:
    """Return the inverse of a value modulo a prime, by the extended Euclidean algorithm."""
    old, new, rest = 0, 1, prime
    while value > 1:
        times = rest // value
        old, new, rest, value = new, old - times * new, value, rest - times * value
    return new % prime


@kernel
def _eliminate(rows: Array, cols: Array, entries: Array, size: int, band: int, prime: int) -> int:
    """Return the determinant of a banded matrix modulo a prime, by Gaussian elimination.

    Row ``i`` keeps column ``j`` at ``j - i + band``, and has nothing beyond column ``last[i]``.
    Exchanges of rows widen the band above the diagonal to twice its width at most.

    Invariant: before step ``k``, the determinant is ``result`` times that of the rows and columns
    from ``k`` on. An entry gains at most ``2 * band + 1`` products of residues, which the size of
    the prime keeps within a word, so it is reduced only when it is read.
    """
    table = np.zeros((size, 3 * band + 1), np.int64)
    last = np.arange(size)
    for e in range(len(rows)):
        table[rows[e], cols[e] - rows[e] + band] = entries[e]
        last[rows[e]] = max(last[rows[e]], cols[e])
    pivot = np.zeros(2 * band + 1, np.uint32)
    result = 1
    for k in range(size):
        below = min(size, k + band + 1)
        # The pivot row is the first from k on with a nonzero residue in column k.
        chosen = k
        while chosen < below and table[chosen, k - chosen + band] % prime == 0:
            chosen += 1
        if chosen == below:
            return 0
        length = last[chosen] - k + 1
        row = table[chosen, k - chosen + band :]
        for j in range(length):
            pivot[j] = row[j] % prime
        if chosen != k:  # Row k takes the pivot row's place. The exchange negates the result.
            for j in range(2 * band + 1):
                row[j] = table[k, band + j]
            last[chosen], result = last[k], prime - result
        result = result * pivot[0] % prime
        # This is -1 / pivot, so that rows are cleared by adding, and no entry turns negative.
        scale = prime - _inverse(np.int64(pivot[0]), prime)
        for i in range(chosen + 1, below):
            row = table[i, k - i + band :]
            if row[0] == 0:
                continue
            factor = np.uint32(row[0] % prime * scale % prime)
            for j in range(length):
                row[j] += np.int64(np.uint64(factor) * np.uint64(pivot[j]))
            last[i] = max(last[i], k + length - 1)
    return result
