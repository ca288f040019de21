"""Pictures of boards and pieces: from rows of characters to a grid, and back.

A *mark* is a character of a picture, and a *place* is a position in its box, be it a cell or a
hole. ``codes`` is an array over that box with the code point of each mark. A *tie* is a ``+``,
which joins the parts of a disconnected piece.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from tilesat import limits
from tilesat.errors import InputError, note
from tilesat.formats import alphabets, schema
from tilesat.formats.picture_text import is_foreign, layers_of
from tilesat.formats.reading import Line, Reading, flag
from tilesat.model import HOLE, OPTIONAL, REQUIRED, Array, Cell, Piece

#: What pads a short row to the full width. It is a hole even where spaces are cells.
_PADDING = "\0"
#: The bytes that `area_guard` never counts: the zero bytes of UTF-16, separators and other
#: punctuation, and the continuation bytes of UTF-8.
_BETWEEN_PLACES = b'\0\t\r\n,;"[]%+' + bytes(range(0x80, 0xC0))
#: A line break, and the indentation after it.
_MARGINS = re.compile(rb"\n +")
#: Room for titles and ``meta``, which do not count towards the area.
_PROSE_BYTES = 1 << 20
#: A message lists up to so many marks.
_MOST_CHOICES = 6
#: The most lists within each other that the picture of an instance file may have.
_DEEPEST_NESTING = 8
#: So many places are counted at a time, since NumPy widens each to eight bytes to count it.
_PLACES_PER_CHUNK = 2**20


class Picture(NamedTuple):
    """A grid as in `Board.grid`, the cells that were drawn with each letter, and the ties."""

    grid: Array
    letters: dict[str, list[Cell]]
    ties: list[Cell]


def area_guard(name: str, reading: Reading) -> Callable[[bytes], None]:
    """Return a function that is shown a file chunk by chunk, and raises once it is too large.

    So a huge picture is refused before it is all in memory. The area is underestimated, by counting
    only the bytes that are places however the picture turns out to be typed. Spaces count only
    where two ``#`` touch and nothing is quoted. Digits do not count where they may belong to
    numbers, as in ``1.0`` or in a JSON list.
    """
    places = 0

    def watch(chunk: bytes) -> None:
        nonlocal places
        ignored = _BETWEEN_PLACES
        spaces_are_places = b"##" in chunk and b'"' not in chunk
        if not spaces_are_places:
            ignored += b" "
        may_hold_numbers = b"." in chunk or b"[" in chunk
        if may_hold_numbers:
            ignored += b"0123456789eE+"
        places += len(_MARGINS.sub(b"", chunk).translate(None, ignored))
        area = (places - _PROSE_BYTES) // (reading.cell_width or 1)
        limits.enforce("cells", area, f"the area of the picture in {name}, so far,")

    return watch


def read_picture(text: str, name: str, reading: Reading) -> Picture:
    r"""Read a picture as people draw it. ``name`` is what messages call the text.

    >>> read_picture("#?\n#\n", "example", Reading()).grid.tolist()
    [[1, 2], [1, 0]]
    """
    if reading.cell_chars or not is_foreign(text, reading):
        return _read(text, name, reading)
    if reading.letters:  # A drawing in letters can look like words.
        with suppress(InputError):
            return _read(text, name, reading)
    advice = reading.advice(
        board="a board is a picture, an instance file in JSON, which may list the cells, "
        "or a .dlx file",
        pieces="draw pieces with # or with letters",
    )
    raise InputError(f"{name} is in no format that tilesat reads{advice}")


def _read(text: str, name: str, reading: Reading) -> Picture:
    """Split a text into rows, decide what each mark means, and refuse what is ambiguous."""
    layers = layers_of(text, name, reading)
    lines = [line for layer in layers for line in layer]
    codes = _codes([[line.row for line in layer] for layer in layers], name)
    if reading.blank_lines != "layers":
        # There is just one layer, and a flat board has no axis for layers.
        codes = codes[0]
    visible = [mark for mark in _marks(codes) if mark not in (" ", _PADDING)]
    letters = sorted(mark for mark in visible if _draws_a_piece(mark, reading))
    ties = [alphabets.TIE_MARK] if reading.of_pieces else []
    marks = [mark for mark in visible if mark not in letters and mark not in ties]
    if reading.cell_chars:
        cells = reading.cell_chars
        optional = ""
        _mention_optional(marks, name, reading)
    else:
        cells, doubtful = alphabets.interpret(marks)
        optional = alphabets.OPTIONAL_MARK
        if doubtful:
            raise _in_doubt(doubtful, marks, lines, name, reading)
    grid = _grid(codes, [*cells, *letters], optional)
    _check_something_is_free(set(marks), cells + optional, letters, lines, name, reading)
    _check_not_doubled(set(marks) & set(cells), grid, lines, name, reading)
    if not reading.cell_chars and cells not in ("#", ""):
        advice = reading.advice(board="--cell-chars chooses otherwise")
        note(f"{name}: read {cells} as a cell{advice}")
    drawn = {letter: _places_of(letter, codes) for letter in letters}
    return Picture(grid, drawn, [place for tie in ties for place in _places_of(tie, codes)])


def _draws_a_piece(mark: str, reading: Reading) -> bool:
    return reading.letters and mark.isalpha() and not reading.is_cell(mark)


def _places_of(mark: str, codes: Array) -> list[Cell]:
    return list(map(tuple, np.argwhere(codes == ord(mark)).tolist()))


def grid_from_json(value: Any, where: str, cell_chars: str | None = None) -> Array:
    """Read the ``picture`` of an instance file, in which every character is one place."""
    # The depth of the first row says how many axes there are. `_check_rows` holds the rest to it.
    depth = 0
    inner = value
    while isinstance(inner, list):
        depth += 1
        inner = inner[0] if inner else ""
    if depth > _DEEPEST_NESTING:
        raise InputError(f"{where} is nested too deeply")
    _check_rows(value, max(depth, 1), where, cell_chars)
    optional = "" if cell_chars else alphabets.OPTIONAL_MARK
    grid = _grid(_codes(value, where), cell_chars or "#", optional)
    if cell_chars and grid.size and not grid.any():
        raise InputError(f"{where} has none of {flag('--cell-chars', cell_chars)}")
    return grid


def grid_to_json(grid: Array) -> list[Any]:
    """Return the rows of a grid, in nested lists if it has layers.

    >>> grid_to_json(np.array([[1, 2], [1, 0]]))
    ['#?', '#.']
    """
    if grid.ndim > 2:
        return [grid_to_json(layer) for layer in grid]
    # HOLE, REQUIRED and OPTIONAL are 0, 1 and 2, and so index their marks.
    return [row.tobytes().decode() for row in np.frombuffer(b".#?", np.uint8)[grid]]


def picture_of(piece: Piece) -> list[Any]:
    """Return the rows of a piece as it is drawn."""
    cells = np.array(piece.shape_in(max(2, len(piece.cells[0]))))
    grid = np.full(cells.max(axis=0) + 1, HOLE, np.uint8)
    grid[tuple(cells.T)] = REQUIRED
    return grid_to_json(grid)


def _check_rows(value: Any, depth: int, where: str, cell_chars: str | None) -> None:
    """Check that a value is ``depth`` levels of lists, around strings of known marks."""
    if depth:
        for i, item in enumerate(schema.conform(value, list[Any], where)):
            _check_rows(item, depth - 1, f"{where}[{i}]", cell_chars)
        return
    row = schema.conform(value, str, where)
    rest = row.lstrip("#.? ")
    if rest and not cell_chars:
        is_board = where.startswith("board")
        advice = "; --cell-chars names other characters as cells" if is_board else ""
        raise InputError(
            f"{where}, column {len(row) - len(rest) + 1}: {rest[0]!r} is not #, ?, a dot or a "
            f"space{advice}"
        )


def _codes(rows: list[Any], name: str) -> Array:
    """Return the code points of nested lists of rows, padded to a box."""
    size = [len(rows)]
    level = rows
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
    n_chunks = codes.size // _PLACES_PER_CHUNK + 1
    for chunk in np.array_split(codes.ravel(), n_chunks):
        times += np.bincount(chunk, minlength=len(times))
    return [chr(code) for code in sorted(np.flatnonzero(times), key=lambda code: -times[code])]


def _grid(codes: Array, cells: Iterable[str], optional: Iterable[str]) -> Array:
    """Return the grid in which some marks are cells, some optional, and all others holes."""
    meaning = np.full(int(codes.max(initial=0)) + 1, HOLE, np.uint8)
    for marks, kind in ((cells, REQUIRED), (optional, OPTIONAL)):
        # Code 0 is the padding, and a mark beyond the table does not occur in the picture.
        meaning[[ord(mark) for mark in marks if 0 < ord(mark) < len(meaning)]] = kind
    grid: Array = meaning[codes]
    return grid


def _mention_optional(marks: list[str], name: str, reading: Reading) -> None:
    if alphabets.OPTIONAL_MARK in marks and not reading.is_cell(alphabets.OPTIONAL_MARK):
        note(f"{name}: with --cell-chars, {alphabets.OPTIONAL_MARK} is a hole like any other mark")


def _check_something_is_free(
    marks: set[str], cells: str, letters: list[str], lines: list[Line], name: str, reading: Reading
) -> None:
    """Refuse a picture that leaves nothing to cover: its holes may well be meant as cells.

    ``marks`` are those that occur, apart from ``letters``, and ``cells`` those that mean a cell.
    """
    if any(" " in line.row for line in lines):
        marks = marks | {" "}
    if reading.of_pieces or not marks.isdisjoint(cells):
        return
    holes = sorted(marks, key=lambda mark: (mark == " ", mark))
    is_finished_puzzle = bool(letters) and (reading.cell_chars or not holes)
    is_said_to_be_empty = reading.is_cell("#") and marks <= set(". ")
    if is_finished_puzzle or is_said_to_be_empty:
        return
    choices = " or ".join(flag("--cell-chars", mark) for mark in holes[:_MOST_CHOICES])
    if letters:
        raise InputError(
            f"{name}: the picture has placed pieces but no free cell; use {choices} if that is a "
            "free cell, or --cell-chars '#' if it is a hole"
        )
    if marks <= set(". "):
        choices += ", or use --cell-chars '#' if the board is empty"
    raise InputError(f"{name}: the picture has no cell; say which mark is one, as in {choices}")


def _check_not_doubled(
    cells: set[str], grid: Array, lines: list[Line], name: str, reading: Reading
) -> None:
    """Refuse a picture of narrow blocks whose columns come in equal pairs, which may be cells."""
    if not cells <= alphabets.NARROW_MARKS or reading.cell_width:
        return
    blocks_touch = any(mark * 2 in line.source for mark in cells for line in lines)
    if blocks_touch and np.array_equal(grid[..., ::2], grid[..., 1::2]):
        advice = reading.advice(
            board="say which with --cell-width 1 or --cell-width 2", pieces="draw each as one #"
        )
        raise InputError(f"{name}: a cell could be one character wide or two{advice}")


def _in_doubt(
    doubtful: list[str], marks: list[str], lines: list[Line], name: str, reading: Reading
) -> InputError:
    """Return the error that points at the first mark whose meaning is in doubt."""
    line, mark = next((line, mark) for line in lines for mark in line.row if mark in doubtful)
    advice = reading.advice(
        board=_ways_to_settle(mark, doubtful, marks, lines),
        pieces="draw a piece with # or a letter, and its holes as dots",
    )
    return InputError(
        f"{name}, line {line.number}, column {line.source.find(mark) + 1}: "
        f"the meaning of {mark!r} is in doubt{advice}"
    )


def _ways_to_settle(mark: str, doubtful: list[str], marks: list[str], lines: list[Line]) -> str:
    """Return, for each thing that a doubtful ``mark`` may mean, how to say so."""
    cell, _ = alphabets.interpret(marks)
    holes = [each for each in marks if each not in (*doubtful, cell, alphabets.OPTIONAL_MARK)]
    if alphabets.OPTIONAL_MARK in marks:  # With --cell-chars, the optional cells would be lost.
        ways = [f"replace it with {cell or '#'} if it is a cell", "with a dot if it is a hole"]
    else:
        ways = [f"use {flag('--cell-chars', cell + mark)} if it is a cell"]
        if cell:
            ways.append(f"{flag('--cell-chars', cell)} if it is a hole")
        if holes and cell != "#":
            ways.append(f"{flag('--cell-chars', holes[0])} if only {holes[0]!r} is a cell")
    if mark.isalpha():
        placed = "--placed" if cell else f"--placed {flag('--cell-chars', (holes or ['.'])[0])}"
        ways.append(f"{placed} if letters are pieces placed beforehand")
    if plain := _plain_rows(doubtful, lines):
        ways.append(f"--lines {plain[0].number}-{plain[-1].number} if the picture is only those")
    others = [each for each in doubtful if each != mark]
    if others:
        listed = ", ".join(map(repr, others[:_MOST_CHOICES]))
        return f"{', or '.join(ways)}; name each of {listed} too that is a cell"
    return ", or ".join(ways)


def _plain_rows(doubtful: list[str], lines: list[Line]) -> list[Line]:
    """Return the rows without a doubtful mark, if they are most rows and lie together."""
    plain = [at for at, line in enumerate(lines) if set(doubtful).isdisjoint(line.row)]
    are_most_rows = 2 * len(plain) > len(lines)
    if not are_most_rows:
        return []
    stretch = lines[plain[0] : plain[-1] + 1]
    return stretch if len(stretch) == len(plain) else []
