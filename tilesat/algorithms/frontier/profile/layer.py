"""The states between two steps of a sweep, and the memory that they lie in."""

from __future__ import annotations

import bisect
from typing import NamedTuple

import numpy as np

from tilesat.model.arrays import Array

#: A word of all ones.
WORD = 2**64 - 1
#: A buffer grows far ahead of its need, up to so many words.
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
        if self.keys.shape[1] == 1 and 0 <= key <= WORD:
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
    """Room for a layer. It is reused, because first touching memory costs as much as a merge."""

    def __init__(self) -> None:
        self._room = _uninitialised(rows=0, widths=(0, 0))

    def room(self, rows: int, widths: tuple[int, int], keep: int = 0) -> Layer:
        """Return at least ``rows`` rows, of which the first ``keep`` are as they were."""
        if self._room.size < rows or self._room.widths != widths:
            kept = self._room.head(keep)
            # Pages that are never touched cost nothing, so there is plenty to spare.
            ample = max(2 * rows + 4096, min(16 * rows, _AMPLE_WORDS // sum(widths)))
            self._room = _uninitialised(ample, widths)
            if keep:
                self._room.keys[:keep] = kept.keys
                self._room.values[:keep] = kept.values
        return self._room


def _uninitialised(rows: int, widths: tuple[int, int]) -> Layer:
    key_words, value_words = widths
    keys = np.empty((rows, key_words), np.uint64)
    values = np.empty((rows, value_words), np.uint64)
    return Layer(keys, values)
