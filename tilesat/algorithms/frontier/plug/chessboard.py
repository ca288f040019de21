"""Drop the keys that the colours of the remaining cells rule out.

Every edge joins black to white. So the edges that the remaining black cells still need, less those
that the white ones need, come to zero, but for one either way for each end that is still free.
"""

from collections.abc import Hashable

import numpy as np

from tilesat.algorithms.frontier.plug.frontier import Frontier, Visit, seams
from tilesat.model.arrays import Array
from tilesat.model.board import Cell


def _is_black(cell: Cell) -> bool:
    return sum(cell) % 2 == 1


class Chessboard:
    """Follows a sweep step by step, and keeps the balance of the colours ahead of it."""

    def __init__(self, frontier: Frontier) -> None:
        board = frontier.board
        self._frontier = frontier
        odd_seam = any(board.size[axis] % 2 for axis in seams(board))
        self._applies = not odd_seam and not board.optional and board.area > 1
        #: The edges that the black cells ahead need, less those that the white ones need.
        self._surplus = sum(self._signed_degree(cell) for cell in board.cells)
        self._given_ends_ahead = len(frontier.spec.ends)
        #: Whether each frontier edge leads to a black cell.
        self._to_black: list[bool] = []

    def _signed_degree(self, cell: Cell) -> int:
        degree = 1 if cell in self._frontier.spec.ends else 2
        return degree if _is_black(cell) else -degree

    def advance(self, step: Visit) -> None:
        """Take the next step of the sweep."""
        if step.cell is None:
            self._to_black.append(self._to_black.pop(0))
            return
        self._to_black[step.at : step.at + step.taken] = map(_is_black, step.onward)
        self._surplus -= self._signed_degree(step.cell)
        if step.cell in self._frontier.spec.ends:
            self._given_ends_ahead -= 1

    @property
    def state(self) -> Hashable:
        """All that `allows` depends on."""
        if not self._applies:
            return None
        return self._surplus, self._given_ends_ahead, *self._to_black

    def allows(self, keys: Array) -> Array:
        """Return which of some keys, reached by the last step, may yet be finished."""
        if not self._applies:
            return np.ones(len(keys), bool)
        frontier = self._frontier
        plugs, ends = frontier.family(keys)
        black_edges = sum(1 << place for place, black in enumerate(self._to_black) if black)
        black_plugs = np.bitwise_count(keys & (black_edges << frontier.shift)).astype(np.int64)
        # Each plug gives its cell an edge: subtract the plugs to black cells, and add those to
        # white.
        imbalance = self._surplus + plugs - 2 * black_plugs
        free_ends = 2 - self._given_ends_ahead - ends if frontier.spec.kind == "path" else 0
        return np.asarray(np.abs(imbalance) <= free_ends)
