"""Notice a picture that was probably read the wrong way round.

Half the world draws holes as ``#``. Read wrongly, such a picture nearly always fails one of two
plain tests, on its area and on cells that no piece can reach, which its inverse passes.
"""

import math

import numpy as np

from tilesat.checking.arguments import areas
from tilesat.cover.placing import placements
from tilesat.model import HOLE, Board, Instance

#: The test is skipped, since it only gives a hint, when the area of the box times the cells of all
#: orientations of the pieces exceeds this.
_EFFORT = 2 * 10**7


def looks_inverted(instance: Instance) -> bool:
    """Say whether the board is plainly untileable, while its holes are not."""
    board = instance.board
    rest = instance.after(instance.placed)
    if not len(board.hole_array) or board.wrap or len(board.optional_array):
        return False
    piece_cells = sum(piece.area * len(piece.orientations(board.ndim)) for piece in rest.pieces)
    if piece_cells * math.prod(board.size) > _EFFORT:
        return False
    inverse = Instance(Board.from_grid(board.grid == HOLE), rest.pieces)
    return _plausible(inverse) and not _plausible(rest)


def _plausible(instance: Instance) -> bool:
    """Say whether the pieces can add up to the board's area, and reach each of its cells."""
    area = instance.board.area
    reached = np.unique(placements(instance).items)
    # `areas` has bit n set if the pieces can make area n, and no bits above `area`.
    can_make_area = bool(areas(instance.pieces, area) >> area)
    return can_make_area and len(reached) == area
