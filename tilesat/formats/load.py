"""Make an `Instance`, or an exact cover, from any of the ways to name a board and its pieces."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from tilesat.cover.named_cover import NamedCover, Problem
from tilesat.errors import InputError, note, shortened
from tilesat.files import COMPRESSIONS, StrPath, name_of, read_text, with_unix_line_ends
from tilesat.formats import schema
from tilesat.formats.dlx import is_dlx, parse_dlx
from tilesat.formats.instance_file import from_json
from tilesat.formats.lettered import placed_tiles
from tilesat.formats.picture import area_guard, read_picture
from tilesat.formats.picture_text import unfenced
from tilesat.formats.piece_file import parse_pieces
from tilesat.formats.reading import BlankLines, Reading
from tilesat.model import Board, Instance, Piece
from tilesat.model.named_rules import RulesLike, rules_of
from tilesat.model.specs import DEFAULT_PIECES

BoardLike = Problem | Board | StrPath | Sequence[int] | Mapping[str, Any]
PiecesLike = Piece | StrPath | Iterable[Piece | StrPath] | None

#: A size, such as ``6x10``.
_SIZE = re.compile(r"\s*[0-9]{1,30}(\s*[xX\u00d7*]\s*[0-9]{1,30})+\s*")
#: The end of the name of an exact cover's file, compressed or not.
_DLX_SUFFIX = re.compile(rf"\.dlx(\.({'|'.join(COMPRESSIONS)}))?$", re.IGNORECASE)
#: Text that is more likely a mistyped size than the name of a file.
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
) -> Problem:
    r"""Return the instance that a board and pieces name, or the exact cover of a ``.dlx`` file.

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
    has_monominoes = given is not None and any(piece.area == 1 for piece in given)
    reading = Reading(cell_chars, cell_width, blank_lines, separator, lines, letters=placed)
    if placed and has_monominoes:
        reading = replace(reading, monominoes=True)
    instance = _from_source(board, given, reading)
    if isinstance(instance, NamedCover):
        if wrap is not None or gaps or rules:
            raise InputError("an exact cover has no board, so it takes no wrap, gaps or rules")
        return instance
    if rules:
        instance = replace(instance, rules=(*instance.rules, *rules_of(rules)))
    if wrap is not None:
        unwrapped = instance.board
        wrapped = Board(unwrapped.size, unwrapped.hole_array, unwrapped.optional_array, wrap)
        instance = replace(instance, board=wrapped)
    if gaps:
        instance = replace(instance, board=instance.board.with_gaps())
        if not any(piece.least for piece in instance.pieces):
            note("with gaps and no counts, even no piece at all will do; ask for one as in L3:1")
    return instance


def load_instance(
    board: BoardLike, pieces: PiecesLike = None, *, rules: RulesLike = (), to: str
) -> Instance:
    """Like `load`, for a job that needs a board. ``to`` names the job, as in "draw"."""
    problem = load(board, pieces, rules=rules)
    if isinstance(problem, NamedCover):
        raise InputError(f"an exact cover has no board, which it takes to {to}")
    return problem


def _from_source(source: BoardLike, pieces: list[Piece] | None, reading: Reading) -> Problem:
    """Tell which of the ways to name a board was used, and read it."""
    if isinstance(source, str) and "\n" in source:
        return _from_text(with_unix_line_ends(source), None, pieces, reading)
    if isinstance(source, str) and _SIZE.fullmatch(source):
        sides = [int(side) for side in re.findall("[0-9]+", source)]
        return _on_board(Board(sides), pieces)
    if isinstance(source, str | os.PathLike):
        return _from_file(source, pieces, reading)
    if isinstance(source, Mapping):
        return _with_pieces(from_json(dict(source), cell_chars=reading.cell_chars), pieces)
    if isinstance(source, Instance | NamedCover):
        return _with_pieces(source, pieces)
    if isinstance(source, Sequence):
        return _on_board(Board(cast(Sequence[int], source)), pieces)
    if isinstance(source, Board):
        return _on_board(source, pieces)
    raise InputError(f"a board is a size, a path or a Board, not a {type(source).__name__}")


def _on_board(board: Board, pieces: list[Piece] | None) -> Instance:
    return Instance(board, DEFAULT_PIECES if pieces is None else pieces)


def _with_pieces(problem: Problem, pieces: list[Piece] | None) -> Problem:
    """Return an instance with its pieces replaced, if any were given."""
    if pieces is None:
        return problem
    if isinstance(problem, NamedCover):
        raise InputError("an exact cover has its options, and takes no pieces")
    return replace(problem, pieces=tuple(pieces))


def _from_file(path: StrPath, pieces: list[Piece] | None, reading: Reading) -> Problem:
    if _DLX_SUFFIX.search(os.fspath(path)):
        title = _DLX_SUFFIX.sub("", Path(path).name)
        return _with_pieces(parse_dlx(read_text(path), name_of(path), title), pieces)
    # Unlike `Path.exists`, this answers for a name that is too long to be a file's.
    if isinstance(path, str) and _MEANT_AS_SIZE.fullmatch(path) and not os.path.exists(path):  # noqa: PTH110
        raise InputError(f"{shortened(path)!r} is neither a file nor a size such as 6x10 or 3x4x5")
    if not os.fspath(path):
        raise InputError("the board is empty text: give a size such as 6x10, or a file")
    text = read_text(path, area_guard(name_of(path), reading))
    return _from_text(text, path, pieces, reading)


def _from_text(
    text: str, path: StrPath | None, pieces: list[Piece] | None, reading: Reading
) -> Problem:
    """Read an instance file, an exact cover or a picture. ``path`` is its file, if it has one."""
    where = "the text" if path is None else name_of(path)
    file = Path(path or "-")
    # JSON may be pasted within a code fence. The reader of pictures deals with fences itself.
    content = unfenced(text)
    if content.lstrip().startswith("{") or file.suffix.lower() == ".json":
        try:
            instance = from_json(schema.parse(content), file.parent, reading.cell_chars)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        return _with_pieces(instance, pieces)
    title = "" if file.name == "-" else file.stem
    has_picture_flags = reading != Reading()
    if not has_picture_flags and is_dlx(text):
        return _with_pieces(parse_dlx(text, where, title), pieces)
    picture = read_picture(text, where, reading)
    instance = _on_board(Board.from_grid(picture.grid), pieces)
    tiles = placed_tiles(picture.letters, instance.board, instance.pieces, where)
    return replace(instance, placed=tiles, name=title)


def names_no_file(board: str) -> bool:
    """Say whether a text is a board by itself: a size, or a picture."""
    return "\n" in board or _SIZE.fullmatch(board) is not None


def as_folder(board: object) -> Path | None:
    """Return the folder that stands in place of a board, if one does. A size is always a size."""
    if not isinstance(board, str | os.PathLike):
        return None
    is_size = isinstance(board, str) and _SIZE.fullmatch(board)
    # `Path.is_dir` would raise an error for a picture, which is too long to be a name.
    return Path(board) if os.path.isdir(board) and not is_size else None  # noqa: PTH112
