"""The order of the sweep, and where the plugs can go at each step.

A *key* is a placing of plugs. From its lowest bit up it holds: how many ends of the path lie
behind (two bits), how many parts of the route are complete (if that is prescribed), and one bit
for each frontier edge, from left to right. A *part* is a loop or the path, and a *strand* is a
connected piece of an unfinished part.
"""

import itertools
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from tilesat.algorithms.frontier.plug import links
from tilesat.errors import Declined
from tilesat.model.arrays import Array
from tilesat.model.board import HOLE, OPTIONAL, Board, Cell
from tilesat.model.route import Edge, RouteSpec

#: What a key gains when an end of the path falls behind.
END = 1
#: What it gains when a part of the route is complete.
PART = 4
#: The bits that a key may use.
_KEY_BITS = 62


class Visit(NamedTuple):
    """One step of the sweep, at ``cell``.

    The ``taken`` frontier edges that lead into the cell lie from place ``at`` on. They give way to
    the edges from the cell to its ``onward`` neighbours.

    With no cell, the first edge moves to the last place, ``at``: it crosses a cylinder's seam.
    """

    cell: Cell | None
    at: int
    taken: int = 0
    onward: tuple[Cell, ...] = ()


class Move(NamedTuple):
    """One way to take a step: the keys at the indices ``rows`` become the keys ``targets``.

    ``left`` says how many plugs of each lie before the cell, and ``edges`` are added to the route.
    With no ``operation``, every pattern of links keeps its number.
    """

    operation: links.Operation | None
    rows: Array
    targets: Array
    left: Array
    edges: tuple[Edge, ...] = ()


class _Choice(NamedTuple):
    """What a route can do at a cell, whichever of the onward edges it takes."""

    plugs_in: int
    plugs_out: int
    operation: links.Operation | None = None
    #: What it adds to the key, apart from the plugs.
    gain: int = 0
    #: Which keys may do it.
    allowed: Array | bool = True


def seams(board: Board) -> list[int]:
    """Return the wrapped axes that add edges. Wrapping a side of 1 or 2 joins no new cells."""
    return [axis for axis in board.wrap if board.size[axis] > 2]


def _rows(board: Board, across: int) -> Array:
    """Return which places are cells, in rows that run along the axis ``across``."""
    grid = board.grid if across == 1 else board.grid.T
    return np.asarray(grid != HOLE)


def _cuts(board: Board, across: int) -> Array:
    """Return how many edges lead from each such row to the next."""
    grid = _rows(board, across)
    return np.asarray((grid[1:] & grid[:-1]).sum(axis=1))


def _cheapest_axis(board: Board) -> int:
    """Return the axis for the rows to run along. On a cylinder they must run round it."""
    axes = seams(board) or [1, 0]
    # The work of a row is exponential in the number of edges that leave it.
    return min(axes, key=lambda axis: np.logaddexp.reduce(_cuts(board, axis)))


def _steps(board: Board, across: int) -> Iterator[Visit]:
    """Yield the steps of the sweep through the rows that run along ``across``."""
    grid = _rows(board, across)
    wrapped = across in seams(board)
    last_col = grid.shape[1] - 1
    cells = set(map(tuple, np.argwhere(grid).tolist()))

    def on_board(row: int, col: int) -> Cell:
        return (row, col) if across == 1 else (col, row)

    # ``width`` is the number of frontier edges, and ``at`` how many of them lie before the cell.
    width = 0
    for row, members in itertools.groupby(sorted(cells), key=lambda cell: cell[0]):
        at = 0
        has_seam_edge = wrapped and (row, 0) in cells and (row, last_col) in cells
        for _, col in members:
            below = row + 1, col
            right = row, col + 1
            taken = len({(row, col - 1), (row - 1, col)} & cells)
            onward = [cell for cell in (below, right) if cell in cells]
            if has_seam_edge and col == last_col:
                taken += 1
            opens_seam_edge = has_seam_edge and col == 0
            if opens_seam_edge:
                onward.insert(0, (row, last_col))
            yield Visit(on_board(row, col), at, taken, tuple(on_board(*cell) for cell in onward))
            width += len(onward) - taken
            if below in cells:
                at += 1
            if opens_seam_edge:
                yield Visit(cell=None, at=width - 1)


def _low_bits(n: int) -> int:
    return (1 << n) - 1


class Frontier:
    """The narrower of a board's two sweeps, with the moves that some rules allow."""

    def __init__(self, board: Board, spec: RouteSpec) -> None:
        if board.ndim != 2 or len(seams(board)) == 2:
            raise Declined(
                "paths needs a flat board or a cylinder: in space or on a torus, strands can cross"
            )
        self.board = board
        self.spec = spec
        #: Whether the links matter. For any number of loops, nested or not, they do not.
        self.linked = spec.parts is not None or not spec.nesting
        #: The key of a finished route. To save bits, a number of parts beyond the number of cells
        #: is cut down to one beyond, which is just as impossible.
        self.goal = min(spec.parts or 0, board.area + 1) * PART
        #: The bit of the first edge.
        self.shift = (self.goal | (PART - 1)).bit_length()
        across = _cheapest_axis(board)
        self._check_width(_cuts(board, across).max(initial=0))  # Before the steps are listed.
        self.steps = list(_steps(board, across))
        changes = (len(step.onward) - step.taken for step in self.steps)
        #: The most edges that the frontier ever has.
        self.width = max(itertools.accumulate(changes, initial=0))
        self._check_width(self.width)

    def _check_width(self, width: int) -> None:
        if width > _KEY_BITS - self.shift:
            raise Declined(f"the frontier is {width:,} edges wide, far more than a sweep can hold")

    def family(self, keys: Array) -> tuple[Array, Array]:
        """Return how many plugs each key has, and how many ends behind it."""
        return np.bitwise_count(keys >> self.shift).astype(np.int64), keys % PART

    def kind_of(self, step: Visit) -> Hashable:
        """Return all that the moves of a step depend on, apart from the keys and their edges."""
        shape = step.at, step.taken, len(step.onward)
        if step.cell is None:
            return shape
        return *shape, step.cell in self.spec.ends, self.board.grid[step.cell] == OPTIONAL

    def moves(self, step: Visit, keys: Array) -> Iterator[Move]:
        """Yield every way to take a step from some keys."""
        if step.cell is None:
            yield from self._rotations(step, keys)
            return
        # A key falls into the bits before the cell's edges, those edges, and the bits after them.
        low = self.shift + step.at
        before = keys & _low_bits(low)
        arriving = np.bitwise_count((keys >> low) & _low_bits(step.taken))
        after = keys >> (low + step.taken)
        untouched = before | (after << (low + len(step.onward)))
        left = np.bitwise_count(before >> self.shift)
        for choice in self._choices(step.cell, keys, left):
            rows = np.flatnonzero((arriving == choice.plugs_in) & choice.allowed)
            if len(rows) == 0:
                continue
            operation = choice.operation if self.linked else None
            for places in itertools.combinations(range(len(step.onward)), choice.plugs_out):
                new_plugs = sum(1 << (low + place) for place in places)
                targets = untouched[rows] + choice.gain + new_plugs
                edges = tuple((step.cell, step.onward[place]) for place in places)
                yield Move(operation, rows, targets, left[rows], edges)

    def _choices(self, cell: Cell, keys: Array, left: Array) -> Iterator[_Choice]:
        """Yield what a route can do at a cell. ``left`` plugs of each key lie before the cell.

        A choice begins with the number of plugs that enter the cell, and the number that leave it.
        When the path is completed, its gain also clears the count of ends.
        """
        spec = self.spec
        plugs, ends = self.family(keys)
        parts = keys & (_low_bits(self.shift) - (PART - 1))  # In units of PART, like the goal.
        unfinished = True if spec.parts is None else parts < self.goal
        is_given_end = cell in spec.ends
        if not is_given_end:
            if self.board.grid[cell] == OPTIONAL:
                yield _Choice(0, 0)
            yield _Choice(0, 2, links.fork, allowed=unfinished)
            yield _Choice(1, 1)
            yield _Choice(2, 0, links.join)
        if spec.kind == "path":
            if not is_given_end:  # The strands from the two ends meet.
                yield _Choice(2, 0, gain=PART - 2 * END, allowed=(plugs == 2) & (ends == 2))
            may_be_end = is_given_end or len(spec.ends) < 2
            if may_be_end:
                yield _Choice(0, 1, links.start, gain=END, allowed=unfinished & (ends < 2))
                yield _Choice(1, 0, links.stop, gain=END, allowed=ends < 2)
                # The strand from the other end stops here; or the path is this one cell.
                yield _Choice(1, 0, gain=PART - END, allowed=(plugs == 1) & (ends == 1))
                yield _Choice(0, 0, gain=PART, allowed=keys == 0)
        elif self.linked:
            # A loop lies inside an odd number of others just if an odd number of plugs lie to its
            # left as it closes; and wherever loops nest, one lies inside exactly one other.
            may_close = True if spec.nesting else left % 2 == 0
            if spec.parts is None:
                yield _Choice(2, 0, links.close, allowed=may_close)
            else:
                # The last loop must leave no strand open.
                can_finish = (parts + PART < self.goal) | (plugs == 2)
                yield _Choice(2, 0, links.close, gain=PART, allowed=may_close & can_finish)

    def _rotations(self, step: Visit, keys: Array) -> Iterator[Move]:
        """Yield the moves that carry the first edge to the last place: without a plug, and with."""
        edges = keys >> self.shift
        first_edge = edges & 1
        rotated = (edges >> 1) | (first_edge << step.at)
        targets = (keys & _low_bits(self.shift)) | (rotated << self.shift)
        rows = np.flatnonzero(first_edge == 0)
        yield Move(None, rows, targets[rows], left=np.zeros_like(rows))
        rows = np.flatnonzero(first_edge == 1)
        operation = links.rotate if self.linked else None
        yield Move(operation, rows, targets[rows], left=np.zeros_like(rows))
