"""Count the domino tilings of a flat region, as the determinant of Kasteleyn's matrix.

Each block of the matrix is banded, so its determinant is quickly found modulo a prime, and enough
primes give the exact value by the Chinese remainder theorem.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from tilesat.algorithms.jit import kernel
from tilesat.algorithms.kasteleyn.matrix import NARROW_BAND, Matrix, blocks_of_region
from tilesat.algorithms.residues import primes_below, remainder_step
from tilesat.algorithms.subroutines import inline
from tilesat.errors import Declined
from tilesat.model.arrays import Array
from tilesat.runtime.run import Run

#: The most multiplications that are taken on: some hours' worth.
_MOST_WORK = 10**14


def count_matchings(cells: Array, weights: list[int], mod: int | None, run: Run) -> int:
    """Return the weighted count of the domino tilings of a grid's true cells.

    ``weights`` are those of a horizontal and of a vertical domino, and a tiling counts as the
    product of its dominoes' weights. The result is right modulo ``mod``, but need not be reduced.
    """
    if cells.shape[1] > cells.shape[0]:  # Short rows make a narrow band.
        cells = cells.T
        weights = weights[::-1]
    parts = blocks_of_region(cells, weights)
    if parts is None:
        return 0
    forced = np.bincount(parts.forced.upright, minlength=2)
    count: int = math.prod(w ** int(n) for w, n in zip(weights, forced, strict=True))
    for block in parts.blocks:
        count *= _determinant(block, weights, run)
        if mod:
            count %= mod
    return count


def _determinant(matrix: Matrix, weights: list[int], run: Run) -> int:
    """Return the determinant of a block, put together from its residues modulo primes."""
    size = matrix.size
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
        in_threads = run.jobs > 1 and band > NARROW_BAND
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
