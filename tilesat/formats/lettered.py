"""Pieces that are drawn on a board with letters, as placed beforehand."""

from collections.abc import Mapping, Sequence

from tilesat.errors import InputError
from tilesat.model import Board, Cell, Piece, Tiling, misplaced
from tilesat.model.piece import connected_parts


def placed_tiles(
    letters: Mapping[str, list[Cell]], board: Board, pieces: Sequence[Piece], name: str
) -> Tiling:
    """Return the tiles that letters on a board draw. ``name`` is the picture's, for messages.

    All cells of a letter are one tile if they form a piece. Otherwise each connected patch is one.
    """
    tiles = []
    for letter, cells in letters.items():
        is_one_tile = bool(_pieces_that_fit(cells, board, pieces))
        patches = [cells] if is_one_tile else connected_parts(cells)
        for patch in patches:
            meant = _best_named(_pieces_that_fit(patch, board, pieces), letter)
            if len(meant) != 1:
                cause = f"could be {' or '.join(meant)}" if meant else "is none of the pieces"
                raise InputError(f"{name}: the shape of {letter} at {list(min(patch))} {cause}")
            tiles.append((meant[0], patch))
    return Tiling(tiles)


def _pieces_that_fit(cells: list[Cell], board: Board, pieces: Sequence[Piece]) -> list[str]:
    """Return the names of the pieces that can cover exactly these cells."""
    return [
        piece.name
        for piece in pieces
        if piece.area == len(cells) and not misplaced(board, [piece], Tiling([(piece.name, cells)]))
    ]


def _best_named(names: list[str], letter: str) -> list[str]:
    """Narrow names down to the letter itself, or else to those that start with it, if any do."""
    if letter in names:
        return [letter]
    with_initial = [name for name in names if name[0].upper() == letter.upper()]
    return with_initial or names
