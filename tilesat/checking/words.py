"""Boundary words, after Conway and Lagarias: an argument that no colouring and no LP can see.

The pieces are a horizontal bar of length m and a vertical bar of length n. Write a for a step along
a row and b for a step along a column, in the group where a^m = b^n = 1. A walk then spells a word,
which *cancels* if it equals 1, and is *open* otherwise.

The outline of a bar cancels. So in a connected, tiled region the word of each boundary curve is a
product of conjugates of the other curves' words. That rules out two things, each of which is a kind
of certificate.

- ``word``: just one curve has an open word.
- ``conjugacy``: just two have, and the inverse of one is not a conjugate of the other.
"""

import itertools
from collections.abc import Iterator
from typing import Literal

import numpy as np

from tilesat.model import Array
from tilesat.model.bars import Bars

#: A word as powers of the two letters: each is an axis, 0 for a or 1 for b, and an exponent.
_Word = list[tuple[int, int]]


def clash_of_words(grid: Array, bars: Bars) -> Literal["word", "conjugacy"] | None:
    """Return the kind of argument by which the words of the true cells rule a tiling out, if any.

    The cells need not be connected: two open words in different parts refute each of those parts.

    >>> bars = Bars(3, 3, ("I3", "I3"))
    >>> [clash_of_words(np.ones((rows, 4), bool), bars) for rows in (3, 4)]
    [None, 'word']
    """
    orders = bars.across, bars.down
    open_words = list(itertools.islice(filter(None, _words(grid, orders)), 3))
    if len(open_words) == 1:
        return "word"
    if len(open_words) == 2:
        first, second = open_words
        inverse = [(axis, orders[axis] - exponent) for axis, exponent in reversed(second)]
        if not _are_conjugate(first, inverse, orders):
            return "conjugacy"
    return None


def _are_conjugate(first: _Word, second: _Word, orders: tuple[int, int]) -> bool:
    """Say whether the shortest conjugates of two words are rotations of each other.

    In a free product of cyclic groups, that is just when the words are conjugate.
    """
    one, other = ("".join(map(str, _cyclically_reduced(word, orders))) for word in (first, second))
    return len(one) == len(other) and one in other + other


def cyclic_lengths(grid: Array, bars: Bars) -> list[int]:
    """Return the length of the shortest conjugate of each boundary curve's word, in powers.

    >>> ring = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], bool)
    >>> cyclic_lengths(ring, Bars(3, 3, ("I3", "I3")))
    [0, 4]
    """
    orders = bars.across, bars.down
    return [len(_cyclically_reduced(word, orders)) for word in _words(grid, orders)]


def _cyclically_reduced(word: _Word, orders: tuple[int, int]) -> _Word:
    """Return a reduced word's shortest conjugate: merge its ends while they are of one letter."""
    word = list(word)
    while len(word) > 1:
        axis, first_exponent = word[0]
        last_axis, last_exponent = word[-1]
        if axis != last_axis:
            break
        word.pop()
        exponent = (first_exponent + last_exponent) % orders[axis]
        if exponent == 0:
            del word[0]
        else:
            word[0] = axis, exponent
    return word


def _words(grid: Array, orders: tuple[int, int]) -> Iterator[_Word]:
    """Yield each boundary curve's reduced word. Cells that share only a corner are not joined.

    ``orders`` is (m, n). Cells are numbered row by row, and a vertex has the number of the cell
    whose top left corner it is. Headings 0 to 3 are +col, +row, -col and -row. The walk keeps the
    region on its inner side, which at heading 0 is the row below.
    """
    padded = np.ascontiguousarray(np.pad(grid > 0, 1))
    width = padded.shape[1]
    present = padded.ravel().data
    # By heading: from a vertex to the next, and to the cell ahead of it on the inner side.
    moves = (1, width, -1, -width)
    inner_ahead = (0, -1, -1 - width, -width)
    # Every curve runs along the top of some cell, and walks that edge at heading 0.
    top_edges = width + np.flatnonzero(padded[1:] & ~padded[:-1])
    walked = set()  # The top edges, by the vertex at which they begin.
    for origin in top_edges.tolist():
        if origin in walked:
            continue
        vertex = origin
        heading = 0
        word: _Word = []
        while heading != 0 or vertex not in walked:
            if heading == 0:
                walked.add(vertex)
            axis = heading % 2
            exponent = 1 if heading < 2 else -1
            # Keep the word reduced: merge powers of one letter, and drop a power that comes to 1.
            if word and word[-1][0] == axis:
                exponent += word.pop()[1]
            exponent %= orders[axis]
            if exponent != 0:
                word.append((axis, exponent))
            vertex += moves[heading]
            # Follow the boundary: turn inwards at a convex corner, and outwards at a concave
            # corner.
            outwards = (heading - 1) % 4
            if not present[vertex + inner_ahead[heading]]:
                heading = (heading + 1) % 4
            elif present[vertex + inner_ahead[outwards]]:
                heading = outwards
        yield word
