"""Orders in which to sweep a board, and the frontier that each leaves.

An order is a permutation of the items: ``order[i]`` is the item that step ``i`` visits.
"""

import itertools

import numpy as np

from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.placements import Placements
from tilesat.model import Array


def along_axes(cells: Array) -> list[Array]:
    """Return a lexicographic order of the cells for each order of the axes, row by row first."""
    axes = itertools.permutations(range(cells.shape[1]))
    return [np.lexsort(cells.T[list(each)[::-1]]) for each in axes]  # Its last key is the main one.


def along_diagonals(cells: Array) -> list[Array]:
    """Return the two orders that go diagonal by diagonal, from either top corner.

    On a diagonal, the sum of the other coordinates plus (or minus) the last one is constant.
    """
    rest = cells[:, :-1].sum(axis=1)
    return [np.lexsort((*cells.T[::-1], rest + sign * cells[:, -1])) for sign in (1, -1)]


def frontier(cover: ExactCover, order: Array | None = None) -> Array:
    """Return the width of the frontier after each step of a sweep.

    An option is decided at the step of its first item. The width counts the items ahead that
    decided options may cover, and the constraints that have both decided and undecided options.

    >>> from tilesat import load
    >>> from tilesat.cover.placing import placements
    >>> int(frontier(placements(load("9x4", "I2"))).max())
    4
    """
    items = cover.items if order is None else np.argsort(order)[cover.items]
    # An item joins the frontier at the first step of any option that holds it.
    joins_at = np.arange(cover.n_items)
    if cover.n_options:
        first_step = np.minimum.reduceat(items, cover.start[:-1])
        np.minimum.at(joins_at, items, np.repeat(first_step, np.diff(cover.start)))
    change = np.bincount(joins_at, minlength=cover.n_items) - 1  # Each step takes one item out.
    for literals, _, _ in cover.constraints:
        if literals:
            steps = first_step[np.abs(literals) - 1]
            change[steps.min()] += 1
            change[steps.max()] -= 1
    return np.cumsum(change)


def narrowest_reading(cover: Placements) -> Array:
    """Return the reading order whose frontier is narrowest on average."""
    return min(along_axes(cover.cells), key=lambda order: int(frontier(cover, order).sum()))


def along_short_side(cover: Placements) -> Placements:
    """Return the cover with its cells in the order of `narrowest_reading`."""
    return cover.reordered(narrowest_reading(cover))
