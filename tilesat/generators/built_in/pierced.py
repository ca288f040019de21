"""Twisted squares with one hole, so that no single boundary word refutes them.

If bars tile a region with one hole, the word of its outline is conjugate to that of the hole. Round
a single cell that word is a commutator, of four letters. So no tiling exists if the shortest
conjugate of the outline's word has any other length. The hole and two more notches lie in three
classes of one row, so every colouring is still balanced.

The words and the twist are explained in `twisted`. The *class* of a row or column is its number
modulo 3.
"""

from tilesat.checking.words import cyclic_lengths
from tilesat.generators.bar_family import (
    THREES,
    BarFamily,
    Region,
)
from tilesat.generators.built_in.twisted import Twisted
from tilesat.generators.chance import Chance
from tilesat.model import Array
from tilesat.model.bars import Bars


class Pierced(BarFamily):
    """The family ``pierced``."""

    name = "pierced"
    summary = (
        "A twisted square with two more notches, and one hole whose word is not the outline's."
    )
    answer = "untileable"
    known_by = "its two boundary words"

    def region(self, size: int, chance: Chance) -> Region:
        """Pierce twisted squares, until the two words of one differ in length."""
        while True:
            grid = Twisted().region(size, chance, density=0.0, bars=THREES).grid
            _pierce(grid, chance)
            outline_length, hole_length = cyclic_lengths(grid, Bars(3, 3, ("I3", "I3")))
            if outline_length != hole_length:
                return Region(grid, THREES)


def _pierce(grid: Array, chance: Chance) -> None:
    """Make a hole in the middle third, and a notch in each half of the bottom row."""

    def draw(lines: range, residue: int) -> int:
        return chance.choice([line for line in lines if line % 3 == residue])

    size = len(grid)
    hole_class, left_class, right_class = chance.permutation(3).tolist()
    middle = range(size // 3, 2 * size // 3)
    row = draw(middle, 2)  # The bottom row's class, as the size is a multiple of 3.
    col = draw(middle, hole_class)
    grid[row, col] = False
    grid[-1, draw(range(1, size // 2 - 1), left_class)] = False
    grid[-1, draw(range(size // 2 + 1, size - 1), right_class)] = False


FAMILY = Pierced
