"""Recognise the instances that pack rectangles."""

import math

from tilesat.model.instance import Instance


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


def copies(instance: Instance) -> int:
    """Return how many pieces there may be, if each takes all the room that it can."""
    rooms = ((piece, instance.board.area // piece.area) for piece in instance.pieces)
    return sum(max(p.least, room if p.most is None else min(room, p.most)) for p, room in rooms)
