"""The states between two steps of a sweep, and the memory that they lie in.

A state has a *key*, whose bits say what is covered ahead of the sweep, and a *value*, such as the
number of ways to reach it (see `values`). Both are rows of 64-bit words.

Each move of a step turns a layer into a sorted run of new states. A *merge* joins those runs into
the next layer, and combines the values of equal keys (see `kernel`).
"""

from __future__ import annotations

import bisect
from typing import NamedTuple

import numpy as np

from tilesat.model.arrays import Array

#: The greatest number that a word holds. All its bits are ones.
WORD_MAX = 2**64 - 1
#: A buffer grows sixteenfold only up to so many words, which are 512 MiB.
_AMPLE_WORDS = 1 << 26


def from_words(words: Array) -> int:
    """Return the number whose 64-bit words these are, low first."""
    return int.from_bytes(words.astype("<u8", copy=False).tobytes(), "little")


class Layer(NamedTuple):
    """States in increasing order, one a row with the low word first, and their values."""

    keys: Array
    values: Array

    @property
    def size(self) -> int:
        """The number of states."""
        return len(self.keys)

    @property
    def nbytes(self) -> int:
        """The memory that they take."""
        return self.keys.nbytes + self.values.nbytes

    @property
    def widths(self) -> tuple[int, int]:
        """The words in a key, and in a value."""
        return self.keys.shape[1], self.values.shape[1]

    def key(self, row: int) -> int:
        """Return a state as one number."""
        return from_words(self.keys[row])

    def rank(self, key: int) -> int:
        """Return how many states are less than ``key``."""
        if self.keys.shape[1] == 1 and 0 <= key <= WORD_MAX:
            return int(self.keys[:, 0].searchsorted(np.uint64(key)))
        return bisect.bisect_left(range(self.size), key, key=self.key)

    def rows(self, first: int, end: int) -> Layer:
        """Return some consecutive rows."""
        return Layer(self.keys[first:end], self.values[first:end])

    def head(self, size: int) -> Layer:
        """Return the first rows."""
        return Layer(self.keys[:size], self.values[:size])

    def copy(self) -> Layer:
        """Return a layer that outlives the buffer under this one."""
        return Layer(self.keys.copy(), self.values.copy())


class Buffer:
    """Room for a layer. It is reused, since page faults in new memory cost as much as a merge."""

    def __init__(self) -> None:
        self._room = _uninitialised(rows=0, widths=(0, 0))

    def room(self, rows: int, widths: tuple[int, int], keep: int = 0) -> Layer:
        """Return at least ``rows`` rows, of which the first ``keep`` are as they were."""
        if self._room.size < rows or self._room.widths != widths:
            kept = self._room.head(keep)
            self._room = _uninitialised(_rows_to_allocate(rows, widths), widths)
            if keep:
                self._room.keys[:keep] = kept.keys
                self._room.values[:keep] = kept.values
        return self._room


def _rows_to_allocate(needed: int, widths: tuple[int, int]) -> int:
    """Return 16 times the rows needed, or what `_AMPLE_WORDS` allows, but always over twice.

    Spare rows make the next growth rare, and take no memory until they are written.
    """
    words_per_row = sum(widths)
    ample = min(16 * needed, _AMPLE_WORDS // words_per_row)
    least = 2 * needed + 4096
    return max(least, ample)


def _uninitialised(rows: int, widths: tuple[int, int]) -> Layer:
    key_words, value_words = widths
    keys = np.empty((rows, key_words), np.uint64)
    values = np.empty((rows, value_words), np.uint64)
    return Layer(keys, values)
