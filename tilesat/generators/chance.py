"""Random numbers that are the same on every platform and in every release.

Neither Python nor NumPy promises that of its bounded draws, so seeds go through SplitMix64:
output ``i`` is a fixed scramble of ``seed + i * _GAMMA``, which also makes batches cheap.
"""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from tilesat.arguments import whole
from tilesat.model import Array

T = TypeVar("T")

#: SplitMix64's step from one state to the next: 2^64 divided by the golden ratio.
_GAMMA = 0x9E3779B97F4A7C15


class Chance:
    """A stream of random numbers. Changing any method changes what every seed means.

    >>> Chance(1).below(6, 8).tolist()
    [5, 1, 0, 5, 3, 2, 3, 3]
    """

    def __init__(self, seed: int) -> None:
        self._state = whole(seed, "the seed", least=0, most=2**64 - 1)

    def words(self, count: int) -> Array:
        """Return the next ``count`` outputs, of 64 bits each."""
        z = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(_GAMMA) + np.uint64(self._state)
        self._state = (self._state + count * _GAMMA) % 2**64
        # The shifts and factors are those of SplitMix64. The products wrap round modulo 2^64.
        z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        words: Array = z ^ (z >> np.uint64(31))
        return words

    def below(self, bound: int, count: int) -> Array:
        """Return ``count`` numbers from 0 to ``bound - 1``."""
        return (self.words(count) % np.uint64(bound)).astype(np.int64)

    def choice(self, things: Sequence[T]) -> T:
        """Return one of ``things``."""
        return things[int(self.below(len(things), 1)[0])]

    def permutation(self, count: int) -> Array:
        """Return the numbers from 0 to ``count - 1`` in random order."""
        return np.argsort(self.words(count), kind="stable")
