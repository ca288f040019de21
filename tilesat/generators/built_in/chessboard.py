"""The mutilated chessboard, which dominoes do not tile.

The lost corners share a colour, yet a domino covers one cell of each. An odd size leaves an odd
area.
"""

import numpy as np

from tilesat.generators.bar_family import BarFamily, BarLengths, Region, require_size
from tilesat.generators.chance import Chance


class Chessboard(BarFamily):
    """The family ``chessboard``."""

    name = "chessboard"
    summary = "The mutilated chessboard for dominoes: a square without two opposite corners."
    answer = "untileable"
    known_by = "a colouring"
    seeded = False

    def region(self, size: int, chance: Chance) -> Region:
        """Remove the first cell and the last."""
        require_size(size, 2)
        grid = np.ones((size, size), bool)
        grid[0, 0] = False
        grid[-1, -1] = False
        return Region(grid, BarLengths(2, 2))


FAMILY = Chessboard
