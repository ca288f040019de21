"""The checker that every tiling passes before it leaves the library.

It shares no code with the solvers: it even turns the pieces itself, by closing a shape under
quarter turns and a flip, where the solvers apply signed permutations.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, cast

import numpy as np

from tilesat.model.tiling import Tiling

if TYPE_CHECKING:
    from tilesat.model.arrays import Array
    from tilesat.model.bare import BareCover
    from tilesat.model.board import Board, Cell
    from tilesat.model.instance import Instance
    from tilesat.model.piece import Piece


def fault_in(
    instance: Instance, tiling: Tiling, *, partial: bool = False, maximal: bool = False
) -> str | None:
    """Return what is wrong with a tiling, or ``None`` if nothing is.

    With ``partial`` cells may stay uncovered; with ``maximal``, only if no further piece can be
    added within the piece counts and the rules.
    """
    board = instance.board
    if "bare" in instance.demands:
        return cast("BareCover", instance).fault(tiling)
    if fault := misplaced(board, instance.pieces, tiling):
        return fault
    used = tiling.uses()
    for piece in instance.pieces:
        if used[piece.name] < piece.least:
            return f"{piece.name} is used {used[piece.name]} times, not {piece.supply}"
    if len(instance.placed) and (absent := set(instance.placed) - set(tiling)):
        tile = min(absent)
        return f"the {tile.piece} placed beforehand at {list(tile.cells[0])} is missing"
    if fault := _broken_rule(instance, tiling):
        return fault
    left = board.grid.copy()
    if len(tiling):
        left[tuple(tiling.cells.T)] = 0
    if maximal:
        spare = [p for p in instance.pieces if p.most is None or used[p.name] < p.most]
        for name, cells in _room_for(spare, left > 0, board):
            if not _broken_rule(instance, Tiling.join([tiling, Tiling([(name, cells)])])):
                return f"one more {name} fits at {cells}"
    elif not partial and (left == 1).any():
        return f"cell {np.argwhere(left == 1)[0].tolist()} is not covered"
    return None


def _broken_rule(instance: Instance, tiling: Tiling) -> str | None:
    return next(filter(None, (rule.fault(instance, tiling) for rule in instance.rules)), None)


def misplaced(board: Board, pieces: Sequence[Piece], tiling: Tiling) -> str | None:
    """Return why the tiles cannot all lie on the board at once, or ``None`` if they can."""
    if not len(tiling):
        return None
    cells = tiling.cells
    if cells.shape[1] != board.ndim:
        return f"cells have {cells.shape[1]} coordinates, but the board has {board.ndim}"
    astray = ((cells < 0) | (cells >= board.size)).any(axis=1)
    if not astray.any():
        astray = board.grid[tuple(cells.T)] == 0
    if astray.any():
        return f"{cells[astray][0].tolist()} is not a cell of the board"
    flat = np.ravel_multi_index(tuple(cells.T), board.size)
    twice = np.bincount(flat)[flat] > 1
    if twice.any():
        return f"cell {cells[twice][0].tolist()} is covered more than once"
    by_name = {piece.name: piece for piece in pieces}
    for name, times in tiling.uses().items():
        piece = by_name.get(name)
        if piece is None:
            return f"there is no piece named {name!r}"
        if piece.most is not None and times > piece.most:
            return f"{name} is used {times} times, not {piece.supply}"
        tiles = np.flatnonzero(tiling.piece == tiling.names.index(name))
        wrong = tiling.start[tiles + 1] - tiling.start[tiles] != piece.area
        if not wrong.any():
            wrong = ~_congruent(
                cells[tiling.start[tiles, None] + np.arange(piece.area)], piece, board
            )
        if wrong.any():
            tile = tiles[wrong][0]
            where = cells[tiling.start[tile] : tiling.start[tile + 1]].tolist()
            return f"{where} is not an allowed position of {name}"
    return None


@lru_cache(maxsize=1024)
def _poses(piece: Piece, ndim: int) -> Array:
    """Return the allowed poses as an array of (pose, cell, axis), each in reading order."""
    turn = piece.turn_in(ndim)
    moves = [np.diag([-1] + [1] * (ndim - 1))] if turn == "free" else []
    for a, b in itertools.combinations(range(ndim), 2) if turn != "fixed" else ():
        quarter = np.eye(ndim, dtype=int)
        quarter[[a, b, a, b], [a, b, b, a]] = 0, 0, 1, -1
        moves.append(quarter)
    poses = [sorted(map(list, piece.shape_in(ndim)))]
    for pose in poses:
        for move in moves:
            turned = np.array(pose) @ move
            if (new := sorted((turned - turned.min(axis=0)).tolist())) not in poses:
                poses.append(new)
    return np.array(poses)


def _congruent(tiles: Array, piece: Piece, board: Board) -> Array:
    """Say for each tile, in an array of (tile, cell, axis), whether it is a pose of the piece."""

    def as_sets(cells: Array) -> Array:
        return np.sort(np.ravel_multi_index(tuple(cells.T), board.size, mode="wrap").T, axis=1)

    unwrapped = [axis for axis in range(board.ndim) if axis not in board.wrap]
    found, actual = np.zeros(len(tiles), bool), as_sets(tiles)
    # Without wrapping, the pose's first cell must fall on the tile's first; with it, on any.
    for anchor in actual.T if board.wrap else actual.T[:1]:
        origin = np.column_stack(np.unravel_index(anchor, board.size))
        for pose in _poses(piece, board.ndim):
            laid = origin[:, None] + (pose - pose[0])
            inside = ((laid >= 0) & (laid < board.size))[:, :, unwrapped].all(axis=(1, 2))
            found |= inside & (as_sets(laid) == actual).all(axis=1)
            if found.all():
                return found
    return found


def _room_for(
    pieces: Sequence[Piece], free: Array, board: Board
) -> Iterator[tuple[str, list[Cell]]]:
    vacant = set(map(tuple, np.argwhere(free).tolist()))
    for piece, origin in itertools.product(pieces, sorted(vacant)):
        for pose in _poses(piece, board.ndim):
            laid = pose - pose[0] + origin
            for axis in board.wrap:
                laid[:, axis] %= board.size[axis]
            if len(vacant.intersection(map(tuple, laid.tolist()))) == piece.area:
                yield piece.name, laid.tolist()
