"""The order of the sweep, and where the plugs can go at each step.

A *key* is a placing of plugs. From its lowest bit up it holds: how many ends of the path lie
behind (two bits), how many parts of the route are complete (if that is prescribed), and one bit
for each frontier edge, from left to right.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tilesat.algorithms.frontier.plug import links
from tilesat.errors import Declined
from tilesat.model.arrays import Array
from tilesat.model.board import HOLE, OPTIONAL, Board, Cell
from tilesat.model.route import Edge, RouteSpec

END, PART = 1, 4
_KEY_BITS = 62


class Visit(NamedTuple):
    """At ``cell``, the ``taken`` frontier edges from place ``at`` give way to edges to ``onward``.

    With no cell, the first edge moves to the last place, ``at``: it crosses a cylinder's seam.
    """

    cell: Cell | None
    at: int
    taken: int = 0
    onward: tuple[Cell, ...] = ()


class Move(NamedTuple):
    """One way to take a step: the keys numbered ``rows`` become ``targets``.

    ``left`` plugs of each lie before the cell, and ``edges`` join the route. With no
    ``operation``, every pattern keeps its number.
    """

    operation: links.Operation | None
    rows: Array
    targets: Array
    left: Array
    edges: tuple[Edge, ...] = ()


def _seams(board: Board) -> list[int]:
    """Return the wrapped axes that add edges: on a side of 1 or 2, the ends are neighbours."""
    return [axis for axis in board.wrap if board.size[axis] > 2]


def _rows(board: Board, across: int) -> Array:
    """Return which places are cells, in rows that run along the axis ``across``."""
    return np.asarray((board.grid if across else board.grid.T) != HOLE)


def _cuts(board: Board, across: int) -> Array:
    """Return how many edges lead from each such row to the next."""
    grid = _rows(board, across)
    return np.asarray((grid[1:] & grid[:-1]).sum(axis=1))


def _steps(board: Board, across: int) -> Iterator[Visit]:
    """Yield the steps of the sweep through those rows."""
    grid = _rows(board, across)
    wrapped, last = across in _seams(board), grid.shape[1] - 1
    cells = set(map(tuple, np.argwhere(grid).tolist()))

    def named(row: int, col: int) -> Cell:
        return (row, col) if across else (col, row)

    width = 0
    for row, members in itertools.groupby(sorted(cells), key=lambda cell: cell[0]):
        at = 0
        seam = wrapped and {(row, 0), (row, last)} <= cells
        for _, col in members:
            taken = len({(row, col - 1), (row - 1, col)} & cells) + (seam and col == last)
            onward = [(row, last)] if seam and col == 0 else []
            onward += [cell for cell in ((row + 1, col), (row, col + 1)) if cell in cells]
            yield Visit(named(row, col), at, taken, tuple(named(*cell) for cell in onward))
            width += len(onward) - taken
            at += (row + 1, col) in cells
            if seam and col == 0:
                yield Visit(None, width - 1)


def _check_width(width: int, most: int) -> None:
    if width > most:
        raise Declined(f"the frontier is {width:,} edges wide, far more than a sweep can hold")


class Frontier:
    """The narrower of a board's two sweeps, with the moves that some rules allow."""

    def __init__(self, board: Board, spec: RouteSpec) -> None:
        if board.ndim != 2 or len(_seams(board)) == 2:
            raise Declined(
                "paths needs a flat board or a cylinder: in space or on a torus, strands can cross"
            )
        self.board, self.spec = board, spec
        #: Whether the links matter. For any number of loops, nested or not, they do not.
        self.linked = spec.parts is not None or not spec.nesting
        #: The key of a finished route. More parts than cells are as impossible as one too many.
        self.goal = min(spec.parts or 0, board.area + 1) * PART
        #: The bit of the first edge.
        self.shift = (self.goal | PART - 1).bit_length()
        cuts = {across: _cuts(board, across) for across in _seams(board) or (1, 0)}
        across = min(cuts, key=lambda axis: np.logaddexp.reduce(cuts[axis]))
        _check_width(cuts[across].max(initial=0), _KEY_BITS - self.shift)
        self.steps = list(_steps(board, across))
        changes = (len(step.onward) - step.taken for step in self.steps)
        #: The most edges that the frontier ever has.
        self.width = max(itertools.accumulate(changes, initial=0))
        _check_width(self.width, _KEY_BITS - self.shift)

    def family(self, keys: Array) -> tuple[Array, Array]:
        """Return how many plugs each key has, and how many ends behind it."""
        return np.bitwise_count(keys >> self.shift).astype(np.int64), keys % PART

    def kind_of(self, step: Visit) -> object:
        """Return all that the moves of a step depend on, apart from the keys and their edges."""
        cell = step.cell and (step.cell in self.spec.ends, self.board.grid[step.cell] == OPTIONAL)
        return step.at, step.taken, len(step.onward), cell

    def moves(self, step: Visit, keys: Array) -> Iterator[Move]:
        """Yield every way to take a step from some keys."""
        if step.cell is None:
            yield from self._rotations(step, keys)
            return
        low = self.shift + step.at
        before = keys & (1 << low) - 1
        arriving = np.bitwise_count(keys >> low & (1 << step.taken) - 1)
        rest = before | keys >> low + step.taken << low + len(step.onward)
        left = np.bitwise_count(before >> self.shift)
        for came, goes, operation, change, allowed in self._options(step.cell, keys, left):
            rows = np.flatnonzero((arriving == came) & allowed)
            if not len(rows):
                continue
            for chosen in itertools.combinations(range(len(step.onward)), goes):
                targets = rest[rows] + change + sum(1 << low + place for place in chosen)
                edges = tuple((step.cell, step.onward[place]) for place in chosen)
                yield Move(operation if self.linked else None, rows, targets, left[rows], edges)

    def _options(
        self, cell: Cell, keys: Array, left: Array
    ) -> Iterator[tuple[int, int, links.Operation | None, int, Array | bool]]:
        """Yield: plugs in, plugs out, the operation, what the key gains, which keys may do it."""
        spec = self.spec
        plugs, ends = self.family(keys)
        parts = keys & (1 << self.shift) - PART
        unfinished = spec.parts is None or parts < self.goal
        given = cell in spec.ends
        if not given:
            if self.board.grid[cell] == OPTIONAL:
                yield 0, 0, None, 0, True
            yield 0, 2, links.fork, 0, unfinished
            yield 1, 1, None, 0, True
            yield 2, 0, links.join, 0, True
        if spec.kind == "path":
            if not given:
                yield 2, 0, None, PART - 2 * END, (plugs == 2) & (ends == 2)
            if given or len(spec.ends) < 2:
                yield 0, 1, links.start, END, unfinished & (ends < 2)
                yield 1, 0, links.stop, END, ends < 2
                yield 1, 0, None, PART - END, (plugs == 1) & (ends == 1)
                yield 0, 0, None, PART, keys == 0  # A path of one cell.
        elif self.linked:
            # A loop lies inside an odd number of others just if an odd number of plugs lie to its
            # left as it closes; and wherever loops nest, one lies inside exactly one other.
            outermost = spec.nesting or left % 2 == 0
            if spec.parts is None:
                yield 2, 0, links.close, 0, outermost
            else:
                yield (
                    2,
                    0,
                    links.close,
                    PART,
                    outermost & ((parts + PART < self.goal) | (plugs == 2)),
                )

    def _rotations(self, step: Visit, keys: Array) -> Iterator[Move]:
        mask = keys >> self.shift
        targets = keys + ((mask >> 1 | (mask & 1) << step.at) - mask << self.shift)
        for used, operation in enumerate((None, links.rotate if self.linked else None)):
            rows = np.flatnonzero(mask & 1 == used)
            yield Move(operation, rows, targets[rows], np.zeros_like(rows))


class Chessboard:
    """Drops the keys that the colours of the remaining cells rule out.

    Every edge joins black to white. So the edges that the remaining black cells still need, less
    those that the white ones need, come to zero, but for one either way for each end still free.
    """

    def __init__(self, frontier: Frontier) -> None:
        board = frontier.board
        self._frontier = frontier
        odd_seam = any(board.size[axis] % 2 for axis in _seams(board))
        self._applies = not odd_seam and not board.optional and board.area > 1
        self._surplus = sum(self._need(cell) for cell in board.cells)
        self._given_ahead = len(frontier.spec.ends)
        #: Whether each frontier edge leads to a black cell.
        self._to_black: list[bool] = []

    def _need(self, cell: Cell) -> int:
        return (1 if cell in self._frontier.spec.ends else 2) * (1 if sum(cell) % 2 else -1)

    def advance(self, step: Visit) -> None:
        """Take the next step of the sweep."""
        if step.cell is None:
            self._to_black.append(self._to_black.pop(0))
            return
        self._to_black[step.at : step.at + step.taken] = [sum(c) % 2 == 1 for c in step.onward]
        self._surplus -= self._need(step.cell)
        self._given_ahead -= step.cell in self._frontier.spec.ends

    @property
    def state(self) -> object:
        """All that `allows` depends on."""
        return self._applies and (self._surplus, self._given_ahead, *self._to_black)

    def allows(self, keys: Array) -> Array:
        """Return which of some keys, reached by the last step, may yet be finished."""
        if not self._applies:
            return np.ones(len(keys), bool)
        frontier = self._frontier
        plugs, ends = frontier.family(keys)
        black = sum(bit << frontier.shift + place for place, bit in enumerate(self._to_black))
        imbalance = self._surplus + plugs - 2 * np.bitwise_count(keys & black).astype(np.int64)
        free = 2 - self._given_ahead - ends if frontier.spec.kind == "path" else 0
        return np.asarray(np.abs(imbalance) <= free)
