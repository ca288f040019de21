"""The centre of the linear relaxation: far quicker than the LP, where cells are all it has."""

import numpy as np

from tilesat.algorithms.entropy import most_even_cover
from tilesat.checking.arguments import by_rounding
from tilesat.cover.exact_cover import Placements
from tilesat.model import Array, Untileable


def centre(cover: Placements, memory: float) -> tuple[Array, Untileable | None]:
    """Return how much of each placement the most even fractional tiling has, or its nearest miss.

    With a miss come cell weights that refute the board. Every cell must be required.
    """
    bare = np.bincount(cover.items, minlength=cover.n_items) == 0
    if bare.any() or not cover.n_items:
        return np.zeros(cover.n_options), by_rounding(cover, -1.0 * bare)
    amounts, farkas = most_even_cover(cover.start, cover.items, cover.n_items, memory)
    return amounts, None if farkas is None else by_rounding(cover, farkas / np.abs(farkas).max())
