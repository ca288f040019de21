"""What a family is: a function from a size, a `Chance` and parameters to a `Region`."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, NamedTuple

import numpy as np

from tilesat.errors import InputError
from tilesat.model import Piece, Tiling
from tilesat.model.arrays import Array, starts_of
from tilesat.model.catalogue import named

Status = Literal["tileable", "untileable", "open"]


class Bars(NamedTuple):
    """The lengths of the bar that lies ``across`` a row and of the one that runs ``down``."""

    across: int
    down: int

    @property
    def period(self) -> int:
        """The least side of a square that either bar tiles."""
        return math.lcm(*self)

    @property
    def pieces(self) -> tuple[Piece, ...]:
        """One bar that may turn, or two that may not."""
        if self.across == self.down:
            return named(f"I{self.across}")
        (flat,), (upright,) = named(f"1x{self.across}"), named(f"{self.down}x1")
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
        order = np.argsort(numbers, kind="stable")
        return Tiling.from_arrays(names, bars % len(names), starts_of(lengths), cells[order])


THREES = Bars(3, 3)


class Region(NamedTuple):
    """A boolean ``grid`` of cells, with what its construction says about tiling it by ``bars``."""

    grid: Array
    bars: Bars
    status: Status = "open"
    known_by: str = ""
    tiling: Tiling | None = None


@dataclass(frozen=True)
class Family:
    """A named construction. ``answer`` is the status of all its members, or ``"either"``."""

    name: str
    build: Callable[..., Region]
    answer: str
    seeded: bool = True

    @property
    def summary(self) -> str:
        """The construction in one line."""
        return (inspect.getdoc(self.build) or "").partition("\n")[0]

    @property
    def defaults(self) -> dict[str, Any]:
        """The parameters beyond size and seed, with their default values."""
        parameters = inspect.signature(self.build).parameters.values()
        return {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}


def hole_count(size: int, density: float) -> int:
    """Return ``density`` of the square's area, rounded down, free of floating-point error.

    >>> hole_count(10, 0.29), int(0.29 * 100)
    (29, 28)
    """
    return math.floor(Fraction(repr(density)) * size * size)


def require_size(size: int, least: int, step: int = 1) -> None:
    """Refuse a size below ``least``, or one that is no multiple of ``step``."""
    if size < least or size % step:
        multiple = f"a multiple of {step}, and " if step > 1 else ""
        raise InputError(f"the size must be {multiple}at least {least}")
