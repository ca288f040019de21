"""Files of pieces: one drawn with #, several with a letter each, or several under labels."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from tilesat.errors import InputError, note, shortened
from tilesat.files import StrPath, name_of, read_text
from tilesat.formats.picture import area_guard, read_picture
from tilesat.formats.picture_text import Reading, unfenced
from tilesat.model import OPTIONAL, Cell, Piece, catalogue
from tilesat.model.piece import connected_parts
from tilesat.model.specs import pieces_of

_READING = Reading(blank_lines="holes", letters=True, has_flags=False)
#: A label may have separators after it, as in a spreadsheet's export, and a quotation's ``>``.
_LABEL = re.compile(r"[\s>\"]*+([^\W_][^#:,;\t\"]*+)(:?)[\s,;\"]*+")
_NUMBERS = re.compile(r"[\s,;x]*+(?:[0-9]++[\s,;x]*+)++")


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
    name, stem = name_of(path), Path(path).stem
    lines = unfenced(read_text(path, area_guard(name, _READING))).split("\n")
    labels = dict(_labels(lines))
    if len(labels) > 1:
        drawn = _labelled(lines, labels, name)
    else:
        cells, letters = _drawing(_without_header(lines, [*labels], name), name)
        drawn = letters if len(letters) > 1 else {stem: cells}
    for piece, cells in drawn.items():
        if (parts := len(connected_parts(cells))) > 1:
            note(
                f"{name}: piece {piece} is one piece in {parts} separate parts; "
                "to draw several pieces, give each its own letter or label"
            )
    return [Piece(piece, cells) for piece, cells in drawn.items()]


def _labels(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Yield the labels by line. One without a colon must stand right above a row of #."""
    for at, (line, below) in enumerate(itertools.pairwise([*lines, ""])):
        if (label := _LABEL.fullmatch(line)) and (label[2] or "#" in below):
            yield at, label[1].strip()


def _labelled(lines: list[str], labels: dict[int, str], name: str) -> dict[str, list[Cell]]:
    drawn: dict[str, list[Cell]] = {}
    if any("#" in line and not re.search(r"\w", line) for line in lines[: min(labels)]):
        raise InputError(f"{name}: the piece above line {min(labels) + 1} has no label")
    _mention(lines[: min(labels)], name)
    for at, end in itertools.pairwise([*labels, len(lines)]):
        where = f"{name}, line {at + 1}: piece {shortened(label := labels[at])}"
        if not "".join(lines[at + 1 : end]).strip():
            if drawn or end == len(lines):
                raise InputError(f"{where} has no picture")
            _mention([lines[at]], name)  # A title may end with a colon too.
            continue
        cells, letters = _drawing([""] * (at + 1) + lines[at + 1 : end], name)
        if label in drawn or len(letters) > 1:
            raise InputError(
                f"{where} is drawn " + ("twice" if label in drawn else "with two letters")
            )
        drawn[label] = cells
    return drawn


def _without_header(lines: list[str], labels: list[int], name: str) -> list[str]:
    """Blank a lone label, and the numbers that puzzle programs put first. 0 and 1 may be cells."""
    drawn = any("#" in line or re.search(r"[^\W\dx]", line) for line in lines)
    top = itertools.takewhile(
        lambda at: not lines[at].strip() or _NUMBERS.fullmatch(lines[at]), range(len(lines))
    )
    numbers = [at for at in top if drawn and re.search("[2-9]", lines[at])]
    header = numbers + [at for at in labels if ":" in lines[at] or not lines[at].strip().isalpha()]
    _mention([lines[at] for at in sorted({*header})], name)
    return ["" if at in header else line for at, line in enumerate(lines)]


def _mention(header: list[str], name: str) -> None:
    if filled := [line.strip() for line in header if line.strip()]:
        note(f"{name}: skipped the header {shortened(' / '.join(filled))!r}")


def _drawing(lines: list[str], name: str) -> tuple[list[Cell], dict[str, list[Cell]]]:
    """Return all the cells of a picture, and those of each letter."""
    grid, letters = read_picture("\n".join(lines), name, _READING)
    if (grid == OPTIONAL).any():
        raise InputError(f"{name}: a piece cannot have optional cells")
    if letters and sum(map(len, letters.values())) < np.count_nonzero(grid):
        raise InputError(f"{name}: draw one piece with #, or several with a letter each, not both")
    return list(map(tuple, np.argwhere(grid).tolist())), letters
