"""Squares that lack a few cells of one colour.

A colouring, and so the linear relaxation, refutes them at once. Resolution cannot count, so they
separate the solvers that have an LP from those that have not.
"""

import itertools
from typing import ClassVar

import numpy as np

from tilesat.errors import InputError
from tilesat.generators.bar_family import (
    BARS,
    BarFamily,
    BarLengths,
    Region,
    require_size,
)
from tilesat.generators.chance import Chance


class Mutilated(BarFamily):
    """The family ``mutilated``.

    Weigh cell (r, c) by u^r w^c, where u and w are primitive roots of unity of the orders ``down``
    and ``across``. Each bar weighs 0, and so does the square. But each missing cell weighs 1, so
    the region does not weigh 0, as it would if bars tiled it.
    """

    name = "mutilated"
    summary = "A square less one bar's worth of far-apart cells, all of one colour."
    answer = "untileable"
    known_by = "a colouring"
    seeded = False
    defaults: ClassVar = {"bars": BARS}

    def region(self, size: int, chance: Chance, bars: BarLengths) -> Region:
        """Make holes on a lattice of cells of one colour, at its corners first."""
        step = bars.period
        require_size(size, 4 * step, multiple_of=step)
        lattice = range(step, size - step, step)
        corners = itertools.product((lattice[0], lattice[-1]), repeat=2)
        places = list(dict.fromkeys([*corners, *itertools.product(lattice, repeat=2)]))
        n_holes = max(bars)
        if len(places) < n_holes:
            raise InputError(f"there is no room for {n_holes} holes of one colour")
        grid = np.ones((size, size), bool)
        for cell in places[:n_holes]:
            grid[cell] = False
        return Region(grid, bars)


FAMILY = Mutilated
