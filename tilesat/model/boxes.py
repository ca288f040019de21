"""Recognise the instances that pack rectangles."""

import math

from tilesat.model.instance import Instance
from tilesat.model.piece import Piece


def why_not_boxes(instance: Instance) -> str | None:
    """Return why an instance is more than rectangles that must not overlap, or ``None``."""
    board = instance.board
    if instance.demands or board.ndim != 2 or board.wrap:
        return "a flat board without glued ends, and no rules"
    if 0 < board.required_area < board.area:
        return "a board whose cells are all optional, or all required"
    for piece in instance.pieces:
        if piece.area != math.prod(max(axis) + 1 for axis in zip(*piece.cells, strict=True)):
            return f"rectangles, which {piece.name} is not"
    return None


def copies_of(piece: Piece, area: int) -> int:
    """Return how many copies of a piece there may be, if it takes all the room that it can."""
    room = area // piece.area
    return max(piece.least, room if piece.most is None else min(room, piece.most))


def copies(instance: Instance) -> int:
    """Return the sum of that over the pieces."""
    return sum(copies_of(piece, instance.board.area) for piece in instance.pieces)
