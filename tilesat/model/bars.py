"""Recognise the instances with just two bars, which Kenyon and Kenyon's method is about."""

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
    shapes = [(shape, piece.name) for piece in instance.pieces for shape in piece.orientations(2)]
    if len(shapes) != 2 or not all(piece.unlimited for piece in instance.pieces):
        return None
    # The horizontal bar sorts first: its second cell, (0, 1), is less than (1, 0).
    (horizontal, horizontal_name), (vertical, vertical_name) = sorted(shapes)
    across = len(horizontal)
    down = len(vertical)
    is_row = horizontal == tuple((0, column) for column in range(across))
    is_column = vertical == tuple((row, 0) for row in range(down))
    if not (is_row and is_column) or min(across, down) < 2:
        return None
    return Bars(across, down, (horizontal_name, vertical_name))
