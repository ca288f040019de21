"""Whether tiles lie properly on a board. Instances and the tiling checker rely on it.

It shares no code with the solvers: it turns the pieces itself, by closing a shape under quarter
turns and a flip, where the solvers apply signed permutations.

A `Tiling` is read through its arrays: tile ``i`` is the piece ``names[piece[i]]``, and covers
``cells[start[i]:start[i + 1]]``, one cell a row. A *pose* is one orientation of a piece.
"""

import itertools
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from tilesat.model.arrays import Array
from tilesat.model.board import HOLE, Board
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
    """Name a cell that is outside the box, is a hole or is covered twice, if there is any."""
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
    """Name a tile of ``piece`` that has none of the piece's poses, if there is any."""
    tiles = np.flatnonzero(tiling.piece == tiling.names.index(piece.name))
    areas = tiling.start[tiles + 1] - tiling.start[tiles]
    is_wrong = areas != piece.area
    if not is_wrong.any():
        # All the areas are equal, so the cells fit an array of (tile, cell, axis).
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

    def sorted_indices(cells: Array) -> Array:
        """Turn (tile, cell, axis) into (tile, cell): each tile's flat indices, in order."""
        by_axis = tuple(cells.T)  # For each axis, an array of (cell, tile).
        return np.sort(np.ravel_multi_index(by_axis, board.size, mode="wrap").T, axis=1)

    unwrapped = [axis for axis in range(board.ndim) if axis not in board.wrap]
    found = np.zeros(len(tiles), bool)
    actual = sorted_indices(tiles)
    # An anchor is one cell of each tile, on which the pose's first cell is laid. That is the tile's
    # first cell, unless the board wraps: across a seam, any cell may be the one.
    anchors = actual.T if board.wrap else actual.T[:1]
    for anchor in anchors:
        origin = np.column_stack(np.unravel_index(anchor, board.size))
        for pose in _poses(piece, board.ndim):
            # The pose at the anchor of every tile, as (tile, cell, axis).
            laid = origin[:, None] + (pose - pose[0])
            # `sorted_indices` wraps every axis, so a pose that crosses a real edge must be rejected
            # here.
            inside = ((laid >= 0) & (laid < board.size))[:, :, unwrapped].all(axis=(1, 2))
            found |= inside & (sorted_indices(laid) == actual).all(axis=1)
            if found.all():
                return found
    return found


def room_for(
    pieces: Sequence[Piece], free: Array, board: Board
) -> Iterator[tuple[str, list[list[int]]]]:
    """Yield the name and cells of each way to lay one of ``pieces`` on the ``free`` cells.

    ``free`` is a boolean array over the board's box. The tiling checker uses this to see whether a
    packing is maximal.
    """
    vacant = set(map(tuple, np.argwhere(free).tolist()))
    for piece, origin in itertools.product(pieces, sorted(vacant)):
        for pose in _poses(piece, board.ndim):
            laid = pose - pose[0] + origin
            for axis in board.wrap:
                laid[:, axis] %= board.size[axis]
            # This also rejects a pose that wraps round onto itself.
            if len(vacant.intersection(map(tuple, laid.tolist()))) == piece.area:
                yield piece.name, laid.tolist()
