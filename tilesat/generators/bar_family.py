"""What the built-in families share: each cuts a region out of a square, to be tiled by bars."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from tilesat import limits
from tilesat.arguments import number, whole, wrong
from tilesat.errors import InputError
from tilesat.generators.chance import Chance
from tilesat.generators.family import Family
from tilesat.model import Board, Instance, Piece, Tiling
from tilesat.model.arrays import Array, starts_of
from tilesat.model.catalogue import named
from tilesat.settings import Setting, parsed


class BarLengths(NamedTuple):
    """The lengths of the bar that lies ``across`` a row and of the one that runs ``down``."""

    across: int
    down: int

    def __str__(self) -> str:
        """Return the lengths as they are typed on the command line."""
        if self.across == self.down:
            return str(self.across)
        return f"{self.across},{self.down}"

    @property
    def period(self) -> int:
        """The least side of a square that either bar tiles."""
        return math.lcm(self.across, self.down)

    @property
    def pieces(self) -> tuple[Piece, ...]:
        """One bar that may turn, or two that may not."""
        if self.across == self.down:
            return named(f"I{self.across}")
        [flat] = named(f"1x{self.across}")
        [upright] = named(f"{self.down}x1")
        return tuple(Piece(bar.name, bar.cells, turn="fixed") for bar in (flat, upright))

    def tiling(self, owner: Array) -> Tiling:
        """Return the tiling that a square array describes.

        Each cell holds its bar's number: twice the flat index of the bar's first cell, plus one if
        it runs down. A hole holds -1.
        """
        cells = np.argwhere(owner >= 0)
        numbers = owner[owner >= 0]
        bars, lengths = np.unique(numbers, return_counts=True)
        names = [piece.name for piece in self.pieces]
        # With two pieces, the low bit of a bar's number is the index of its piece. With one, `bars
        # % 1` is 0 throughout.
        order = np.argsort(numbers, kind="stable")
        return Tiling.from_arrays(names, bars % len(names), starts_of(lengths), cells[order])


THREES = BarLengths(3, 3)


@dataclass(frozen=True)
class Density(Setting):
    """The parameter that says what share of the square is holes."""

    help: str = "the share of holes"

    def read(self, name: str, value: Any) -> Any:
        """Return a share. It is below 1, so that some of the square is left."""
        share = number(parsed(value, float), name)
        if not 0 <= share < 1:
            raise wrong(share, name, "the share of holes, from 0 to below 1")
        return share


class _LengthsSetting(Setting):
    """The parameter that gives one length for both bars, or a pair of lengths."""

    def read(self, name: str, value: Any) -> BarLengths:
        if isinstance(value, str):
            given = [parsed(part, int) for part in value.split(",")]
        elif isinstance(value, tuple | list):
            given = list(value)
        else:
            given = [value]
        if len(given) not in (1, 2):
            raise wrong(value, name, "one length, or two (across, down)")
        lengths = [whole(length, name, least=2) for length in given]
        return BarLengths(across=lengths[0], down=lengths[-1])


BARS = _LengthsSetting(THREES, "the length of the bars, or two lengths as ACROSS,DOWN")


class Region(NamedTuple):
    """A boolean ``grid`` of cells, the ``bars`` to tile it with, and any planted ``tiling``."""

    grid: Array
    bars: BarLengths
    tiling: Tiling | None = None


class BarFamily(Family):
    """A family of regions within a square of side ``size``, whose pieces are bars."""

    #: How the family's `answer` is known to hold for every member, unless it is ``"either"``.
    known_by = ""
    #: The method that makes a member. It takes what `build` does.
    region: Callable[..., Region]

    def build(
        self, size: int, chance: Chance, **parameters: Any
    ) -> Instance | tuple[Instance, Tiling]:
        """Return the `region` as an instance, with its tiling if one was planted."""
        limits.enforce("cells", size * size, f"the area of the {size}x{size} square")
        region = self.region(size, chance, **parameters)
        meta = {}
        if self.answer != "either":
            meta = {"status": self.answer, "known_by": self.known_by}
        instance = Instance(Board.from_grid(region.grid), region.bars.pieces, meta=meta)
        if region.tiling is None:
            return instance
        return instance, region.tiling


def hole_count(size: int, density: float) -> int:
    """Return ``density`` of the square's area, rounded down, free of floating-point error.

    >>> hole_count(10, 0.29), int(0.29 * 100)
    (29, 28)
    """
    return math.floor(Fraction(repr(density)) * size * size)


def require_size(size: int, least: int, multiple_of: int = 1) -> None:
    """Refuse a size that a construction cannot use."""
    if size >= least and size % multiple_of == 0:
        return
    if multiple_of == 1:
        raise InputError(f"the size must be at least {least}")
    raise InputError(f"the size must be a multiple of {multiple_of}, and at least {least}")
