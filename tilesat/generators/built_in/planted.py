"""Regions made by packing bars at random and keeping what they cover.

A greedy packing jams with many holes, which then give the tiling away. Letting a new bar knock out
one old bar makes the holes wander until they meet and are filled, and erases the packing's history.
"""

from typing import ClassVar

import numpy as np

from tilesat.algorithms.jit import kernel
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

#: The rounds that shuffle a packing. A round is one draw for each cell of the square.
_ROUNDS = 60
#: A packing that has too many holes after so many rounds has jammed.
_MOST_ROUNDS = 3000
#: The owner of a cell that no bar may cover.
OUTSIDE = -2


class Planted(BarFamily):
    """The family ``planted``."""

    name = "planted"
    summary = "The cells covered by a well-shuffled packing of bars."
    answer = "tileable"
    known_by = "a planted tiling"
    defaults: ClassVar = {"density": Density(0.05), "bars": BARS}

    def region(self, size: int, chance: Chance, density: float, bars: BarLengths) -> Region:
        """Knock bars into an empty square, until they are shuffled and the holes few enough."""
        require_size(size, max(bars))
        area = size * size
        owner = np.full(area, -1, np.int64)
        holes = area
        # Bars cover a multiple of the gcd of their lengths, so the target can be no lower than the
        # remainder that this leaves.
        target = max(hole_count(size, density), area % np.gcd(*bars))
        for rounds in range(1, _MOST_ROUNDS + 1):
            # Each draw is a bar's number: twice its first cell, plus one if it runs down.
            draws = chance.below(2 * area, area)
            holes = knock(owner, size, bars.across, bars.down, draws, holes, target)
            if rounds >= _ROUNDS and holes <= target:
                square = owner.reshape(size, size)
                return Region(square >= 0, bars, bars.tiling(square))
        raise InputError(
            f"the packing jams at density {holes / area:.4f}, above {density}: ask for more holes"
        )


@kernel
def knock(
    owner: Array, size: int, across: int, down: int, draws: Array, holes: int, target: int
) -> int:
    """Try each drawn bar, and return the number of holes left.

    ``owner`` is always a packing, flattened and numbered as in `BarLengths.tiling`. A bar that
    overlaps no other is added, and a bar that overlaps just one takes its place. A move that would
    lower the number of ``holes`` is made only while that number is above ``target``.
    """
    for bar in draws:
        first = bar >> 1
        step, length = (size, down) if bar & 1 else (1, across)
        # Skip a bar that would stick out of the square.
        if (first // size if bar & 1 else first % size) + length > size:
            continue
        # `met` is the old bar in the way, if any. The new bar is `crowded` if it overlaps two bars,
        # or a cell that is outside.
        met, crowded = -1, False
        for cell in range(first, first + step * length, step):
            crowded |= owner[cell] == OUTSIDE
            if owner[cell] >= 0:
                crowded |= met >= 0 and owner[cell] != met
                met = owner[cell]
        if crowded or (met < 0 and holes <= target):
            continue
        if met >= 0:
            old_step, old_length = (size, down) if met & 1 else (1, across)
            if length > old_length and holes <= target:
                continue
            owner[met >> 1 : (met >> 1) + old_step * old_length : old_step] = -1
            holes += old_length
        owner[first : first + step * length : step] = bar
        holes -= length
    return holes


FAMILY = Planted
