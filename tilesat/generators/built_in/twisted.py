"""Notched squares that no colouring or LP refutes, yet bars cannot tile.

Read a step right as a and a step up as b, in the group where a^across = b^down = 1. The walk round
a bar reads 1, and hence so does the walk round any hole-free region that bars tile (Conway and
Lagarias). The square reads 1, and a notch in its top row, in a column of class c, contributes
g(c) = a^c [a, b] a^-c. These elements are free but for one relation, g(0) g(1) ... = 1, which is a
bar cut out. One notch of each class balances every colouring in any order, since colourings see
only the abelian part of the group; but the walk reads 1 only if the order is cyclic.

Here 1 is the identity, [a, b] is the commutator of a and b, and the *class* of a column is its
number modulo ``across``. An order is *cyclic* if it is a rotation of 0, 1, 2, ...
"""

from typing import ClassVar

import numpy as np

from tilesat.errors import InputError
from tilesat.generators.bar_family import (
    BARS,
    BarFamily,
    BarLengths,
    Density,
    Region,
    hole_count,
    require_size,
)
from tilesat.generators.chance import Chance
from tilesat.model import Array


class Twisted(BarFamily):
    """The family ``twisted``.

    ``density`` adds holes shaped like bars, which cannot help: a tiling would extend over them.
    """

    name = "twisted"
    summary = "A square with notches that balance every colouring but lie in the wrong order."
    answer = "untileable"
    known_by = "its boundary word"
    defaults: ClassVar = {"density": Density(0.0), "bars": BARS}

    def region(self, size: int, chance: Chance, density: float, bars: BarLengths) -> Region:
        """Notch the top row once for each class of column, and then cut bars out."""
        n_notches = bars.across
        if n_notches < 3:
            raise InputError("the bar across must be 3 or longer: two notches have no wrong order")
        # Each notch has its own stretch of the top row. A stretch needs a column of every class,
        # and a spare column at either end, which keeps notches from touching.
        least_width = n_notches * (n_notches + 2)
        least_size = (least_width + bars.period - 1) // bars.period * bars.period
        require_size(size, least_size, multiple_of=bars.period)
        grid = np.ones((size, size), bool)
        for i, column_class in enumerate(_wrong_order(n_notches, chance)):
            stretch = range(i * size // n_notches + 1, (i + 1) * size // n_notches - 1)
            columns = [col for col in stretch if col % n_notches == column_class]
            grid[0, chance.choice(columns)] = False
        more_holes = hole_count(size, density) - n_notches
        if more_holes > 0:
            _cut_bars(grid, more_holes, chance, bars)
        return Region(grid, bars)


def _wrong_order(n: int, chance: Chance) -> list[int]:
    """Return the numbers below ``n`` in a random order that is not cyclic."""
    order: list[int] = chance.permutation(n).tolist()
    cyclic = [(order[0] + i) % n for i in range(n)]
    if order == cyclic:
        order.reverse()
    return order


def _cut_bars(grid: Array, holes: int, chance: Chance, bars: BarLengths) -> None:
    """Make at least ``holes`` more holes, as bars that lie a bar's length from any other hole."""
    gap = max(bars)
    for bar in chance.permutation(2 * grid.size).tolist():
        first_cell, runs_down = divmod(bar, 2)
        row, col = divmod(first_cell, len(grid))
        rows, cols = (bars.down, 1) if runs_down else (1, bars.across)
        around = grid[max(0, row - gap) : row + rows + gap, max(0, col - gap) : col + cols + gap]
        # Near the border the slice is cut short, so this also keeps the bar away from the border.
        is_clear = around.sum() == (rows + 2 * gap) * (cols + 2 * gap)
        if is_clear:
            grid[row : row + rows, col : col + cols] = False
            holes -= rows * cols
            if holes <= 0:
                return
    raise InputError(f"room for holes runs out at density {1 - grid.mean():.4f}: ask for fewer")


FAMILY = Twisted
