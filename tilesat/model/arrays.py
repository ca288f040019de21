"""Array types, and lists of lists stored flat: row ``i`` is ``flat[start[i]:start[i + 1]]``."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def starts_of(lengths: Array) -> Array:
    """Return the ``start`` array for rows of the given lengths."""
    start = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=start[1:])
    return start


def owners(start: Array) -> Array:
    """Return, for each flat entry, the row that it belongs to."""
    return np.repeat(np.arange(len(start) - 1), np.diff(start))


def take_rows(start: Array, flat: Array, rows: Array) -> tuple[Array, Array]:
    """Return ``start`` and ``flat`` of the chosen rows alone, in the order given."""
    lengths = start[rows + 1] - start[rows]
    new_start = starts_of(lengths)
    # For each entry of the result, how much further on it lies in the old `flat`.
    moved_by = np.repeat(start[rows] - new_start[:-1], lengths)
    return new_start, flat[np.arange(new_start[-1]) + moved_by]


def transpose(start: Array, flat: Array, columns: int) -> tuple[Array, Array]:
    """Return ``start`` and ``flat`` that list the rows holding each value below ``columns``."""
    order = np.argsort(flat, kind="stable")
    return starts_of(np.bincount(flat, minlength=columns)), owners(start)[order]


def as_lists(start: Array, flat: Array) -> list[list[int]]:
    """Return the rows as Python lists."""
    lengths = np.diff(start)
    equally_long = len(lengths) > 0 and lengths.min() == lengths.max()
    if equally_long:
        rows: list[list[int]] = flat.reshape(len(lengths), lengths[0], *flat.shape[1:]).tolist()
        return rows
    values = flat.tolist()
    bounds = start.tolist()
    return [values[bounds[i] : bounds[i + 1]] for i in range(len(lengths))]
