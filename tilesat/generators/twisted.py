"""Notched squares that no colouring or LP refutes, yet bars cannot tile.

Read a step right as a and a step up as b, in the group where a^across = b^down = 1. The walk round
a bar reads 1, and hence so does the walk round any hole-free region that bars tile (Conway and
Lagarias). The square reads 1, and a notch in its top row, in a column of class c, contributes
g(c) = a^c [a, b] a^-c. These elements are free but for one relation, g(0) g(1) ... = 1, which is a
bar cut out. One notch of each class balances every colouring in any order, since colourings see
only the abelian part of the group; but the walk reads 1 only if the order is cyclic.
"""

import numpy as np

from tilesat.errors import InputError
from tilesat.generators.chance import Chance
from tilesat.generators.family import THREES, Bars, Region, hole_count, require_size
from tilesat.model import Array


def twisted(size: int, chance: Chance, *, density: float = 0.0, bars: Bars = THREES) -> Region:
    """A square with notches that balance every colouring but lie in the wrong order.

    ``density`` adds holes shaped like bars, which cannot help: a tiling would extend over them.
    """
    k = bars.across
    if k < 3:
        raise InputError("the bar across must be 3 or longer: two notches have no wrong order")
    require_size(size, -(-k * (k + 2) // bars.period) * bars.period, bars.period)
    classes = chance.permutation(k).tolist()
    if all((c - classes[0]) % k == i for i, c in enumerate(classes)):
        classes.reverse()
    grid = np.ones((size, size), bool)
    for i, kind in enumerate(classes):
        stretch = range(i * size // k + 1, (i + 1) * size // k - 1)
        grid[0, chance.choice([col for col in stretch if col % k == kind])] = False
    _cut_bars(grid, hole_count(size, density) - k, chance, bars)
    return Region(grid, bars, "untileable", "its boundary word")


def _cut_bars(grid: Array, holes: int, chance: Chance, bars: Bars) -> None:
    """Make at least ``holes`` more holes, as bars that lie a bar's length from any other hole."""
    size, gap = len(grid), max(bars)
    for bar in chance.permutation(2 * grid.size).tolist() if holes > 0 else ():
        row, col = divmod(bar // 2, size)
        rows, cols = (bars.down, 1) if bar % 2 else (1, bars.across)
        around = grid[max(0, row - gap) : row + rows + gap, max(0, col - gap) : col + cols + gap]
        if around.sum() == (rows + 2 * gap) * (cols + 2 * gap):
            grid[row : row + rows, col : col + cols] = False
            holes -= rows * cols
            if holes <= 0:
                break
    if holes > 0:
        raise InputError(f"room for holes runs out at density {1 - grid.mean():.4f}: ask for fewer")
