"""What a family is, and what the built-in families of bars share."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from importlib import import_module
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

import numpy as np

from tilesat.errors import InputError
from tilesat.generators.chance import Chance
from tilesat.model import Instance, Piece, Tiling
from tilesat.model.arrays import Array, starts_of
from tilesat.model.catalogue import named
from tilesat.plugins import PlugIn, Registry
from tilesat.settings import Setting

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


def _built_in() -> dict[str, Callable[[], "Family"]]:
    table = import_module("tilesat.generators.families").FAMILIES
    return {name: partial(table.get, name) for name in table}


REGISTRY = Registry("family", "tilesat.families", _built_in)


class Family(PlugIn):
    """A seeded construction of instances, with parameters of its own."""

    _registry = REGISTRY
    #: One line for ``tilesat families``.
    summary: str = ""
    #: ``"tileable"`` or ``"untileable"`` if every member is, which ``bench`` holds solvers to.
    answer: str = "either"
    #: False if the seed plays no part.
    seeded: bool = True
    #: The parameters beyond size and seed: each a `Setting`, or a bare default.
    defaults: Mapping[str, Any] = MappingProxyType({})

    def build(
        self, size: int, chance: Chance, **parameters: Any
    ) -> Instance | tuple[Instance, Tiling]:
        """Return a member, or a member and a tiling of it. Take all randomness from ``chance``."""
        raise NotImplementedError("a family needs the method build")

    def values(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Return all the parameters: those given, once checked, and the defaults."""
        if unknown := given.keys() - self.defaults.keys():
            takes = ", ".join(self.defaults) or "none"
            raise InputError(f"{self.name} has no parameter {min(unknown)}; it takes {takes}")
        plain = {k: v.default if isinstance(v, Setting) else v for k, v in self.defaults.items()}
        return plain | {key: self.read(key, value) for key, value in given.items()}

    def read(self, key: str, value: Any) -> Any:
        """Return a parameter's value in its proper type, or raise `InputError`."""
        declared = self.defaults[key]
        setting = declared if isinstance(declared, Setting) else Setting(declared)
        return setting.read(f"{self.name}: {key}", value)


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
