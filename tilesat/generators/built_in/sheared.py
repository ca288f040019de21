"""Tileable regions whose every tiling must keep an order that no linear argument sees.

Shift each column of upright bars by 0, 1 or 2 cells. The upper edge then spells a long word in the
group of Conway and Lagarias, and the lower edge spells it backwards. A tiling has to pair each
letter with its twin across the whole board, which belief propagation cannot arrange. Flips then
hide the columns. Last, a few bars become holes, which wander far enough to fall apart into single
cells and stall clause learning, but not so far as to reach the edges and undo the word.
"""

from typing import ClassVar

import numpy as np

from tilesat.algorithms.jit import kernel
from tilesat.generators.bar_family import (
    THREES,
    BarFamily,
    Density,
    Region,
    hole_count,
    require_size,
)
from tilesat.generators.built_in.planted import OUTSIDE, knock
from tilesat.generators.chance import Chance
from tilesat.model import Array

#: The rounds of flips that hide the columns. A round is one draw for each cell of the square.
_FLIPPING_ROUNDS = 1000
#: The rounds for which the holes wander.
_WANDERING_ROUNDS = 8


class Sheared(BarFamily):
    """The family ``sheared``."""

    name = "sheared"
    summary = "Shifted columns of 3-bars, shuffled by flips, with a few holes that have wandered."
    answer = "tileable"
    known_by = "a planted tiling"
    defaults: ClassVar = {"density": Density(0.02)}

    def region(self, size: int, chance: Chance, density: float) -> Region:
        """Shift the columns, flip blocks, take bars out, and let their holes wander."""
        require_size(size, 12)
        area = size * size
        rows, columns = np.indices((size, size))
        # How far each cell lies below the top of its column, which is shifted down by 0 to 2.
        depth = rows - chance.below(3, size)
        # The greatest multiple of 3 that leaves room for that shift.
        column_height = (size - 2) // 3 * 3
        inside = (depth >= 0) & (depth < column_height)
        first_cell = (rows - depth % 3) * size + columns
        # Vertical bars, numbered as in `BarLengths.tiling`.
        owner = np.where(inside, 2 * first_cell + 1, OUTSIDE)

        for _ in range(_FLIPPING_ROUNDS):
            _flip(owner, chance.below((size - 2) ** 2, area))

        bars = np.unique(owner[inside])
        n_removed = hole_count(size, density) // 3
        removed = bars[chance.permutation(len(bars))[:n_removed]]
        owner[np.isin(owner, removed)] = -1

        for _ in range(_WANDERING_ROUNDS):
            # With no holes counted, and the whole area as the target, no bar is ever added.
            knock(owner.ravel(), size, 3, 3, chance.below(2 * area, area), 0, area)
        return Region(owner >= 0, THREES, THREES.tiling(owner))


@kernel
def _flip(owner: Array, draws: Array) -> None:
    """Turn each drawn 3x3 block that three bars fill. ``owner`` is as in `BarLengths.tiling`."""
    size = len(owner)
    for draw in draws:
        row, col = divmod(draw, size - 2)
        first, flat, upright = row * size + col, True, True
        for k in range(3):
            flat &= owner[row + k, col] == 2 * (first + k * size)
            upright &= owner[row, col + k] == 2 * (first + k) + 1
        # This loop is empty unless the bars all lie flat or all stand upright.
        for k in range(3 * (flat or upright)):
            if flat:
                owner[row : row + 3, col + k] = 2 * (first + k) + 1
            else:
                owner[row + k, col : col + 3] = 2 * (first + k * size)


FAMILY = Sheared
