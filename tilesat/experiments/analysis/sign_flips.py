"""The paired permutation test, by flipping signs.

If two strategies are equally good, the difference of their costs on an instance is as likely to be
negative as positive. So the observed sum of the differences is compared with sums under random
signs.

The normal approximation is never used: a few time-outs can outweigh all other runs, and then the
sum is far from normal however many instances there are.
"""

from collections.abc import Iterator

import numpy as np

from tilesat.model import Array

#: So many numbers are held at a time.
_BATCH_VALUES = 2_000_000
#: Sums that differ by less than this share differ by rounding alone.
_TIE = 1e-9
#: Chernoff's bound holds at every rate. These are tried, as multiples of the best for a normal sum.
_RATES = (1, 1.2, 1.5, 2, 3, 5, 10, 100, 10**4)


def sign_flip_test(differences: Array, resamples: int) -> Array:
    """Return for each row the chance that random signs give it a sum as far from zero as it has.

    ``differences`` has a row for each pair of strategies, and a column for each of n instances. The
    p-value is exact if the 2^(n-1) patterns of `_all_signs` are no more than ``resamples``.

    >>> sign_flip_test(np.array([[1.0, 2, 3], [1, 2, -3]]), 999).tolist()
    [0.25, 1.0]
    """
    n_pairs, n = differences.shape
    # The observed sum, less a little, so that a tie counts as extreme despite rounding.
    threshold = np.abs(differences.sum(axis=1)) - _TIE * np.abs(differences).sum(axis=1)
    is_exact = n <= resamples.bit_length()  # That is, 2^(n-1) <= resamples.
    rows_at_once = max(1, _BATCH_VALUES // max(n, n_pairs))
    batches = [_all_signs(n)] if is_exact else _random_signs(n, resamples, rows_at_once)
    as_extreme = np.zeros(n_pairs)
    for batch in batches:
        for signs in np.array_split(batch, 1 + len(batch) // rows_at_once):
            sums = signs @ differences.T  # Shape (patterns, pairs).
            as_extreme += (np.abs(sums) >= threshold).sum(axis=0)
    if is_exact:
        return np.asarray(as_extreme / 2 ** (n - 1))
    resampled = (as_extreme + 1) / (resamples + 1)  # The observed signs count as one more resample.
    # That is at least 1 / (resamples + 1), which may be too large to survive Holm's correction for
    # many pairs. An upper bound on the exact p-value has no such floor.
    return np.asarray(np.minimum(resampled, _chernoff_bound(differences)))


def _all_signs(n: int) -> Array:
    """Return the 2^(n-1) rows of n signs that end in +1. Their negatives give the same |sum|."""
    numbers = np.arange(2 ** (n - 1))
    bits = (numbers[:, None] >> np.arange(n)) & 1
    return np.asarray(1.0 - 2.0 * bits)


def _random_signs(n: int, resamples: int, rows_at_once: int) -> Iterator[Array]:
    random = np.random.default_rng(0)
    for done in range(0, resamples, rows_at_once):
        rows = min(rows_at_once, resamples - done)
        bits = random.integers(0, 2, size=(rows, n), dtype=np.int8)
        yield 1.0 - 2.0 * bits


def _chernoff_bound(differences: Array) -> Array:
    """Return for each row an upper bound on its exact p-value.

    For differences d and any rate t >= 0, Chernoff's bound on the two tails is 2 exp(-t |sum of d|)
    times the product of cosh(t d). This returns the least bound over some rates.
    """
    # With each row scaled to length 1, its sum under random signs has variance 1. If that sum were
    # normal, the best rate would be the observed z.
    length = np.linalg.norm(differences, axis=1, keepdims=True)
    scaled = differences / np.where(length > 0, length, 1)
    z = np.abs(scaled.sum(axis=1))
    exponent = np.zeros(len(differences))  # The least logarithm so far; rate 0 gives 0.
    for factor in _RATES:
        rate = factor * z
        terms = rate[:, None] * scaled
        log_cosh = np.logaddexp(terms, -terms) - np.log(2)
        exponent = np.minimum(exponent, log_cosh.sum(axis=1) - rate * z)
    return np.asarray(2 * np.exp(exponent))
