"""Regions made by packing bars at random and keeping what they cover.

A greedy packing jams with many holes, which then give the tiling away. Letting a new bar knock out
one old bar makes the holes wander until they meet and are filled, and erases the packing's history.
"""

import numpy as np

from tilesat.algorithms.jit import kernel
from tilesat.errors import InputError
from tilesat.generators.chance import Chance
from tilesat.generators.family import THREES, Bars, Region, hole_count, require_size
from tilesat.model import Array

#: A round is one draw for each cell of the square.
_ROUNDS, _MOST_ROUNDS = 60, 3000
#: The owner of a cell that no bar may cover.
OUTSIDE = -2


def planted(size: int, chance: Chance, *, density: float = 0.05, bars: Bars = THREES) -> Region:
    """The cells covered by a well-shuffled packing of bars."""
    require_size(size, max(bars))
    owner, holes = np.full(size * size, -1, np.int64), size * size
    # The last bar may overshoot, so as few holes as the areas allow must always be enough.
    target = max(hole_count(size, density), size * size % np.gcd(*bars))
    for done in range(1, _MOST_ROUNDS + 1):
        draws = chance.below(2 * size * size, size * size)
        holes = knock(owner, size, bars.across, bars.down, draws, holes, target)
        if done >= _ROUNDS and holes <= target:
            square = owner.reshape(size, size)
            return Region(square >= 0, bars, "tileable", "a planted tiling", bars.tiling(square))
    raise InputError(
        f"the packing jams at density {holes / size**2:.4f}, above {density}: ask for more holes"
    )


def perturbed(
    size: int, chance: Chance, *, density: float = 0.07, moves: int = 2, bars: Bars = THREES
) -> Region:
    """A planted region with a few holes moved to cells of the same colours.

    A hole keeps its row and column modulo the bar lengths, so no colouring tells the difference.
    """
    grid = planted(size, chance, density=density, bars=bars).grid
    holes, vacant = np.argwhere(~grid), grid.copy()
    if moves > len(holes):
        raise InputError(f"cannot move {moves} holes, as there are only {len(holes)}")
    for row, col in holes[chance.permutation(len(holes))[:moves]].tolist():
        alike = np.s_[row % bars.down :: bars.down, col % bars.across :: bars.across]
        places = np.argwhere(vacant[alike]).tolist()
        if not places:
            raise InputError(f"no cell has the colours of hole {[row, col]}: ask for fewer holes")
        place = tuple(chance.choice(places))
        grid[alike][place] = vacant[alike][place] = False
        grid[row, col] = True
    return Region(grid, bars)


@kernel
def knock(
    owner: Array, size: int, across: int, down: int, draws: Array, holes: int, target: int
) -> int:
    """Try each drawn bar, and return the number of holes left.

    ``owner`` is always a packing, numbered as in `Bars.tiling`. A bar is added if it is free and
    there are more than ``target`` holes, and takes the place of another if it meets only that.
    """
    for bar in draws:
        first = bar >> 1
        step, length = (size, down) if bar & 1 else (1, across)
        if (first // size if bar & 1 else first % size) + length > size:
            continue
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
