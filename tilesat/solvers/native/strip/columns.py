"""A tiled strip as states and stages.

Cells are numbered column by column, and each placement is made at its first cell. A state is the
set of cells, from the current one on, that earlier placements cover: bit ``i`` is the cell ``i``
places ahead. A *stage* crosses one cell: it takes a state to the states that can follow. A hole is
a cell that nothing may cover, so a column's stages depend on that column alone, and a strip may end
just where the state is empty.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import partial

from tilesat.algorithms.frontier.transfer.circuit import Stage
from tilesat.algorithms.frontier.transfer.machine import Machine
from tilesat.errors import Declined
from tilesat.model import HOLE, OPTIONAL, REQUIRED, Board, Cell, Instance

#: A state has a bit for each cell within reach, so a column cannot be very large.
MOST_CELLS = 400
#: The most cells between the parts of a disconnected piece. A state holds every column that a piece
#: spans, and nearly any pattern can arise between the parts.
_WIDEST_GAP = 1_000


def long_axis(board: Board) -> int:
    """Return the axis to sweep along: the longest, where a wrapped axis counts for half."""

    def rank(axis: int) -> tuple[float, int]:
        side = board.size[axis]
        length = side / 2 if axis in board.wrap else side
        return length, axis  # Of equal sides, the last is taken.

    return max(range(board.ndim), key=rank)


def without(items: Cell, axis: int) -> Cell:
    """Return a cell or a size without one of its coordinates."""
    return items[:axis] + items[axis + 1 :]


def unfit(instance: Instance, axis: int) -> str | None:
    """Return why an instance is no strip along an axis, or ``None``."""
    if limited := [piece.name for piece in instance.pieces if not piece.unlimited]:
        return f"a strip needs every piece in unlimited supply, and {limited[0]} is not"
    cells = math.prod(without(instance.board.size, axis))
    if cells > MOST_CELLS:
        return f"the frontier is {cells:,} cells wide, and a strip's is at most {MOST_CELLS}"
    for piece in instance.pieces:
        furthest = max(max(cell) for cell in piece.cells)
        gap = furthest - piece.area
        if gap > _WIDEST_GAP:
            return f"the parts of {piece.name} are over {_WIDEST_GAP:,} cells apart"
    return None


class Columns:
    """The columns of an instance along an axis. Their number plays no part."""

    def __init__(self, instance: Instance, axis: int, *, weighted: bool) -> None:
        board = instance.board
        self._board = board
        self._axis = axis
        section = itertools.product(*map(range, without(board.size, axis)))
        self._places = {cell: place for place, cell in enumerate(section)}
        #: For each place in a column, the placements that start there. Each is a bit mask like a
        #: state, and maps to the number or total weight of the pieces that can lie so.
        self._moves: list[Counter[int]] = [Counter() for _ in self._places]
        for piece in instance.pieces:
            placements: set[frozenset[int]] = set()
            for shape in piece.orientations(board.ndim):
                placements.update(self._placements(shape))
            for cells in placements:
                first = min(cells)
                mask = sum(1 << (cell - first) for cell in cells)
                self._moves[first][mask] += piece.weight if weighted else 1
        #: The stages of a column of required cells.
        self.plain = self.stages({})

    @property
    def width(self) -> int:
        """The number of places in a column."""
        return len(self._places)

    def _placements(self, shape: tuple[Cell, ...]) -> Iterator[frozenset[int]]:
        """Yield the numbers of a shape's cells, wherever it fits with its first in column 0."""
        axis = self._axis
        columns_spanned = 1 + max(cell[axis] for cell in shape)
        if len(shape) > self.width * columns_spanned:
            return
        for corner in self._places:
            origin = (*corner[:axis], 0, *corner[axis:])
            cells = set()
            for offset in shape:
                cell = self._moved(origin, offset)
                place = self._places.get(without(cell, axis))
                if place is not None:
                    cells.add(cell[axis] * self.width + place)
            if len(cells) == len(shape):
                yield frozenset(cells)

    def _moved(self, origin: Cell, offset: Cell) -> Cell:
        """Return the cell at an offset, wrapped round every glued axis but the long one."""
        cell = [start + step for start, step in zip(origin, offset, strict=True)]
        for axis in self._board.wrap:
            if axis != self._axis:
                cell[axis] %= self._board.size[axis]
        return tuple(cell)

    def marks(self) -> dict[int, dict[int, int]]:
        """Return the columns that are not plain, in order, as ``{place: HOLE or OPTIONAL}``."""
        marks: dict[int, dict[int, int]] = defaultdict(dict)
        for kind, cells in ((HOLE, self._board.holes), (OPTIONAL, self._board.optional)):
            for cell in cells:
                column = cell[self._axis]
                place = self._places[without(cell, self._axis)]
                marks[column][place] = kind
        return dict(sorted(marks.items()))

    def stages(self, marks: Mapping[int, int]) -> list[Stage]:
        """Return the stages of a column, one a cell, given its holes and optional cells."""
        return [
            partial(_cross_cell, marks.get(place, REQUIRED), list(moves.items()))
            for place, moves in enumerate(self._moves)
        ]


def repeating(instance: Instance, *, weighted: bool) -> Machine:
    """Return the strip that continues a board along its last axis, or raise `Declined`."""
    board = instance.board
    axis = board.ndim - 1
    if reason := unfit(instance, axis):
        raise Declined(reason)
    if axis in board.wrap or len(instance.placed):
        raise Declined("a series can neither wrap its last axis nor have pieces placed beforehand")
    if not board.area:
        raise Declined("a series needs a board with cells")
    columns = Columns(instance, axis, weighted=weighted)
    marks = columns.marks()
    first = marks.get(0, {})
    for column in range(board.size[axis]):
        if marks.get(column, {}) != first:
            raise Declined(f"a series needs all columns alike, but {column} differs from 0")
    return Machine({0: 1}, columns.stages(first), is_empty)


def _cross_cell(kind: int, moves: list[tuple[int, int]], state: int) -> list[tuple[int, int]]:
    """Return the states that can follow one cell, each with its number of ways."""
    is_covered = state & 1
    if kind == HOLE:
        return [] if is_covered else [(state >> 1, 1)]
    if is_covered:
        return [(state >> 1, 1)]
    following = [((state | mask) >> 1, ways) for mask, ways in moves if not state & mask]
    if kind == OPTIONAL:
        following.append((state >> 1, 1))
    return following


def is_empty(state: int) -> int:
    """Return 1 if no placement sticks out, so that the strip may end, and else 0."""
    return int(state == 0)
