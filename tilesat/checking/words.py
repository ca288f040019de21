"""Boundary words, after Conway and Lagarias: an argument that no colouring and no LP can see.

Write a for a step along a row and b for one along a column, in the group where a^m = b^n = 1. The
outline of a bar reads 1. So in a connected, tiled region the word of any one boundary curve is a
product of conjugates of the others' words, and it cannot be the only one that does not cancel.
"""

from collections.abc import Iterator

import numpy as np

from tilesat.model import Array
from tilesat.model.bars import Bars


def has_one_open_word(grid: Array, bars: Bars) -> bool:
    """Say whether exactly one boundary curve of the true cells has a word that does not cancel.

    >>> bars = Bars(3, 3, ("I3", "I3"))
    >>> [has_one_open_word(np.ones((rows, 4), bool), bars) for rows in (3, 4)]
    [False, True]
    """
    open_words = (word for word in _words(grid, (bars.across, bars.down)) if word)
    return next(open_words, None) is not None and next(open_words, None) is None


def cyclic_lengths(grid: Array, bars: Bars) -> list[int]:
    """Return the length of the shortest conjugate of each boundary curve's word.

    >>> ring = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], bool)
    >>> cyclic_lengths(ring, Bars(3, 3, ("I3", "I3")))
    [0, 4]
    """
    lengths, orders = [], (bars.across, bars.down)
    for word in _words(grid, orders):
        while len(word) > 1 and (axis := word[0][0]) == word[-1][0]:
            exponent = (word.pop()[1] + word[0][1]) % orders[axis]
            word[:1] = [(axis, exponent)] * bool(exponent)
        lengths.append(len(word))
    return lengths


def _words(grid: Array, orders: tuple[int, int]) -> Iterator[list[tuple[int, int]]]:
    """Yield each curve's reduced word, as (axis, exponent). A shared corner joins no cells."""
    padded = np.ascontiguousarray(np.pad(grid > 0, 1))
    width, present = padded.shape[1], padded.ravel().data
    moves, ahead_left = (1, width, -1, -width), (0, -1, -1 - width, -width)
    walked = set()
    for origin in (width + np.flatnonzero(padded[1:] & ~padded[:-1])).tolist():
        if origin in walked:
            continue
        vertex, heading = origin, 0
        word: list[tuple[int, int]] = []
        while heading or vertex not in walked:
            if heading == 0:
                walked.add(vertex)
            axis, exponent = heading % 2, 1 if heading < 2 else -1
            if word and word[-1][0] == axis:
                exponent += word.pop()[1]
            if exponent % orders[axis]:
                word.append((axis, exponent % orders[axis]))
            vertex += moves[heading]
            if not present[vertex + ahead_left[heading]]:
                heading = (heading + 1) % 4
            elif present[vertex + ahead_left[heading - 1]]:
                heading = (heading - 1) % 4
        yield word
