"""The maximum-entropy solution of the linear relaxation, which is called its *centre*.

It is far quicker to find than a solution by the LP, but knows only the constraints of the cells,
and no piece counts.
"""

import numpy as np

from tilesat.algorithms.entropy import most_even_cover
from tilesat.checking.arguments import by_rounding
from tilesat.cover.placements import Placements
from tilesat.model import Array, Untileable


def centre(cover: Placements, memory: float) -> tuple[Array, Untileable | None]:
    """Return the amount of each placement in the centre, and a refutation if one was found.

    If there is no fractional tiling, the amounts are only where the search stopped, and the
    refutation is by cell weights. Every cell must be required.
    """
    uncoverable = np.bincount(cover.items, minlength=cover.n_items) == 0
    if uncoverable.any() or not cover.n_items:
        # A weight of -1 on the cells that no placement covers refutes the board by itself.
        return np.zeros(cover.n_options), by_rounding(cover, np.where(uncoverable, -1.0, 0.0))
    amounts, weights = most_even_cover(cover.start, cover.items, cover.n_items, memory)
    if weights is None:
        return amounts, None
    return amounts, by_rounding(cover, weights / np.abs(weights).max())
