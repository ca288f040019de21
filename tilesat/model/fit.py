"""Whether tiles lie properly on a board. Instances and the tiling checker rely on it.

It shares no code with the solvers: it turns the pieces itself, by closing a shape under quarter
turns and a flip, where the solvers apply signed permutations.
"""

import itertools
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from tilesat.model.arrays import Array
from tilesat.model.board import HOLE, Board, Cell
from tilesat.model.piece import Piece
from tilesat.model.tiling import Tiling


def misplaced(board: Board, pieces: Sequence[Piece], tiling: Tiling) -> str | None:
    """Return why the tiles cannot all lie on the board at once, or ``None`` if they can."""
    if not len(tiling):
        return None
    if fault := _misplaced_cell(board, tiling.cells):
        return fault
    by_name = {piece.name: piece for piece in pieces}
    for name, times in tiling.uses().items():
        piece = by_name.get(name)
        if piece is None:
            return f"there is no piece named {name!r}"
        if piece.most is not None and times > piece.most:
            return f"{name} is used {times} times, not {piece.supply}"
        if fault := _misshapen_tile(board, piece, tiling):
            return fault
    return None


def _misplaced_cell(board: Board, cells: Array) -> str | None:
    if cells.shape[1] != board.ndim:
        return f"cells have {cells.shape[1]} coordinates, but the board has {board.ndim}"
    is_astray = ((cells < 0) | (cells >= board.size)).any(axis=1)
    if not is_astray.any():
        is_astray = board.grid[tuple(cells.T)] == HOLE
    if is_astray.any():
        return f"{cells[is_astray][0].tolist()} is not a cell of the board"
    places = np.ravel_multi_index(tuple(cells.T), board.size)
    is_shared = np.bincount(places)[places] > 1
    if is_shared.any():
        return f"cell {cells[is_shared][0].tolist()} is covered more than once"
    return None


def _misshapen_tile(board: Board, piece: Piece, tiling: Tiling) -> str | None:
    tiles = np.flatnonzero(tiling.piece == tiling.names.index(piece.name))
    areas = tiling.start[tiles + 1] - tiling.start[tiles]
    is_wrong = areas != piece.area
    if not is_wrong.any():
        cells_by_tile = tiling.cells[tiling.start[tiles, None] + np.arange(piece.area)]
        is_wrong = ~_congruent(cells_by_tile, piece, board)
    if not is_wrong.any():
        return None
    tile = tiles[is_wrong][0]
    cells = tiling.cells[tiling.start[tile] : tiling.start[tile + 1]]
    return f"{cells.tolist()} is not an allowed position of {piece.name}"


@lru_cache(maxsize=1024)
def _poses(piece: Piece, ndim: int) -> Array:
    """Return the allowed poses as an array of (pose, cell, axis), each in reading order."""
    moves = _moves(piece.turn_in(ndim), ndim)
    poses = [sorted(map(list, piece.shape_in(ndim)))]
    for pose in poses:  # The list grows until no move gives a new pose.
        for move in moves:
            moved = np.array(pose) @ move
            new = sorted((moved - moved.min(axis=0)).tolist())
            if new not in poses:
                poses.append(new)
    return np.array(poses)


def _moves(turn: str, ndim: int) -> list[Array]:
    """Return matrices that generate all allowed motions: a flip, and each quarter turn."""
    if turn == "fixed":
        return []
    moves = []
    if turn == "free":
        moves.append(np.diag([-1] + [1] * (ndim - 1)))
    for a, b in itertools.combinations(range(ndim), 2):
        quarter_turn = np.eye(ndim, dtype=int)
        quarter_turn[np.ix_([a, b], [a, b])] = [[0, 1], [-1, 0]]
        moves.append(quarter_turn)
    return moves


def _congruent(tiles: Array, piece: Piece, board: Board) -> Array:
    """Say for each tile, in an array of (tile, cell, axis), whether it is a pose of the piece."""

    def as_sets(cells: Array) -> Array:
        return np.sort(np.ravel_multi_index(tuple(cells.T), board.size, mode="wrap").T, axis=1)

    unwrapped = [axis for axis in range(board.ndim) if axis not in board.wrap]
    found = np.zeros(len(tiles), bool)
    actual = as_sets(tiles)
    # Without wrapping, the pose's first cell must fall on the tile's first; with it, on any.
    anchors = actual.T if board.wrap else actual.T[:1]
    for anchor in anchors:
        origin = np.column_stack(np.unravel_index(anchor, board.size))
        for pose in _poses(piece, board.ndim):
            laid = origin[:, None] + (pose - pose[0])
            inside = ((laid >= 0) & (laid < board.size))[:, :, unwrapped].all(axis=(1, 2))
            found |= inside & (as_sets(laid) == actual).all(axis=1)
            if found.all():
                return found
    return found


def room_for(
    pieces: Sequence[Piece], free: Array, board: Board
) -> Iterator[tuple[str, list[Cell]]]:
    """Yield each way to lay one of some pieces on the cells that are ``free``."""
    vacant = set(map(tuple, np.argwhere(free).tolist()))
    for piece, origin in itertools.product(pieces, sorted(vacant)):
        for pose in _poses(piece, board.ndim):
            laid = pose - pose[0] + origin
            for axis in board.wrap:
                laid[:, axis] %= board.size[axis]
            if len(vacant.intersection(map(tuple, laid.tolist()))) == piece.area:
                yield piece.name, laid.tolist()
