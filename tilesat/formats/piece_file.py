"""Files of pieces: one drawn with #, several with a letter each, or several under labels.

No flag applies to such a file, so an error says how to draw what was meant.

A *label* is a line that names the piece drawn below it. A *tie*, drawn as ``+``, is no cell but
joins the parts of a disconnected piece. ``name`` is the file's name, for messages.
"""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tilesat.errors import InputError, note, shortened
from tilesat.files import StrPath, name_of, read_text
from tilesat.formats import alphabets
from tilesat.formats.picture import Picture, area_guard, read_picture
from tilesat.formats.picture_text import lines_of, without_markup
from tilesat.formats.reading import Line, Reading
from tilesat.formats.titles import has_word
from tilesat.model import OPTIONAL, Cell, Piece, catalogue
from tilesat.model.piece import connected_parts
from tilesat.model.specs import pieces_of

_READING = Reading(blank_lines="holes", letters=True, monominoes=True, of_pieces=True)
#: A line that may be a label: a name that starts with a letter or digit (group 1), and perhaps a
#: colon (group 2). Quotes and separators may surround it, as in a spreadsheet's export.
_LABEL = re.compile(r"[\s\"]*+([^\W_][^#:,;\t\"]*+)(:?)[\s,;\"]*+")
#: A line of whole numbers, such as ``12`` or ``6 x 10``.
_NUMBERS = re.compile(r"[\s,;x]*+(?:[0-9]++[\s,;x]*+)++")
_BETWEEN_CELLS = re.compile(r'[\s,;"]')
_MARKS = alphabets.MARKS | {alphabets.TIE_MARK}


class _Label(NamedTuple):
    """The name of a piece, and the index of the line that gives it."""

    at: int
    name: str
    has_colon: bool


def parse_pieces(source: object, folder: Path = Path()) -> list[Piece]:
    """Return the pieces of specs that may name picture files, which lie in ``folder``."""
    return pieces_of(source, lambda name: pieces_named(name, folder))


def pieces_named(name: StrPath, folder: Path = Path()) -> Sequence[Piece]:
    """Return the pieces of a name in the catalogue, or of a picture file in ``folder``."""
    if isinstance(name, str) and not name.lower().endswith(".txt"):
        return catalogue.named(name)
    return read_pieces(folder / name)


def read_pieces(path: StrPath) -> list[Piece]:
    """Return one piece for each label or each letter, or else one named after the file."""
    name = name_of(path)
    text = read_text(path, area_guard(name, _READING))
    lines = without_markup(lines_of(text), name, _READING)
    labels = _labels(lines)
    if len(labels) > 1:
        return _labelled(lines, labels, name)
    lines = _without_header(lines, labels, name)
    picture = _drawing(lines, name)
    _check_letters_are_cells(picture, lines, name)
    if len(picture.letters) <= 1:
        return [_piece(Path(path).stem, _cells(picture), picture.ties, name)]
    return [_piece(letter, cells, picture.ties, name) for letter, cells in picture.letters.items()]


def _marks_in(line: Line) -> str:
    """Return the characters of a line without its spaces, separators and quotes."""
    return _BETWEEN_CELLS.sub("", line.row)


def _cell_mark(lines: list[Line]) -> str | None:
    """Return the mark that draws the cells, judged by the rows that have no letter but ``X``."""
    rows = [marks for marks in map(_marks_in, lines) if _MARKS.issuperset(marks)]
    times = Counter(mark for mark in "".join(rows) if mark in alphabets.CELL_MARKS)
    if "#" in times:
        return "#"
    return max(times, key=times.__getitem__, default=None)


def _labels(lines: list[Line]) -> list[_Label]:
    """Return the labels. A name needs a colon, unless it is no row and stands right above one."""
    named = []
    for at, line in enumerate(lines):
        if match := _LABEL.fullmatch(line.row):
            named.append(_Label(at, name=match[1].strip(), has_colon=bool(match[2])))
    with_colon = [label for label in named if label.has_colon]
    cell = _cell_mark(lines)
    if cell is None:
        return with_colon
    row_marks = alphabets.HOLE_MARKS | {cell, alphabets.TIE_MARK}

    def is_row(at: int) -> bool:
        marks = _marks_in(lines[at]) if at < len(lines) else ""
        return bool(marks) and row_marks.issuperset(marks)

    def heads_a_drawing(label: _Label) -> bool:
        is_row_of_letters = "." in label.name and not has_word(label.name)
        return is_row(label.at + 1) and not is_row(label.at) and not is_row_of_letters

    labels = [label for label in named if label.has_colon or heads_a_drawing(label)]
    if cell.isalpha() and _draws_one_piece(cell, lines, labels):
        return with_colon
    return labels


def _draws_one_piece(letter: str, lines: list[Line], labels: list[_Label]) -> bool:
    """Say whether a letter, in practice ``X``, lies in one unbroken stretch of lines.

    If so, it draws one piece of a lettered picture. Otherwise it is the mark for the cells of
    several drawings, and the lines between those are labels.
    """
    words = {label.at for label in labels if has_word(label.name)}
    rows = [at for at, line in enumerate(lines) if letter in line.row and at not in words]
    return rows[-1] - rows[0] < len(rows)


def _labelled(lines: list[Line], labels: list[_Label], name: str) -> list[Piece]:
    """Return the piece drawn below each label. Leading labels without a drawing are titles."""
    header = [line for line in lines[: labels[0].at] if _marks_in(line)]
    for line in header:
        if not has_word(line.row) and not _is_header_of_numbers(line, lines):
            raise InputError(f"{name}: the piece above line {labels[0].at + 1} has no label")
    pieces: dict[str, Piece] = {}
    ends = [label.at for label in labels[1:]] + [len(lines)]
    for label, end in zip(labels, ends, strict=True):
        where = f"{name}, line {label.at + 1}: piece {shortened(label.name)}"
        drawn = lines[label.at + 1 : end]
        if not any(map(_marks_in, drawn)):
            is_title = not pieces and end < len(lines)
            if not is_title:
                raise InputError(f"{where} has no picture")
            header.append(lines[label.at])
            continue
        picture = _drawing(drawn, name)
        if label.name in pieces:
            raise InputError(f"{where} is drawn twice")
        if len(picture.letters) > 1:
            raise InputError(f"{where} is drawn with two letters")
        pieces[label.name] = _piece(label.name, _cells(picture), picture.ties, name)
    _mention(header, name)
    return list(pieces.values())


def _without_header(lines: list[Line], labels: list[_Label], name: str) -> list[Line]:
    """Blank a lone label, and the numbers that puzzle programs put first."""

    def may_be_header(line: Line) -> bool:
        return not _marks_in(line) or _is_header_of_numbers(line, lines)

    header = [line for line in itertools.takewhile(may_be_header, lines) if _marks_in(line)]
    for label in labels:
        # A name of letters alone could also be a row. It stays, for `titles` to judge.
        if label.has_colon or not label.name.isalpha():
            header.append(lines[label.at])
    _mention(sorted(set(header)), name)
    return [line._replace(row="") if line in header else line for line in lines]


def _is_header_of_numbers(line: Line, lines: list[Line]) -> bool:
    """Say whether a line is some numbers, and no row of ones or of numbered pieces."""
    if not _NUMBERS.fullmatch(line.row):
        return False
    drawn = [other for other in lines if re.search(r"[^\s,;\d.\"]", other.row) and other != line]
    if not drawn:
        # The whole file is digits. A header has several numbers, and more than zeros and ones.
        return len(line.row.split()) > 1 and re.search("[2-9]", line.row) is not None
    if any("#" in other.row for other in drawn):
        return True
    # The pieces are not drawn with #, so digits could draw them too. The line is taken for a row if
    # it is as wide as the next, or has three digits together.
    width = len(line.row.rstrip())
    below = lines[line.number : line.number + 1]  # Line numbers count from 1.
    lines_up = width > 1 and any(len(other.row.rstrip()) == width for other in below)
    return not lines_up and not re.search("[0-9]{3}", line.row)


def _mention(header: list[Line], name: str) -> None:
    if header:
        words = " / ".join(line.source.strip() for line in header)
        note(f"{name}: skipped the header {shortened(words)!r}")


def _drawing(lines: list[Line], name: str) -> Picture:
    """Read some lines as a picture. Its messages keep the line numbers of the file."""
    text = "\n" * (lines[0].number - 1) + "\n".join(line.row for line in lines)
    picture = read_picture(text, name, _READING)
    if (picture.grid == OPTIONAL).any():
        raise InputError(f"{name}: a piece cannot have optional cells")
    lettered_area = sum(map(len, picture.letters.values()))
    if 0 < lettered_area < np.count_nonzero(picture.grid):
        raise InputError(f"{name}: draw one piece with #, or several with a letter each, not both")
    return picture


def _cells(picture: Picture) -> list[Cell]:
    return list(map(tuple, np.argwhere(picture.grid).tolist()))


def _check_letters_are_cells(picture: Picture, lines: list[Line], name: str) -> None:
    """Refuse drawings that each start with one letter by itself, which may be their label."""
    runs = itertools.groupby(lines, lambda line: bool(_marks_in(line)))
    blocks = [list(run) for is_filled, run in runs if is_filled]
    drawings = [block for block in blocks if not has_word(block[0].row)]
    if not picture.letters or not drawings or not all(map(_starts_with_one_letter, drawings)):
        return
    top = drawings[0][0]
    letter = _marks_in(top)
    # Signs that the letter is a label: as a row it would have been padded with dots like the
    # others, or it occurs just once, above a drawing in another letter.
    other_rows_are_padded = any(line.row.rstrip().endswith(".") for line in drawings[0])
    heads_another_letter = len(picture.letters) == 2 and len(picture.letters.get(letter, ())) == 1
    if len(drawings) > 1 or other_rows_are_padded or heads_another_letter:
        raise InputError(
            f"{name}, line {top.number}: {letter!r} could be a label or a cell; "
            f"write '{letter}:' for a label, or '{letter}.' for a cell"
        )


def _starts_with_one_letter(block: list[Line]) -> bool:
    """Say whether the first of several lines is one letter, with nothing further to the left."""
    top = block[0].row.strip()
    indents = [len(line.row) - len(line.row.lstrip()) for line in block]
    return len(block) > 1 and len(top) == 1 and top.isalpha() and indents[0] == min(indents)


def _piece(title: str, cells: list[Cell], ties: list[Cell], name: str) -> Piece:
    """Return a piece, unless its drawing is in parts, which may be meant as several pieces."""
    parts = [part for part in connected_parts(cells + ties) if not set(part).isdisjoint(cells)]
    if len(parts) > 1:
        raise InputError(
            f"{name}: piece {shortened(title)} is drawn in {len(parts)} separate parts; give each "
            f"its own letter or label, or join them with {alphabets.TIE_MARK} if they are one piece"
        )
    return Piece(title, cells)
