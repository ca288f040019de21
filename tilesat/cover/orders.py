"""Orders in which to sweep a board, and the frontier that each leaves."""

import itertools

import numpy as np

from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.placements import Placements
from tilesat.model import Array


def along_axes(cells: Array) -> list[Array]:
    """Return the reading orders of some cells, for each order of the axes; rows come first."""
    axes = itertools.permutations(range(cells.shape[1]))
    return [np.lexsort(cells.T[list(each)[::-1]]) for each in axes]


def along_diagonals(cells: Array) -> list[Array]:
    """Return the orders that go by diagonals of the last two axes, from either top corner."""
    rest = cells[:, :-1].sum(axis=1)
    return [np.lexsort((*cells.T[::-1], rest + sign * cells[:, -1])) for sign in (1, -1)]


def frontier(cover: ExactCover, order: Array | None = None) -> Array:
    """Return, for each step of a sweep, how many items ahead may be covered, or constraints open.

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
    """Return the reading order with the least frontier."""
    return min(along_axes(cover.cells), key=lambda order: int(frontier(cover, order).sum()))


def along_short_side(cover: Placements) -> Placements:
    """Return the cover in that order."""
    return cover.reordered(narrowest_reading(cover))
