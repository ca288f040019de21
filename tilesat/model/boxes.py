"""Recognise the instances that pack rectangles."""

import math

from tilesat.model.instance import Instance
from tilesat.model.piece import Piece


def why_not_boxes(instance: Instance) -> str | None:
    """Return what an instance lacks to be a rectangle-packing problem, or ``None`` if it is one."""
    board = instance.board
    if instance.rules or board.ndim != 2 or board.wrap:
        return "a flat board without glued ends, and no rules"
    if 0 < board.required_area < board.area:
        return "a board whose cells are all optional, or all required"
    for piece in instance.pieces:
        sides = [max(axis) + 1 for axis in zip(*piece.cells, strict=True)]
        if piece.area != math.prod(sides):
            return f"rectangles, which {piece.name} is not"
    return None


def copies_of(piece: Piece, area: int) -> int:
    """Return the most copies of a piece that its count and ``area`` allow, or its ``least``.

    The ``least`` is returned when it is greater, although so many copies cannot fit.
    """
    room = area // piece.area
    most = room if piece.most is None else min(room, piece.most)
    return max(piece.least, most)


def copies(instance: Instance) -> int:
    """Return how many copies there may be of all the pieces together."""
    return sum(copies_of(piece, instance.board.area) for piece in instance.pieces)
