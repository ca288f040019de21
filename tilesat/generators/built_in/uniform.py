"""Squares with holes anywhere: the baseline beside which the other families are hard."""

import math
from typing import ClassVar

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


class Uniform(BarFamily):
    """The family ``uniform``."""

    name = "uniform"
    summary = "Uniformly random holes: the easy baseline, which a colouring nearly always refutes."
    defaults: ClassVar = {"density": Density(0.03), "bars": BARS}

    def region(self, size: int, chance: Chance, density: float, bars: BarLengths) -> Region:
        """Keep random cells, as many as some bars could cover."""
        require_size(size, 1)
        area = size * size - hole_count(size, density)
        area -= area % math.gcd(*bars)
        is_kept = chance.permutation(size * size) < area
        return Region(is_kept.reshape(size, size), bars)


FAMILY = Uniform
