"""Squares with single holes scattered over them.

Give a cell the class (row mod down, column mod across). A bar covers one whole line of classes, so
a tileable region is a sum of such lines: for 3-bars, that is the two diagonal colourings.
"""

import math

import numpy as np

from tilesat.errors import InputError
from tilesat.generators.chance import Chance
from tilesat.generators.family import THREES, Bars, Region, hole_count, require_size
from tilesat.model import Array


def uniform(size: int, chance: Chance, *, density: float = 0.03, bars: Bars = THREES) -> Region:
    """Uniformly random holes: the easy baseline, which a colouring nearly always refutes."""
    require_size(size, 1)
    area = size * size - hole_count(size, density)
    area -= area % math.gcd(*bars)
    return Region((chance.permutation(size * size) < area).reshape(size, size), bars)


def spaced(size: int, chance: Chance, *, density: float = 0.03, bars: Bars = THREES) -> Region:
    """Single holes, apart from each other and from the border, that balance every colouring."""
    require_size(size, 4 * max(bars), bars.period)
    target = hole_count(size, density)
    # A small square can run out of room by bad luck, so it gets more attempts.
    for _ in range(1 + 20_000 // size**2):
        grid = np.ones((size, size), bool)
        if (holes := _scatter(grid, target, chance, bars)) >= target:
            return Region(grid, bars)
    raise InputError(
        f"room for holes runs out near density {holes / size**2:.3f}, below {density}: "
        "ask for fewer holes or a larger size"
    )


def _scatter(grid: Array, target: int, chance: Chance, bars: Bars) -> int:
    """Make holes, a line of classes at a time, up to ``target`` or a jam. Return how many."""
    margin = max(bars)
    inner = np.argwhere(grid[margin:-margin, margin:-margin]) + margin
    untried: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for row, col in inner[chance.permutation(len(inner))].tolist():
        untried.setdefault((row % bars.down, col % bars.across), []).append((row, col))
    lines = [[(r, c) for c in range(bars.across)] for r in range(bars.down)]
    lines += [[(r, c) for r in range(bars.down)] for c in range(bars.across)]

    def punch(cells: list[tuple[int, int]]) -> bool:
        while cells:
            row, col = cells.pop()
            if grid[row - 1 : row + 2, col - 1 : col + 2].all():
                grid[row, col] = False
                return True
        return False

    holes = 0
    while holes < target:
        line = chance.choice(lines)
        if not all(punch(untried[kind]) for kind in line):
            break
        holes += len(line)
    return holes
