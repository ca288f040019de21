"""Notice a picture that was probably read the wrong way round.

Half the world draws holes as ``#``. Read wrongly, such a picture nearly always fails one of two
plain tests, on its area and on cells that no piece can reach, which its inverse passes.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from tilesat.model.arrays import Array
from tilesat.model.board import HOLE
from tilesat.model.instance import Instance
from tilesat.model.piece import Piece, Shape

#: Cells of the box times cells of the pieces beyond which a mere hint is not worth its time.
_EFFORT = 10**8


def looks_inverted(instance: Instance) -> bool:
    """Say whether the board is plainly untileable, while its holes are not."""
    board, rest = instance.board, instance.after(instance.placed)
    pieces = rest.pieces
    plain = len(board.hole_array) and not (board.wrap or len(board.optional_array))
    effort = sum(piece.area * len(piece.orientations(board.ndim)) for piece in pieces)
    if not plain or effort * math.prod(board.size) > _EFFORT:
        return False
    return _plausible(board.grid == HOLE, pieces) and not _plausible(rest.board.grid > 0, pieces)


def _plausible(cells: Array, pieces: Sequence[Piece]) -> bool:
    spare = np.count_nonzero(cells) - sum(piece.least * piece.area for piece in pieces)
    step = math.gcd(*(piece.area for piece in pieces if piece.most != piece.least))
    if spare < 0 or (spare % step if step else spare):
        return False
    reached = np.zeros_like(cells)
    for shape in {shape for piece in pieces for shape in piece.orientations(cells.ndim)}:
        _mark_reach(shape, cells, reached)
    return np.array_equal(reached, cells)


def _mark_reach(shape: Shape, cells: Array, reached: Array) -> None:
    room = np.maximum(cells.shape - np.max(shape, axis=0), 0)
    windows = [tuple(map(slice, offset, offset + room)) for offset in shape]
    fits = np.ones(room, bool)
    for window in windows:
        fits &= cells[window]
    for window in windows:
        reached[window] |= fits
