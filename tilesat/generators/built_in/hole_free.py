"""Tileable regions without holes, which Kenyon's method tiles in linear time.

A tiled square is worn away from outside, a bar at a time. Each bar that goes touches the outside,
so no hole ever opens, and the bars that stay are a tiling. Islands that come loose go too.
"""

from typing import ClassVar

import numpy as np

from tilesat.algorithms.jit import kernel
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
from tilesat.runtime import clock

#: The rounds of flips that shuffle the tiling. A round is one draw for each cell of the square.
_ROUNDS = 60


class HoleFree(BarFamily):
    """The family ``hole-free``."""

    name = "hole-free"
    summary = (
        "A randomly tiled square, less bars taken from its rim: a ragged outline and no holes."
    )
    answer = "tileable"
    known_by = "a planted tiling"
    defaults: ClassVar = {"density": Density(0.2), "bars": BARS}

    def region(self, size: int, chance: Chance, density: float, bars: BarLengths) -> Region:
        """Fill the rows with bars, shuffle them by flips, and wear the rim away."""
        require_size(size, bars.period)
        rows, cols = np.indices((size, size))
        # Horizontal bars, numbered as in `BarLengths.tiling`. The columns left over are no cells.
        owner = 2 * (rows * size + cols - cols % bars.across)
        owner[:, size - size % bars.across :] = -1
        for _ in range(_ROUNDS):
            _flip(owner, bars.across, bars.down, chance.below(size * size, size * size))
        target_area = size * size - hole_count(size, density)
        while _area(owner) > target_area:
            _erode(owner, _area(owner) - target_area, chance)
            _drop_islands(owner)
        return Region(owner >= 0, bars, bars.tiling(owner))


def _area(owner: Array) -> int:
    return int(np.count_nonzero(owner >= 0))


def _erode(owner: Array, most: int, chance: Chance) -> None:
    """Take away a random tenth of the bars on the rim, but stop once ``most`` cells are gone."""
    outside = np.pad(owner < 0, 1, constant_values=True)
    exposed = outside[:-2, 1:-1] | outside[2:, 1:-1] | outside[1:-1, :-2] | outside[1:-1, 2:]
    rim = np.unique(owner[exposed & (owner >= 0)])
    drawn = rim[chance.permutation(len(rim))[: 1 + len(rim) // 10]]
    areas = np.bincount(owner[owner >= 0])[drawn]
    area_before = np.cumsum(areas) - areas
    owner[np.isin(owner, drawn[area_before < most])] = -1


def _drop_islands(owner: Array) -> None:
    """Keep only the largest component; of equals, the first in reading order."""
    with clock.importing():
        from scipy.ndimage import label

    component, _ = label(owner >= 0)
    largest = np.bincount(component[component > 0], minlength=1).argmax()
    owner[component != largest] = -1


@kernel
def _flip(owner: Array, across: int, down: int, draws: Array) -> None:
    """Turn each drawn block of ``down`` by ``across`` cells, if parallel bars fill it exactly.

    ``owner`` is always a tiling of the same cells, numbered as in `BarLengths.tiling`.
    """
    size = len(owner)
    for corner in draws:
        row, col = corner // size, corner % size
        if row + down > size or col + across > size:
            continue
        # A bar's number says where it starts, so one cell of each bar is enough to test.
        lying, standing = True, True
        for i in range(down):
            lying &= owner[row + i, col] == 2 * (corner + i * size)
        for j in range(across):
            standing &= owner[row, col + j] == 2 * (corner + j) + 1
        if lying or standing:
            for i in range(down):
                for j in range(across):
                    turned = 2 * (corner + j) + 1 if lying else 2 * (corner + i * size)
                    owner[row + i, col + j] = turned


FAMILY = HoleFree
