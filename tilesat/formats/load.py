"""Make an `Instance` from any of the ways to name a board and its pieces."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from tilesat.errors import InputError, note, shortened
from tilesat.files import COMPRESSIONS, StrPath, name_of, read_text, unified
from tilesat.formats import schema
from tilesat.formats.dlx import is_dlx, parse_dlx
from tilesat.formats.instance_file import from_json
from tilesat.formats.lettered import placed_tiles
from tilesat.formats.picture import area_guard, read_picture
from tilesat.formats.picture_text import unfenced
from tilesat.formats.piece_file import parse_pieces
from tilesat.formats.reading import BlankLines, Reading
from tilesat.model import BareCover, Board, Instance, Piece
from tilesat.model.named_rules import RulesLike, rules_of
from tilesat.model.specs import DEFAULT_PIECES

BoardLike = Instance | Board | StrPath | Sequence[int] | Mapping[str, Any]
PiecesLike = Piece | StrPath | Iterable[Piece | StrPath] | None

_SIZE = re.compile(r"\s*[0-9]{1,30}(\s*[xX\u00d7*]\s*[0-9]{1,30})+\s*")
_DLX = re.compile(rf"\.dlx(\.({'|'.join(COMPRESSIONS)}))?$", re.IGNORECASE)
_MEANT_AS_SIZE = re.compile(r"[-+0-9 ,.^exX\u00d7*]*[0-9][-+ ,.xX\u00d7*]*")


def load(
    board: BoardLike,
    pieces: PiecesLike = None,
    *,
    cell_chars: str | None = None,
    cell_width: int | None = None,
    blank_lines: BlankLines | None = None,
    separator: str | None = None,
    lines: tuple[int, int] | None = None,
    placed: bool = False,
    gaps: bool = False,
    wrap: Iterable[int] | None = None,
    rules: RulesLike = (),
) -> Instance:
    r"""Return the instance that a board and pieces name.

    ``board`` is an `Instance` or `Board`; a size, as ``"6x10"`` or ``(6, 10)``; the path of a
    picture, instance file or ``.dlx`` file, or ``"-"``; the text of a picture or instance file, if
    it has a line break; or JSON data. ``pieces`` are specs or `Piece` objects, and replace those of
    an instance. ``rules`` are specs or `Rule` objects, and are added to its own.

    ``cell_chars``, ``cell_width``, ``blank_lines``, ``separator`` and ``lines`` settle what a
    picture leaves open, and with ``placed`` its letters are pieces placed beforehand. ``gaps``
    makes every cell optional, and ``wrap`` lists the axes whose ends are glued. A title that was
    skipped comes as a warning.

    >>> ring = load("###\n#.#\n###", "I2:4")
    >>> ring.board, ring.pieces[0].supply
    (Board((3, 3), holes=[(1, 1)]), 'exactly 4')
    """
    given = None if pieces is None else parse_pieces(pieces)
    reading = Reading(cell_chars, cell_width, blank_lines, separator, lines, letters=placed)
    if placed and any(piece.area == 1 for piece in given or ()):
        reading = replace(reading, monominoes=True)
    instance = _instance(board, given, reading)
    if isinstance(instance, BareCover) and (wrap is not None or gaps or rules):
        raise InputError("a bare exact cover has no board, so it takes no wrap, gaps or rules")
    if rules:
        instance = replace(instance, rules=(*instance.rules, *rules_of(rules)))
    if wrap is not None:
        old = instance.board
        instance = replace(
            instance, board=Board(old.size, old.hole_array, old.optional_array, wrap)
        )
    if gaps:
        instance = replace(instance, board=instance.board.with_gaps())
        if not any(piece.least for piece in instance.pieces):
            note("with gaps and no counts, even no piece at all will do; ask for one as in L3:1")
    return instance


def _instance(source: BoardLike, pieces: list[Piece] | None, reading: Reading) -> Instance:
    if isinstance(source, str) and "\n" in source:
        return _from_text(unified(source), None, pieces, reading)
    if isinstance(source, str) and _SIZE.fullmatch(source):
        return _instance([int(side) for side in re.findall("[0-9]+", source)], pieces, reading)
    if isinstance(source, str | os.PathLike) and _DLX.search(os.fspath(source)):
        source = parse_dlx(read_text(source), name_of(source), _DLX.sub("", Path(source).name))
    if isinstance(source, BareCover) and pieces is not None:
        raise InputError("a bare exact cover has its options, and takes no pieces")
    if isinstance(source, str | os.PathLike):
        return _from_text(_text_of(source, reading), source, pieces, reading)
    if isinstance(source, Mapping):
        source = from_json(dict(source), cell_chars=reading.cell_chars)
    if isinstance(source, Instance):
        return source if pieces is None else replace(source, pieces=tuple(pieces))
    if isinstance(source, Sequence):
        source = Board(cast(Sequence[int], source))
    if not isinstance(source, Board):
        raise InputError(f"a board is a size, a path or a Board, not a {type(source).__name__}")
    return Instance(source, DEFAULT_PIECES if pieces is None else pieces)


def _text_of(path: StrPath, reading: Reading) -> str:
    if isinstance(path, str) and _MEANT_AS_SIZE.fullmatch(path) and not os.path.exists(path):  # noqa: PTH110
        raise InputError(f"{shortened(path)!r} is neither a file nor a size such as 6x10 or 3x4x5")
    if not os.fspath(path):
        raise InputError("the board is empty text: give a size such as 6x10, or a file")
    return read_text(path, area_guard(name_of(path), reading))


def _from_text(
    text: str, path: StrPath | None, pieces: list[Piece] | None, reading: Reading
) -> Instance:
    name, file = "the text" if path is None else name_of(path), Path(path or "-")
    bare = unfenced(text)
    if bare.lstrip().startswith("{") or file.suffix.lower() == ".json":
        try:
            instance = from_json(schema.parse(bare), file.parent, reading.cell_chars)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        return _instance(instance, pieces, reading)
    title = "" if file.name == "-" else file.stem
    if reading == Reading() and is_dlx(text):
        return _instance(parse_dlx(text, name, title), pieces, reading)
    picture = read_picture(text, name, reading)
    instance = _instance(Board.from_grid(picture.grid), pieces, reading)
    tiles = placed_tiles(picture.letters, instance.board, instance.pieces, name)
    return replace(instance, placed=tiles, name=title)
