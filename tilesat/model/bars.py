"""Recognise the problems that Kenyon and Kenyon's method is about."""

from typing import NamedTuple

from tilesat.model.instance import Instance


class Bars(NamedTuple):
    """A horizontal bar of length ``across`` and a vertical one of length ``down``."""

    across: int
    down: int
    #: The horizontal piece, and the vertical one.
    names: tuple[str, str]


def two_bars(instance: Instance) -> Bars | None:
    """Return the bars, if a flat region is to be covered by just two, in unlimited supply."""
    board = instance.board
    if board.ndim != 2 or board.wrap or len(board.optional_array):
        return None
    shapes = sorted((s, piece.name) for piece in instance.pieces for s in piece.orientations(2))
    if len(shapes) != 2 or not all(piece.unlimited for piece in instance.pieces):
        return None
    (flat, flat_name), (upright, upright_name) = shapes
    across, down = len(flat), len(upright)
    straight = flat == tuple((0, i) for i in range(across)) and upright == tuple(
        (i, 0) for i in range(down)
    )
    if not straight or min(across, down) < 2:
        return None
    return Bars(across, down, (flat_name, upright_name))
