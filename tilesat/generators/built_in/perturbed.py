"""Planted regions with a few holes moved, which may or may not spoil their tilings.

A hole keeps its row and column modulo the bar lengths, so no colouring tells the difference.
"""

from typing import ClassVar

import numpy as np

from tilesat.errors import InputError
from tilesat.generators.bar_family import BARS, BarFamily, BarLengths, Density, Region
from tilesat.generators.built_in.planted import Planted
from tilesat.generators.chance import Chance
from tilesat.settings import Setting


class Perturbed(BarFamily):
    """The family ``perturbed``."""

    name = "perturbed"
    summary = "A planted region with a few holes moved to cells of the same colours."
    defaults: ClassVar = {
        "density": Density(0.07),
        "moves": Setting(2, "how many holes are moved", least=0),
        "bars": BARS,
    }

    def region(
        self, size: int, chance: Chance, density: float, moves: int, bars: BarLengths
    ) -> Region:
        """Move random holes of a planted region, each to a cell that has never been a hole."""
        grid = Planted().region(size, chance, density, bars).grid
        holes = np.argwhere(~grid)
        if moves > len(holes):
            raise InputError(f"cannot move {moves} holes, as there are only {len(holes)}")
        never_a_hole = grid.copy()
        moved = holes[chance.permutation(len(holes))[:moves]]
        for row, col in moved.tolist():
            same_colours = np.s_[row % bars.down :: bars.down, col % bars.across :: bars.across]
            places = np.argwhere(never_a_hole[same_colours]).tolist()
            if not places:
                raise InputError(
                    f"no cell has the colours of hole {[row, col]}: ask for fewer holes"
                )
            place = tuple(chance.choice(places))
            # A slice is a view, so this writes into the grid itself.
            grid[same_colours][place] = False
            never_a_hole[same_colours][place] = False
            grid[row, col] = True
        return Region(grid, bars)


FAMILY = Perturbed
