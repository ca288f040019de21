"""Squares with single holes scattered over them.

Give a cell the class (row mod down, column mod across), so that the classes form a small table. A
bar covers one whole *line* of that table, a row or a column. So the cells of a tileable region,
counted by class, are a sum of such lines. For 3-bars, this says that both diagonal colourings are
balanced. The holes are made a line at a time, which keeps that true.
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

#: A small square can run out of room by bad luck. It is tried again, up to so many cells in all.
_RETRY_CELLS = 20_000


class Spaced(BarFamily):
    """The family ``spaced``."""

    name = "spaced"
    summary = (
        "Single holes, apart from each other and from the border, that balance every colouring."
    )
    defaults: ClassVar = {"density": Density(0.03), "bars": BARS}

    def region(self, size: int, chance: Chance, density: float, bars: BarLengths) -> Region:
        """Scatter holes over a square, and start again if they jam."""
        require_size(size, 4 * max(bars), multiple_of=bars.period)
        target = hole_count(size, density)
        for _ in range(1 + _RETRY_CELLS // size**2):
            grid = np.ones((size, size), bool)
            holes = _scatter(grid, target, chance, bars)
            if holes >= target:
                return Region(grid, bars)
        raise InputError(
            f"room for holes runs out near density {holes / size**2:.3f}, below {density}: "
            "ask for fewer holes or a larger size"
        )


def _scatter(grid: Array, target: int, chance: Chance, bars: BarLengths) -> int:
    """Make holes, a line of classes at a time, up to ``target`` or a jam. Return how many."""
    margin = max(bars)
    inner = np.argwhere(grid[margin:-margin, margin:-margin]) + margin
    # The cells of each class that may yet become holes, in random order.
    untried: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for row, col in inner[chance.permutation(len(inner))].tolist():
        untried.setdefault((row % bars.down, col % bars.across), []).append((row, col))
    lines = [[(r, c) for c in range(bars.across)] for r in range(bars.down)]
    lines += [[(r, c) for r in range(bars.down)] for c in range(bars.across)]
    holes = 0
    while holes < target:
        line = chance.choice(lines)
        for cell_class in line:
            if not _punch(grid, untried[cell_class]):
                return holes
        holes += len(line)
    return holes


def _punch(grid: Array, cells: list[tuple[int, int]]) -> bool:
    """Pop ``cells`` until one touches no hole, and make that a hole. Say whether any did."""
    while cells:
        row, col = cells.pop()
        if grid[row - 1 : row + 2, col - 1 : col + 2].all():
            grid[row, col] = False
            return True
    return False


FAMILY = Spaced
