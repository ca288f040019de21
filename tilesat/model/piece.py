"""A piece: a named shape, the ways it may be turned, and how often it may be used."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Literal, NamedTuple, cast, get_args

from tilesat.arguments import listed, settle, text, whole, wholes
from tilesat.errors import InputError
from tilesat.model.board import Cell

#: Cells in reading order, translated so that the least coordinate on each axis is 0.
Shape = tuple[Cell, ...]
Turn = Literal["free", "rotate", "fixed"]


class Box(tuple[Cell, ...]):
    """The shape of a rectangle or a box. It may be large, and is spared all checks and sorting."""

    @classmethod
    def of(cls, sides: Iterable[int]) -> Box:
        """Return the box with some sides, each of 1 or more."""
        return cls(itertools.product(*map(range, sides)))

    @property
    def sides(self) -> tuple[int, ...]:
        """Its length along each axis."""
        return tuple(x + 1 for x in self[-1])


def normalised(cells: Iterable[Sequence[int]]) -> Shape:
    """Return the shape of some cells.

    >>> normalised([(5, 3), (4, 4)])
    ((0, 1), (1, 0))
    """
    distinct = set(map(tuple, cells))
    corner = [min(axis) for axis in zip(*distinct, strict=True)]
    moved = [tuple(map(operator.sub, cell, corner)) for cell in distinct]
    return tuple(sorted(moved))


def cells_beside(cell: Cell) -> Iterator[Cell]:
    """Yield the cells that share an edge with a cell, in a space without bounds."""
    for axis, x in enumerate(cell):
        for beside in (x - 1, x + 1):
            yield (*cell[:axis], beside, *cell[axis + 1 :])


def connected_parts(cells: list[Cell]) -> list[list[Cell]]:
    """Return the connected parts of a few cells."""
    unseen = set(cells)
    parts = []
    for first in cells:
        if first not in unseen:
            continue
        unseen.remove(first)
        part = [first]
        for cell in part:  # The part grows while it is walked.
            for neighbour in cells_beside(cell):
                if neighbour in unseen:
                    unseen.remove(neighbour)
                    part.append(neighbour)
        parts.append(sorted(part))
    return parts


class Motion(NamedTuple):
    """A turn or reflection: coordinate ``i`` becomes ``signs[i] * cell[axes[i]]``."""

    axes: tuple[int, ...]
    signs: tuple[int, ...]

    @property
    def mirrors(self) -> bool:
        """Whether it is a reflection, which is to say that its determinant is -1."""
        # Each inversion of the permutation, and each negative sign, negates the determinant.
        swaps = sum(a > b for a, b in itertools.combinations(self.axes, 2))
        return (swaps + self.signs.count(-1)) % 2 == 1

    def image(self, shape: Shape) -> Shape:
        """Return the moved shape."""
        pairs = list(zip(self.axes, self.signs, strict=True))
        return normalised([sign * cell[axis] for axis, sign in pairs] for cell in shape)


@cache
def motions(ndim: int) -> tuple[Motion, ...]:
    """Return the symmetries of a square or cube: the identity, other turns, then reflections."""
    every = [
        Motion(axes, signs)
        for axes in itertools.permutations(range(ndim))
        for signs in itertools.product((1, -1), repeat=ndim)
    ]
    return tuple(sorted(every, key=lambda motion: motion.mirrors))


@dataclass(frozen=True)
class Piece:
    """A shape to be used from ``least`` to ``most`` times (``None``: any number).

    ``turn`` is ``"free"``, ``"rotate"`` or ``"fixed"``. Left out, it is free on a flat board and
    rotate in space, where nobody can mirror a wooden piece.

    >>> len(Piece("hook", [(0, 0), (0, 1), (1, 0)]).orientations(2))
    4
    """

    name: str
    cells: Sequence[Cell]
    least: int = 0
    most: int | None = None
    turn: Turn | None = None
    weight: int = 1

    def __post_init__(self) -> None:
        if not text(self.name, "a piece's name"):
            raise InputError("a piece needs a name")
        where = f"piece {self.name}"
        shape = self.cells if isinstance(self.cells, Box) else _checked_shape(self.cells, where)
        least = whole(self.least, f"{where}: least")
        most = None if self.most is None else whole(self.most, f"{where}: most")
        if least < 0 or (most is not None and most < least):
            raise InputError(f"{where} cannot be used {least} to {most} times")
        if self.turn is not None and self.turn not in get_args(Turn):
            raise InputError(f"{where}: turn is free, rotate or fixed, not {self.turn!r}")
        weight = whole(self.weight, f"{where}: weight")
        settle(self, cells=shape, least=least, most=most, weight=weight)

    @property
    def area(self) -> int:
        """The number of cells."""
        return len(self.cells)

    @property
    def unlimited(self) -> bool:
        """Whether any number of copies will do."""
        return self.least == 0 and self.most is None

    @property
    def connected(self) -> bool:
        """Whether its cells hang together by their edges."""
        return isinstance(self.cells, Box) or len(connected_parts(list(self.cells))) == 1

    @property
    def is_domino(self) -> bool:
        """Whether the piece is two cells side by side."""
        # The shape lies against the origin, so its cells are the origin and one step from it.
        return self.area == 2 and sum(map(sum, self.cells)) == 1

    @property
    def supply(self) -> str:
        """How often the piece is used, in words."""
        if self.most is None:
            return f"at least {self.least}" if self.least else "any number"
        return f"exactly {self.most}" if self.least == self.most else f"{self.least} to {self.most}"

    def at_most(self) -> Piece:
        """Return the piece with its ``least`` lowered to 0."""
        return replace(self, least=0)

    def turn_in(self, ndim: int) -> Turn:
        """Return the turning rule on a board of ``ndim`` dimensions."""
        return self.turn or ("free" if ndim == 2 else "rotate")

    def shape_in(self, ndim: int) -> Shape:
        """Return the shape as drawn, with ``ndim`` coordinates: a flat piece lies in one layer."""
        own_ndim = len(self.cells[0])
        if own_ndim == ndim:
            return cast(Shape, self.cells)
        if own_ndim < ndim:
            missing = ndim - own_ndim
            if isinstance(self.cells, Box):
                return Box.of((1,) * missing + self.cells.sides)
            return tuple((0,) * missing + cell for cell in self.cells)
        extra = own_ndim - ndim
        if any(any(cell[:extra]) for cell in self.cells):
            raise InputError(f"piece {self.name} has more dimensions than the board's {ndim}")
        return tuple(cell[extra:] for cell in self.cells)

    def orientations(self, ndim: int) -> tuple[Shape, ...]:
        """Return the distinct shapes that the piece can take, the one drawn first."""
        return _orientations(self.shape_in(ndim), self.turn_in(ndim))


def _checked_shape(given: object, where: str) -> Shape:
    cells = [wholes(cell, f"a cell of {where}") for cell in listed(given, f"{where}: cells")]
    if len({len(cell) for cell in cells}) != 1 or not cells[0]:
        raise InputError(f"{where} needs one or more cells, all of one dimension")
    return normalised(cells)


@lru_cache(maxsize=4096)
def _orientations(shape: Shape, turn: Turn) -> tuple[Shape, ...]:
    if turn == "fixed":
        return (shape,)
    ndim = len(shape[0])
    allowed = [motion for motion in motions(ndim) if turn == "free" or not motion.mirrors]
    if isinstance(shape, Box):
        turned = (tuple(shape.sides[axis] for axis in motion.axes) for motion in allowed)
        return tuple(map(Box.of, dict.fromkeys(turned)))
    return tuple(dict.fromkeys(motion.image(shape) for motion in allowed))
