"""The centre of the linear relaxation: far quicker than the LP, if only cells constrain it."""

import numpy as np

from tilesat.algorithms.entropy import most_even_cover
from tilesat.checking.arguments import by_rounding
from tilesat.cover.placements import Placements
from tilesat.model import Array, Untileable


def centre(cover: Placements, memory: float) -> tuple[Array, Untileable | None]:
    """Return how much of each placement the most even fractional tiling has, or its nearest miss.

    With a miss come cell weights that refute the board. Every cell must be required.
    """
    uncoverable = np.bincount(cover.items, minlength=cover.n_items) == 0
    if uncoverable.any() or not cover.n_items:
        return np.zeros(cover.n_options), by_rounding(cover, np.where(uncoverable, -1.0, 0.0))
    amounts, weights = most_even_cover(cover.start, cover.items, cover.n_items, memory)
    if weights is None:
        return amounts, None
    return amounts, by_rounding(cover, weights / np.abs(weights).max())
