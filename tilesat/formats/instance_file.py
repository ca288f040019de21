"""The instance file: a board and its pieces as JSON."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tilesat.errors import InputError
from tilesat.files import StrPath, write_file
from tilesat.formats import strict_json
from tilesat.formats.answers import tiling_from_json
from tilesat.formats.lettered import parse_pieces, pieces_named
from tilesat.formats.picture import grid_from_json, grid_to_json, picture_of
from tilesat.model.board import HOLE, OPTIONAL, Board
from tilesat.model.instance import Instance
from tilesat.model.piece import Piece
from tilesat.model.specs import DEFAULT_PIECES, in_catalogue

FORMAT = 1

#: A board is written as a picture up to this area, and beyond it if it has many holes.
_PICTURE_AREA = 250_000


def from_json(data: Any, folder: Path = Path(), cell_chars: str | None = None) -> Instance:
    """Return the instance that JSON data describes. Piece files are looked for in ``folder``."""
    if isinstance(data, dict) and strict_json.whole(data.get("format", 1), "format") != FORMAT:
        newer = "; a newer tilesat may read it" * (data["format"] > FORMAT)
        raise InputError(f"this is format {data['format']}, but only {FORMAT} is known{newer}")
    optional = ("format", "name", "pieces", "placed", "meta")
    data = strict_json.fields(data, "the instance", ("board",), optional)
    if not isinstance(meta := data.get("meta", {}), dict):
        raise strict_json.wrong(meta, "meta", "an object")
    board = _board(data["board"], cell_chars)
    pieces = [] if "pieces" in data else parse_pieces(DEFAULT_PIECES)
    for i, entry in enumerate(strict_json.items(data.get("pieces", []), "pieces")):
        pieces += _pieces(entry, f"pieces[{i}]", folder)
    placed = tiling_from_json(data.get("placed", []), "placed")
    return Instance(board, pieces, placed, strict_json.string(data.get("name", ""), "name"), meta)


def _board(value: Any, cell_chars: str | None) -> Board:
    data = strict_json.fields(value, "board", (), ("size", "picture", "holes", "optional", "wrap"))
    if ("size" in data) == ("picture" in data):
        raise InputError("board needs either a size or a picture")
    wrap = strict_json.wholes(data.get("wrap", []), "board.wrap")
    holes, optional = (
        strict_json.cells(data.get(k, []), f"board.{k}") for k in ("holes", "optional")
    )
    if "size" in data:
        return Board(strict_json.wholes(data["size"], "board.size"), holes, optional, wrap)
    grid = grid_from_json(data["picture"], "board.picture", cell_chars)
    listed = Board(grid.shape, holes, optional)
    return Board(
        grid.shape,
        np.concatenate([np.argwhere(grid == HOLE), listed.hole_array]),
        np.concatenate([np.argwhere(grid == OPTIONAL), listed.optional_array]),
        wrap,
    )


def _pieces(value: Any, where: str, folder: Path) -> list[Piece]:
    data = strict_json.fields(value, where, ("name",), ("picture", "count", "turn", "weight"))
    name = strict_json.string(data["name"], f"{where}.name")
    rules: dict[str, Any] = {"weight": strict_json.whole(data.get("weight", 1), f"{where}.weight")}
    if "turn" in data:
        rules["turn"] = strict_json.string(data["turn"], f"{where}.turn")
    if "count" in data:
        rules["least"], rules["most"] = _count(data["count"], f"{where}.count")
    if "picture" not in data:
        return [replace(piece, **rules) for piece in pieces_named(name, folder)]
    grid = grid_from_json(data["picture"], f"{where}.picture")
    if (grid == OPTIONAL).any():
        raise InputError(f"{where}.picture: a piece cannot have optional cells")
    return [Piece(name, list(map(tuple, np.argwhere(grid).tolist())), **rules)]


def _count(value: Any, where: str) -> tuple[int, int | None]:
    least, most = value if isinstance(value, list) and len(value) == 2 else (value, value)
    if type(least) is not int or not (most is None or type(most) is int):
        raise strict_json.wrong(value, where, "a whole number, [least, most] or [least, null]")
    return least, most


def to_json(instance: Instance) -> dict[str, Any]:
    """Return the JSON data of an instance, with all defaults left out."""
    data: dict[str, Any] = {"format": FORMAT}
    if instance.name:
        data["name"] = instance.name
    data["board"] = _board_json(instance.board)
    data["pieces"] = [_piece_json(piece) for piece in instance.pieces]
    if len(instance.placed):
        data["placed"] = instance.placed.to_json()
    if instance.meta:
        data["meta"] = dict(instance.meta)
    return data


def _board_json(board: Board) -> dict[str, Any]:
    exceptions = len(board.hole_array) + len(board.optional_array)
    data: dict[str, Any]
    if exceptions and math.prod(board.size) <= max(_PICTURE_AREA, 50 * exceptions):
        data = {"picture": grid_to_json(board.grid)}
    else:
        data = {"size": list(board.size)}
        data |= {"holes": board.hole_array.tolist(), "optional": board.optional_array.tolist()}
    return {key: value for key, value in (data | {"wrap": list(board.wrap)}).items() if value}


def _piece_json(piece: Piece) -> dict[str, Any]:
    data: dict[str, Any] = {"name": piece.name}
    if not in_catalogue(piece):
        data["picture"] = picture_of(piece)
    if not piece.unlimited:
        data["count"] = piece.least if piece.least == piece.most else [piece.least, piece.most]
    if piece.turn:
        data["turn"] = piece.turn
    if piece.weight != 1:
        data["weight"] = piece.weight
    return data


def dumps(instance: Instance) -> str:
    """Return the text of an instance file, with one row of a picture, or one piece, a line."""
    try:
        return _laid_out(to_json(instance), "") + "\n"
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot write the instance as JSON: {error}") from None


def _laid_out(value: Any, indent: str) -> str:
    inner = indent + "  "
    if not _needs_lines(value, indent):
        return json.dumps(value, allow_nan=False)
    if isinstance(value, dict):
        parts = [f"{json.dumps(str(key))}: {_laid_out(item, inner)}" for key, item in value.items()]
        return _block("{}", parts, indent)
    return _block("[]", [_laid_out(item, inner) for item in value], indent)


def _needs_lines(value: Any, indent: str) -> bool:
    if isinstance(value, dict):
        return not indent or any(_needs_lines(item, indent) for item in value.values())
    if not isinstance(value, list) or not value:
        return False
    return _needs_lines(value[0], indent) or (len(value) > 1 and isinstance(value[0], str | dict))


def _block(brackets: str, parts: Sequence[str], indent: str) -> str:
    lines = ",\n".join(f"{indent}  {part}" for part in parts)
    return f"{brackets[0]}\n{lines}\n{indent}{brackets[1]}"


def save(instance: Instance, path: StrPath) -> None:
    """Write an instance file, which `load` reads back."""
    write_file(path, dumps(instance))
