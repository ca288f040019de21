"""A board: a box of cells, less its holes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from tilesat import limits
from tilesat.arguments import listed, wholes
from tilesat.errors import InputError
from tilesat.model.arrays import Array
from tilesat.notebook import Drawable

Cell = tuple[int, ...]

#: In `Board.grid`, a place that is no cell.
HOLE = 0
#: A cell that a tiling covers.
REQUIRED = 1
#: A cell that a tiling may leave uncovered.
OPTIONAL = 2

#: Coordinates are 64-bit integers.
_LONGEST_SIDE = 2**63 - 1
#: A ``repr`` lists up to so many holes and optional cells.
_MOST_LISTED = 40


class Board(Drawable):
    """A finite set of cells. Each is required (covered once) or optional (at most once).

    Only the size and the exceptions are stored, so a strip of length 10**18 costs nothing until
    someone asks for its `grid`. ``wrap`` lists the axes whose ends are glued.

    >>> ring = Board((3, 3), holes=[(1, 1)])
    >>> ring.area, (1, 1) in ring
    (8, False)
    """

    def __init__(
        self,
        size: Sequence[int],
        holes: Iterable[Sequence[int]] | Array = (),
        optional: Iterable[Sequence[int]] | Array = (),
        wrap: Iterable[int] = (),
    ) -> None:
        self._size = wholes(size, "a board's size")
        self._wrap = tuple(sorted(set(wholes(wrap, "a board's wrap"))))
        if len(self._size) < 2 or not all(0 <= side <= _LONGEST_SIDE for side in self._size):
            raise InputError(
                f"a board has two or more sides of 0 to 2^63 - 1, not {list(self._size)}"
            )
        for axis in self._wrap:
            if not 0 <= axis < self.ndim:
                raise InputError(f"cannot wrap axis {axis}: the axes are 0 to {self.ndim - 1}")
        self._holes = self._sorted_cells(holes, "hole")
        self._optional = self._sorted_cells(optional, "optional cell")
        if len(self._holes) and len(self._optional):
            both = self.holes & self.optional
            if both:
                raise InputError(f"cell {list(min(both))} is both a hole and optional")

    def _sorted_cells(self, cells: Iterable[Sequence[int]] | Array, what: str) -> Array:
        """Check some cells, and return them as read-only rows: in reading order, each once."""
        malformed = f"each {what} needs {self.ndim} whole-number coordinates"
        if not (isinstance(cells, np.ndarray) and cells.ndim):
            cells = listed(cells, f"a board's {what}s")
        try:
            array = np.asarray(cells)
        except ValueError:
            raise InputError(malformed) from None
        if len(array) == 0:
            return np.zeros((0, self.ndim), np.int64)
        if array.dtype.kind not in "iu" or array.shape[1:] != (self.ndim,):
            raise InputError(malformed)
        outside = ((array < 0) | (array >= self._size)).any(axis=1)
        if outside.any():
            raise InputError(f"{what} {array[outside][0].tolist()} is outside the {self.label} box")
        # `lexsort` takes its most significant key last.
        reading_order = np.lexsort(array.T[::-1])
        array = array[reading_order].astype(np.int64)
        differs_from_previous = (array[1:] != array[:-1]).any(axis=1)
        array = array[np.append([True], differs_from_previous)]
        array.flags.writeable = False
        return np.asarray(array)

    @classmethod
    def from_grid(cls, grid: Array, wrap: Iterable[int] = ()) -> Board:
        """Make a board from an array of 0 (hole), 1 (cell) and 2 (optional), or of booleans."""
        try:
            grid = np.asarray(grid)
        except ValueError:
            raise InputError("the rows of a grid must all have the same length") from None
        if ((grid != HOLE) & (grid != REQUIRED) & (grid != OPTIONAL)).any():
            raise InputError("a grid holds only 0 (hole), 1 (cell) and 2 (optional cell)")
        return cls(grid.shape, np.argwhere(grid == HOLE), np.argwhere(grid == OPTIONAL), wrap)

    @property
    def size(self) -> tuple[int, ...]:
        """The sides of the box, empty margins included."""
        return self._size

    @property
    def wrap(self) -> tuple[int, ...]:
        """The axes whose ends are glued."""
        return self._wrap

    @property
    def ndim(self) -> int:
        """The number of coordinates of a cell."""
        return len(self._size)

    @property
    def label(self) -> str:
        """The size as people write it, such as ``6x10``."""
        return "x".join(map(str, self._size))

    @property
    def area(self) -> int:
        """The number of cells, optional ones included."""
        return math.prod(self._size) - len(self._holes)

    @property
    def required_area(self) -> int:
        """The number of cells that a tiling must cover."""
        return self.area - len(self._optional)

    @property
    def hole_array(self) -> Array:
        """The holes, one a row, in reading order."""
        return self._holes

    @property
    def optional_array(self) -> Array:
        """The optional cells, one a row, in reading order."""
        return self._optional

    @cached_property
    def holes(self) -> frozenset[Cell]:
        """The places in the box that are not cells."""
        return frozenset(map(tuple, self._holes.tolist()))

    @cached_property
    def optional(self) -> frozenset[Cell]:
        """The cells that may stay uncovered."""
        return frozenset(map(tuple, self._optional.tolist()))

    @cached_property
    def grid(self) -> Array:
        """A read-only array over the box: 0 for a hole, 1 for a cell, 2 for an optional cell."""
        limits.enforce("cells", math.prod(self._size), f"the area of the {self.label} board")
        grid = np.full(self._size, REQUIRED, np.uint8)
        grid[tuple(self._holes.T)] = HOLE
        grid[tuple(self._optional.T)] = OPTIONAL
        grid.flags.writeable = False
        return grid

    @property
    def cells(self) -> list[Cell]:
        """Every cell, in reading order."""
        return list(map(tuple, np.argwhere(self.grid).tolist()))

    def neighbours(self, cell: Sequence[int]) -> list[Cell]:
        """Return the other cells that share an edge with a cell, in reading order."""
        near = set()
        for axis, here in enumerate(cell):
            for beside in (here - 1, here + 1):
                there = beside % self._size[axis] if axis in self._wrap else beside
                near.add((*cell[:axis], there, *cell[axis + 1 :]))
        return sorted(other for other in near - {tuple(cell)} if other in self)

    def numbering(self) -> Array:
        """Return an array over the box with each cell's place in reading order, and -1 at holes."""
        number = np.full(self._size, -1, np.int64)
        number[self.grid > 0] = np.arange(self.area)
        return number

    def without(self, cells: Array) -> Board:
        """Return the board with the given cells, one a row, made holes."""
        grid = self.grid.copy()
        grid[tuple(cells.T)] = HOLE
        return Board.from_grid(grid, self._wrap)

    def with_gaps(self) -> Board:
        """Return the board with every cell optional."""
        return Board(self._size, self._holes, np.argwhere(self.grid), self._wrap)

    def __contains__(self, cell: Sequence[int]) -> bool:
        return (
            len(cell) == self.ndim
            and all(0 <= x < side for x, side in zip(cell, self._size, strict=True))
            and tuple(cell) not in self.holes
        )

    def _key(self) -> tuple[object, ...]:
        return self._size, self._wrap, self._holes.tobytes(), self._optional.tobytes()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Board) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        if len(self._holes) + len(self._optional) > _MOST_LISTED:
            return f"<Board {self.label}, {self.area} cells>"
        parts = {"holes": sorted(self.holes), "optional": sorted(self.optional), "wrap": self._wrap}
        extras = "".join(f", {name}={value}" for name, value in parts.items() if value)
        return f"Board({self._size}{extras})"
