"""Twisted squares with one hole, which hides the twist from every short argument that tilesat has.

If bars tile a region with one hole, the word of its outline is conjugate to that of the hole. Round
a single cell that word is a commutator, of four letters. So no tiling exists if the shortest
conjugate of the outline's word has any other length. The hole and two more notches lie in three
classes of one row, so every colouring is still balanced.
"""

from tilesat.checking.words import cyclic_lengths
from tilesat.generators.chance import Chance
from tilesat.generators.family import THREES, Region
from tilesat.generators.twisted import twisted
from tilesat.model import bars


def pierced(size: int, chance: Chance) -> Region:
    """A twisted square with two more notches, and one hole whose word is not the outline's."""
    middle = range(size // 3, 2 * size // 3)
    while True:
        grid = twisted(size, chance).grid
        inner, *notches = chance.permutation(3).tolist()
        row = chance.choice([row for row in middle if row % 3 == 2])
        grid[row, chance.choice([col for col in middle if col % 3 == inner])] = False
        for half, kind in zip(
            (range(1, size // 2 - 1), range(size // 2 + 1, size - 1)), notches, strict=True
        ):
            grid[-1, chance.choice([col for col in half if col % 3 == kind])] = False
        outline, hole = cyclic_lengths(grid, bars.Bars(3, 3, ("I3", "I3")))
        if outline != hole:
            return Region(grid, THREES, "untileable", "its two boundary words")
