"""What the planner looks at. None of it loads a solver."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np

from tilesat.cover.orders import along_axes, along_diagonals, frontier
from tilesat.cover.placing import placements
from tilesat.model import BareCover, Board, Cell, Instance, Question, Solve, Tiling

#: A lower bound takes patches of this side, each counted in a millisecond, and at most so many.
_BLOCK, _MOST_BLOCKS = 6, 400
#: A puzzle has so many single pieces, on this share of the board. Fewer leave no symmetry to break
#: and no small tables, which is what the bitboard search gains by.
_PUZZLE_PIECES, _PUZZLE_SHARE = 5, 0.75
#: Touching pairs for each cell: a wire has one, and an open region two.
_THIN = 1.6
#: The worst of these, such as the mutilated chessboard, take CaDiCaL some hundredths of a second.
_EASY_AREA, _EASY_CLAUSES = 64, 5_000


def is_dominoes(instance: Instance) -> bool:
    """Say whether the pieces are all dominoes, in unlimited supply."""
    return bool(instance.pieces) and all(p.is_domino and p.unlimited for p in instance.pieces)


def is_puzzle(instance: Instance) -> bool:
    """Say whether pieces that are each used once make up most of the board."""
    once = [piece.area for piece in instance.pieces if piece.most == 1]
    return len(once) >= _PUZZLE_PIECES and sum(once) >= _PUZZLE_SHARE * instance.board.required_area


def has_multiplicities(instance: Instance) -> bool:
    """Say whether some piece count might bind."""
    area = instance.board.area
    return any(p.least or (p.most is not None and p.most < area // p.area) for p in instance.pieces)


def length_and_breadth(instance: Instance) -> tuple[int, int]:
    """Return the longest side of the box, and the cells in a slice across it."""
    *across, length = sorted(instance.board.size)
    return length, math.prod(across)


def clause_estimate(instance: Instance) -> int:
    """Return a bound on the pairwise CNF's clauses."""
    if isinstance(instance, BareCover):
        return sum(n * n for n in Counter(itertools.chain(*instance.options)).values()) // 2
    ndim = instance.board.ndim
    degree = sum(piece.area * len(piece.orientations(ndim)) for piece in instance.pieces)
    return instance.board.area * degree * degree // 2


def is_easy(instance: Instance, question: Question) -> bool:
    """Say whether CaDiCaL is sure to settle a question at once, so that it needs no worker."""
    small = instance.board.area <= _EASY_AREA and clause_estimate(instance) <= _EASY_CLAUSES
    return question == Solve() and small and not (instance.demands or has_multiplicities(instance))


def frontier_width(instance: Instance) -> int:
    """Return the frontier of the narrowest sweep."""
    cover = placements(instance)
    orders = along_axes(cover.cells) + along_diagonals(cover.cells)
    return min(int(frontier(cover, order).max(initial=0)) for order in orders)


def count_at_least(
    instance: Instance, tiling: Tiling, count: Callable[[Instance], int], enough: int
) -> int:
    """Return a lower bound on the tilings: cut one into small patches, and tile each afresh."""
    patches: dict[Cell, list[Cell]] = defaultdict(list)
    for tile in tiling:
        patches[tuple(x // _BLOCK for x in tile.cells[0])] += tile.cells
    total = 1
    for cells in list(patches.values())[:_MOST_BLOCKS]:
        if total >= enough:
            break
        relative = np.array(cells) - np.min(cells, axis=0)
        grid = np.zeros(relative.max(axis=0) + 1, bool)
        grid[tuple(relative.T)] = True
        total *= max(1, count(Instance(Board.from_grid(grid), instance.pieces)))
    return total


def euler_number(board: Board) -> int:
    """Return the connected regions of a flat board, less its holes.

    >>> euler_number(Board((5, 5), holes=[(1, 1), (3, 3)]))
    -1
    """
    cells = board.grid > 0
    across = cells[:, 1:] & cells[:, :-1]
    return int(board.area - _touching_pairs(board) + np.count_nonzero(across[1:] & across[:-1]))


def is_thin(board: Board) -> bool:
    """Say whether the board is mostly wires, along which unit propagation does the work."""
    return _touching_pairs(board) < _THIN * board.area


def _touching_pairs(board: Board) -> int:
    cells = board.grid > 0
    views = (np.moveaxis(cells, axis, 0) for axis in range(board.ndim))
    return sum(int(np.count_nonzero(view[1:] & view[:-1])) for view in views)
