"""Tileable regions whose every tiling must keep an order that no linear argument sees.

Shift each column of upright bars by 0, 1 or 2 cells. The upper edge then spells a long word in the
group of Conway and Lagarias, and the lower edge spells it backwards. A tiling has to pair each
letter with its twin across the whole board, which belief propagation cannot arrange. Flips then
hide the columns. Last, a few bars become holes, which wander far enough to fall apart into single
cells and stall clause learning, but not so far as to reach the edges and undo the word.
"""

import numpy as np

from tilesat.algorithms.jit import kernel
from tilesat.generators.chance import Chance
from tilesat.generators.family import THREES, Region, hole_count, require_size
from tilesat.generators.planted import OUTSIDE, knock
from tilesat.model import Array

#: A round is one draw for each cell of the square.
_FLIPPING_ROUNDS, _WANDERING_ROUNDS = 1000, 8


def sheared(size: int, chance: Chance, *, density: float = 0.02) -> Region:
    """Shifted columns of 3-bars, shuffled by flips, with a few holes that have wandered."""
    require_size(size, 12)
    rows, columns = np.indices((size, size))
    depth = rows - chance.below(3, size)
    inside = (depth >= 0) & (depth < (size - 2) // 3 * 3)
    owner = np.where(inside, 2 * ((rows - depth % 3) * size + columns) + 1, OUTSIDE)
    for _ in range(_FLIPPING_ROUNDS):
        _flip(owner, chance.below((size - 2) ** 2, size * size))
    bars = np.unique(owner[inside])
    owner[
        np.isin(owner, bars[chance.permutation(len(bars))[: hole_count(size, density) // 3]])
    ] = -1
    for _ in range(_WANDERING_ROUNDS):
        knock(owner.ravel(), size, 3, 3, chance.below(2 * size * size, size * size), 0, size * size)
    return Region(owner >= 0, THREES, "tileable", "a planted tiling", THREES.tiling(owner))


@kernel
def _flip(owner: Array, draws: Array) -> None:
    """Turn each drawn 3x3 block that three bars fill. ``owner`` is as in `Bars.tiling`."""
    size = len(owner)
    for draw in draws:
        row, col = divmod(draw, size - 2)
        first, flat, upright = row * size + col, True, True
        for k in range(3):
            flat &= owner[row + k, col] == 2 * (first + k * size)
            upright &= owner[row, col + k] == 2 * (first + k) + 1
        for k in range(3 * (flat or upright)):
            if flat:
                owner[row : row + 3, col + k] = 2 * (first + k) + 1
            else:
                owner[row + k, col : col + 3] = 2 * (first + k * size)
