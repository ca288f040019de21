"""Pictures of boards and pieces: from rows of characters to a grid, and back."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tilesat import limits
from tilesat.errors import InputError, note
from tilesat.formats import alphabets, schema
from tilesat.formats.picture_text import Line, Reading, is_foreign, layers_of
from tilesat.model import HOLE, OPTIONAL, REQUIRED, Array, Cell, Piece

#: What fills up a short row. It is a hole even where spaces are cells.
_PADDING = "\0"
#: Separators, and what UTF-8 and UTF-16 add to a character's first byte.
_BETWEEN_PLACES = b'\0\t\r\n,;"[]%+' + bytes(range(0x80, 0xC0))
_MARGINS = re.compile(rb"\n +")
#: Room for titles and ``meta``, which do not count towards the area.
_PROSE_BYTES = 1 << 20


class Picture(NamedTuple):
    """A grid as in `Board.grid`, and the cells that were drawn with each letter."""

    grid: Array
    letters: dict[str, list[Cell]]


def area_guard(name: str, reading: Reading) -> Callable[[bytes], None]:
    """Return a function that is shown a file bit by bit, and refuses it once it must be too large.

    It counts the bytes that are a place however the picture turns out to be typed. Spaces are
    places if marks touch, and the digits of numbers such as 1.0, or of those in JSON, are not.
    """
    places = 0

    def watch(chunk: bytes) -> None:
        nonlocal places
        ignored = _BETWEEN_PLACES + b" " * (b"##" not in chunk or b'"' in chunk)
        ignored += b"0123456789eE+" * any(mark in chunk for mark in b".[")
        places += len(_MARGINS.sub(b"", chunk).translate(None, ignored))
        area = (places - _PROSE_BYTES) // (reading.cell_width or 1)
        limits.enforce("cells", area, f"the area of the picture in {name}, so far,")

    return watch


def read_picture(text: str, name: str, reading: Reading) -> Picture:
    r"""Read a picture as people draw it. ``name`` is what messages call the text.

    >>> read_picture("#?\n#\n", "example", Reading()).grid.tolist()
    [[1, 2], [1, 0]]
    """
    try:
        return _read(text, name, reading)
    except InputError:
        if reading.cell_chars or not is_foreign(text):
            raise
    known = "a picture, an instance file in JSON, which may list the cells, or a .dlx file"
    raise InputError(
        f"{name} is in no format that tilesat reads"
        + reading.advice(f"a board is {known}", "draw pieces with # or with letters")
    )


def _read(text: str, name: str, reading: Reading) -> Picture:
    layers = layers_of(text, name, reading)
    codes = _codes([[line.row for line in layer] for layer in layers], name)
    codes = codes if reading.blank_lines == "layers" else codes[0]
    marks = [mark for mark in _marks(codes) if mark not in (" ", _PADDING)]
    letters = sorted(m for m in marks if reading.letters and m.isalpha() and not reading.is_cell(m))
    marks = [mark for mark in marks if mark not in letters]
    if reading.cell_chars:
        _check_choice(marks, name, reading)
        grid = _grid(codes, [*reading.cell_chars, *letters], "")
    else:
        cell, doubtful = alphabets.interpret(marks)
        if doubtful:
            lines = [line for layer in layers for line in layer]
            raise _in_doubt(doubtful, cell, lines, name, reading)
        grid = _grid(codes, [*cell, *letters], alphabets.OPTIONAL_MARK)
        _mention_alphabet(cell, grid, name, reading)
    drawn = {letter: np.argwhere(codes == ord(letter)).tolist() for letter in letters}
    return Picture(grid, {letter: list(map(tuple, cells)) for letter, cells in drawn.items()})


def grid_from_json(value: Any, where: str, cell_chars: str | None = None) -> Array:
    """Read the ``picture`` of an instance file, in which every character is one place."""
    depth, inner = 0, value
    while isinstance(inner, list):
        depth, inner = depth + 1, inner[0] if inner else ""
    if depth > 8:
        raise InputError(f"{where} is nested too deeply")
    _check_rows(value, max(depth, 1), where, cell_chars)
    optional = "" if cell_chars else alphabets.OPTIONAL_MARK
    return _grid(_codes(value, where), cell_chars or "#", optional)


def grid_to_json(grid: Array) -> list[Any]:
    """Return the rows of a grid, in nested lists if it has layers.

    >>> grid_to_json(np.array([[1, 2], [1, 0]]))
    ['#?', '#.']
    """
    if grid.ndim > 2:
        return [grid_to_json(layer) for layer in grid]
    return [row.tobytes().decode() for row in np.frombuffer(b".#?", np.uint8)[grid]]


def picture_of(piece: Piece) -> list[Any]:
    """Return the rows of a piece as it is drawn."""
    cells = np.array(piece.shape_in(max(2, len(piece.cells[0]))))
    grid = np.full(cells.max(axis=0) + 1, HOLE, np.uint8)
    grid[tuple(cells.T)] = REQUIRED
    return grid_to_json(grid)


def _check_rows(value: Any, depth: int, where: str, cell_chars: str | None) -> None:
    if depth:
        for i, item in enumerate(schema.conform(value, list[Any], where)):
            _check_rows(item, depth - 1, f"{where}[{i}]", cell_chars)
    elif (rest := schema.conform(value, str, where).lstrip("#.? ")) and not cell_chars:
        raise InputError(
            f"{where}, column {len(value) - len(rest) + 1}: {rest[0]!r} is not #, ?, a dot or a "
            "space" + "; --cell-chars names other characters as cells" * where.startswith("board")
        )


def _codes(rows: list[Any], name: str) -> Array:
    """Return the code points of nested lists of rows, padded to a box."""
    size, level = [len(rows)], rows
    while level and isinstance(level[0], list):
        size.append(max(map(len, level)))
        level = [item for items in level for item in items]
    size.append(max(map(len, level), default=0))
    limits.enforce("cells", math.prod(size), f"the area of the picture in {name}")
    text = _padded(rows, size)
    if text.isascii():
        return np.frombuffer(text.encode(), np.uint8).reshape(size)
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").reshape(size)


def _padded(rows: str | list[Any], size: Sequence[int]) -> str:
    text = rows if isinstance(rows, str) else "".join(_padded(row, size[1:]) for row in rows)
    return text.ljust(math.prod(size), _PADDING)


def _marks(codes: Array) -> list[str]:
    """Return the characters that occur, commonest first."""
    times = np.zeros(int(codes.max(initial=0)) + 1, np.int64)
    for chunk in np.array_split(
        codes.ravel(), codes.size // 2**20 + 1
    ):  # bincount widens its input.
        times += np.bincount(chunk, minlength=len(times))
    return [chr(code) for code in sorted(np.flatnonzero(times), key=lambda code: -times[code])]


def _grid(codes: Array, cells: Iterable[str], optional: Iterable[str]) -> Array:
    meaning = np.full(int(codes.max(initial=0)) + 1, HOLE, np.uint8)
    for marks, kind in ((cells, REQUIRED), (optional, OPTIONAL)):
        meaning[[ord(mark) for mark in marks if 0 < ord(mark) < len(meaning)]] = kind
    grid: Array = meaning[codes]
    return grid


def _check_choice(marks: list[str], name: str, reading: Reading) -> None:
    if not any(map(reading.is_cell, [*marks, " "])):
        note(f"{name}: none of --cell-chars {reading.cell_chars!r} occurs in the picture")
    if alphabets.OPTIONAL_MARK in marks and not reading.is_cell(alphabets.OPTIONAL_MARK):
        note(f"{name}: with --cell-chars, {alphabets.OPTIONAL_MARK} is a hole like any other mark")


def _mention_alphabet(cell: str, grid: Array, name: str, reading: Reading) -> None:
    if cell not in ("#", ""):
        note(f"{name}: read {cell} as a cell" + reading.advice("--cell-chars chooses otherwise"))
    narrow = cell in set("█▓▒") and reading.has_flags and not reading.cell_width
    if narrow and np.array_equal(grid[..., ::2], grid[..., 1::2]):
        note(f"{name}: if two characters draw one cell, use --cell-width 2")


def _in_doubt(
    doubtful: list[str], cell: str, lines: list[Line], name: str, reading: Reading
) -> InputError:
    line, mark = next((line, m) for line in lines for m in line.row if m in doubtful)
    chars = "".join(dict.fromkeys(cell + mark))
    advice = f"--cell-chars {chars!r} if it is a cell"
    advice += f", or --cell-chars {cell!r} if it is a hole" if cell else ""
    if mark.isalpha():
        flags = "--placed" if cell else "--placed --cell-chars ."
        advice += f", or {flags} if letters are pieces placed beforehand"
    return InputError(
        f"{name}, line {line.number}, column {line.source.find(mark) + 1}: "
        f"the meaning of {mark!r} is in doubt"
        + reading.advice(f"use {advice}", "draw a piece with # or a letter, and its holes as dots")
    )
