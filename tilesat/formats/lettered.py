"""Pieces that are drawn on a board with letters, as placed beforehand."""

from collections.abc import Mapping, Sequence

from tilesat.errors import InputError
from tilesat.model import Board, Cell, Piece, Tiling, misplaced
from tilesat.model.piece import connected_parts


def placed_tiles(
    letters: Mapping[str, list[Cell]], board: Board, pieces: Sequence[Piece], name: str
) -> Tiling:
    """Return the tiles that letters on a board draw: one a letter, or else one a patch of it."""
    tiles = []
    for letter, cells in letters.items():
        for patch in [cells] if _matching(cells, board, pieces) else connected_parts(cells):
            fitting = _matching(patch, board, pieces)
            chosen = (
                [piece for piece in fitting if piece == letter]
                or [piece for piece in fitting if piece[0].upper() == letter.upper()]
                or fitting
            )
            if len(chosen) != 1:
                cause = f"could be {' or '.join(chosen)}" if chosen else "is none of the pieces"
                raise InputError(f"{name}: the shape of {letter} at {list(min(patch))} {cause}")
            tiles.append((chosen[0], patch))
    return Tiling(tiles)


def _matching(cells: list[Cell], board: Board, pieces: Sequence[Piece]) -> list[str]:
    return [
        piece.name
        for piece in pieces
        if piece.area == len(cells) and not misplaced(board, [piece], Tiling([(piece.name, cells)]))
    ]
