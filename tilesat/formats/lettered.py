"""Pieces drawn with letters: in a file of pieces, or on a board as placed beforehand."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from tilesat.errors import InputError, note
from tilesat.files import StrPath, name_of, read_text
from tilesat.formats.picture import area_guard, read_picture
from tilesat.formats.picture_text import Reading
from tilesat.model import OPTIONAL, Board, Cell, Piece, Tiling, catalogue, misplaced
from tilesat.model.piece import connected_parts
from tilesat.model.specs import pieces_of


def parse_pieces(source: object, folder: Path = Path()) -> list[Piece]:
    """Return the pieces of specs that may name picture files, which lie in ``folder``."""
    return pieces_of(source, lambda name: pieces_named(name, folder))


def pieces_named(name: StrPath, folder: Path = Path()) -> Sequence[Piece]:
    """Return the pieces of a name in the catalogue, or of a picture file in ``folder``."""
    if isinstance(name, str) and not name.lower().endswith(".txt"):
        return catalogue.named(name)
    return read_pieces(folder / name)


def read_pieces(path: StrPath) -> list[Piece]:
    """Return one piece for each letter of a picture, or one named after the file."""
    name, stem = name_of(path), Path(path).stem
    reading = Reading(blank_lines="holes", letters=True)
    grid, letters = read_picture(read_text(path, area_guard(name, reading)), name, reading)
    if (grid == OPTIONAL).any():
        raise InputError(f"{name}: a piece cannot have optional cells")
    if letters and sum(map(len, letters.values())) < np.count_nonzero(grid):
        raise InputError(f"{name}: draw one piece with #, or several with a letter each, not both")
    drawn = letters if len(letters) > 1 else {stem: list(map(tuple, np.argwhere(grid).tolist()))}
    for piece, cells in drawn.items():
        if (parts := len(connected_parts(cells))) > 1:
            note(
                f"{name}: piece {piece} is one piece in {parts} separate parts; "
                "to draw several pieces, give each its own letter"
            )
    return [Piece(piece, cells) for piece, cells in drawn.items()]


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
