"""The instance file: a board and its pieces as JSON."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import UNSET, UnsetType, field

from tilesat.cover.named_cover import NamedCover, Problem
from tilesat.errors import InputError, note
from tilesat.files import StrPath, write_file
from tilesat.formats import schema
from tilesat.formats.answers import tiling_from_json
from tilesat.formats.picture import grid_from_json, grid_to_json, picture_of
from tilesat.formats.piece_file import pieces_named
from tilesat.model import HOLE, OPTIONAL, Array, Board, Instance, Piece
from tilesat.model.named_rules import Among
from tilesat.model.specs import DEFAULT_PIECES, in_catalogue

#: Format 2 adds the rules. An instance without any is written in format 1.
FORMAT = 2

#: A board or a piece whose box has at most this area is written as a picture.
_PICTURE_AREA = 250_000
#: A larger box is written as a picture too, if it has at most so many places for each cell that
#: would otherwise be listed by its coordinates.
_PLACES_PER_LISTED_CELL = 50


class _BoardData(schema.Schema):
    size: list[int] | UnsetType = UNSET
    picture: list[Any] | UnsetType = UNSET
    cells: list[list[int]] | UnsetType = UNSET
    holes: list[list[int]] = field(default_factory=list)
    optional: list[list[int]] = field(default_factory=list)
    wrap: list[int] = field(default_factory=list)


class _PieceData(schema.Schema):
    name: str
    picture: list[Any] | UnsetType = UNSET
    cells: list[list[int]] | UnsetType = UNSET
    count: int | tuple[int, int | None] | UnsetType = UNSET
    turn: str | UnsetType = UNSET
    weight: int = 1


class _AmongData(schema.Schema):
    among: list[Any]
    count: int | tuple[int, int | None]


class _InstanceData(schema.Schema):
    board: _BoardData
    format: int = FORMAT
    name: str = ""
    pieces: list[_PieceData] = field(default_factory=lambda: [_PieceData(DEFAULT_PIECES)])
    placed: list[Any] = field(default_factory=list)
    rules: list[str | _AmongData] = field(default_factory=list)
    meta: dict[Any, Any] = field(default_factory=dict)


def from_json(value: Any, folder: Path = Path(), cell_chars: str | None = None) -> Instance:
    """Return the instance that JSON data describes. Piece files are looked for in ``folder``."""
    _refuse_unknown_format(value)
    data = schema.conform(value, _InstanceData, "the instance")
    board = _read_board(data.board, cell_chars)
    pieces = []
    for i, entry in enumerate(data.pieces):
        pieces += _read_pieces(entry, f"pieces[{i}]", folder)
    rules = [_read_rule(entry, f"rules[{i}]") for i, entry in enumerate(data.rules)]
    placed = tiling_from_json(data.placed, "placed")
    return Instance(board, pieces, placed, data.name, data.meta, rules)


def _refuse_unknown_format(value: Any) -> None:
    """Look at the format first, since the keys of another one would only give puzzling errors."""
    version = value.get("format") if isinstance(value, dict) else None
    if type(version) is int and not 1 <= version <= FORMAT:
        advice = "; a newer tilesat may read it" if version > FORMAT else ""
        raise InputError(f"this is format {version}, but only 1 and {FORMAT} are known{advice}")


def _read_board(data: _BoardData, cell_chars: str | None) -> Board:
    is_drawn = data.picture is not UNSET
    is_listed = data.size is not UNSET or data.cells is not UNSET
    if is_drawn == is_listed:
        raise InputError("board needs either a size or a picture, or a list of cells")
    holes = schema.cells(data.holes, "board.holes")
    optional = schema.cells(data.optional, "board.optional")
    if data.cells is not UNSET:
        cells = schema.cells(data.cells + data.optional, "board.cells")
        grid = _grid_of_cells(cells, data.size)
    elif data.size is not UNSET:
        return Board(data.size, holes, optional, data.wrap)
    else:
        grid = grid_from_json(data.picture, "board.picture", cell_chars)
    # The lists of holes and of optional cells add to those of the grid. A board checks them.
    listed = Board(grid.shape, holes, optional)
    return Board(
        grid.shape,
        holes=np.concatenate([np.argwhere(grid == HOLE), listed.hole_array]),
        optional=np.concatenate([np.argwhere(grid == OPTIONAL), listed.optional_array]),
        wrap=data.wrap,
    )


def _grid_of_cells(cells: Array, size: list[int] | UnsetType) -> Array:
    """Return the grid with just these cells. Without a size, it is the least that holds them."""
    if size is not UNSET:
        box = Board(size)
    elif cells.size:
        box = Board(np.maximum(cells.max(axis=0) + 1, 1))
    else:
        box = Board((0, 0))
    for cell in cells.tolist():
        if cell not in box:
            raise InputError(
                f"board.cells: {cell} is outside the {box.label} box, which starts at 0"
            )
    # A board is built from its holes, so build the one whose holes are these cells, and invert it.
    complement = Board(box.size, holes=cells)
    return np.array(complement.grid == HOLE, np.uint8)


def _read_pieces(data: _PieceData, where: str, folder: Path) -> list[Piece]:
    """Return the piece that an entry lists or draws, or else all that its name stands for."""
    terms = _terms_of_use(data)
    if data.cells is not UNSET:
        if data.picture is not UNSET:
            raise InputError(f"{where} has both a picture and cells")
        cells = data.cells
    elif data.picture is not UNSET:
        grid = grid_from_json(data.picture, f"{where}.picture")
        if (grid == OPTIONAL).any():
            raise InputError(f"{where}.picture: a piece cannot have optional cells")
        cells = np.argwhere(grid).tolist()
    else:
        return [replace(piece, **terms) for piece in pieces_named(_full_name(data.name), folder)]
    return [Piece(data.name, list(map(tuple, cells)), **terms)]


def _terms_of_use(data: _PieceData) -> dict[str, Any]:
    """Return the arguments of `Piece` that say how it may be used."""
    terms: dict[str, Any] = {
        "weight": data.weight,
        "turn": None if data.turn is UNSET else data.turn,
    }
    if isinstance(data.count, tuple):
        terms["least"], terms["most"] = data.count
    elif data.count is not UNSET:
        terms["least"] = terms["most"] = data.count
    return terms


def _read_rule(data: str | _AmongData, where: str) -> str | Among:
    if isinstance(data, str):
        return data
    return Among(tiling_from_json(data.among, f"{where}.among"), data.count)


def _full_name(name: str) -> str:
    """Formats 1 and 2 define Z alone as the pentomino, so stored files keep that meaning."""
    if name.strip().upper() != "Z":
        return name
    note("in an instance file, piece Z is the pentomino Z5; the tetromino is Z4")
    return "Z5"


def to_json(instance: Instance) -> dict[str, Any]:
    """Return the JSON data of an instance, with all defaults left out."""
    data: dict[str, Any] = {"format": FORMAT if instance.rules else 1}
    if instance.name:
        data["name"] = instance.name
    data["board"] = _board_json(instance.board)
    data["pieces"] = [_piece_json(piece) for piece in instance.pieces]
    if len(instance.placed):
        data["placed"] = instance.placed.to_json()
    if instance.rules:
        data["rules"] = [rule.to_json() for rule in instance.rules]
    if instance.meta:
        data["meta"] = dict(instance.meta)
    return data


def _suits_a_picture(box_area: int, listed_cells: int) -> bool:
    return box_area <= max(_PICTURE_AREA, _PLACES_PER_LISTED_CELL * listed_cells)


def _board_json(board: Board) -> dict[str, Any]:
    listed_cells = len(board.hole_array) + len(board.optional_array)
    data: dict[str, Any]
    if listed_cells and _suits_a_picture(math.prod(board.size), listed_cells):
        data = {"picture": grid_to_json(board.grid)}
    else:
        data = {
            "size": list(board.size),
            "holes": board.hole_array.tolist(),
            "optional": board.optional_array.tolist(),
        }
    data["wrap"] = list(board.wrap)
    return {key: value for key, value in data.items() if value}


def _piece_json(piece: Piece) -> dict[str, Any]:
    data: dict[str, Any] = {"name": piece.name}
    if not in_catalogue(piece):
        box_area = math.prod(max(axis) + 1 for axis in zip(*piece.cells, strict=True))
        if _suits_a_picture(box_area, piece.area):
            data["picture"] = picture_of(piece)
        else:
            data["cells"] = list(map(list, piece.cells))
    if not piece.unlimited:
        data["count"] = piece.least if piece.least == piece.most else [piece.least, piece.most]
    if piece.turn:
        data["turn"] = piece.turn
    if piece.weight != 1:
        data["weight"] = piece.weight
    return data


def dumps(instance: Instance) -> str:
    """Return the text of an instance file."""
    data = to_json(instance)
    try:
        return schema.dumps(data)
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot write the instance as JSON: {error}") from None


def save(instance: Problem, path: StrPath) -> None:
    """Write an instance file, which `load` reads back."""
    if isinstance(instance, NamedCover):
        raise InputError("an exact cover has no instance file; `export --to dlx` writes it")
    write_file(path, dumps(instance))
