"""Find the rows of a picture in a text as people type, paste and export it.

The steps undo, in turn, what surrounds a picture (fences, titles), what stands between its cells
(commas, tabs, spaces), its indentation and its blank lines. Where the text allows two boards and
one is far likelier, that one is taken with a note. Otherwise the error names the flag to use.
"""

import csv
import itertools
import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tilesat.arguments import check_fields
from tilesat.errors import InputError, note, shortened
from tilesat.formats.alphabets import CELL_MARKS, HOLE_MARKS, OPTIONAL_MARK

BlankLines = Literal["skip", "holes", "layers"]

_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufe0e\ufe0f\ufeff]")
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u3000\f]")
_FENCE = re.compile(r"\s*(```+|~~~+)[\w-]*\s*|\s*\[/?code\]\s*", re.IGNORECASE)
_WORD = re.compile(r"(?<![#?\w])[^\W\d_]{3,}+(?![#?])")
_SIZE = re.compile(r"\s*([0-9]{1,9}) *[x\u00d7 ,] *([0-9]{1,9})\s*")
_FLOATS = re.compile(r"[\s,;]*+(?:[01](?=[.eE])(?:\.0+)?(?:[eE]\+0+)?(?:[\s,;]++|$))++")
_TOUCHING = re.compile("[^ ][^ ]")
_CODE = re.compile(r"\w *= *\w|(?:^|\s)-[0-9]|[\[(<{]\s*[\w/]")
_SAMPLE = 10_000
_WIDEST_PITCH = 4
_MARKS = CELL_MARKS | HOLE_MARKS | {OPTIONAL_MARK}


@dataclass(frozen=True)
class Reading:
    """What the user has said about a picture. ``None`` leaves a matter to be worked out."""

    #: The characters that are cells.
    cell_chars: str | None = None
    #: How many characters of a line make one cell.
    cell_width: int | None = None
    #: What an empty line between rows stands for.
    blank_lines: BlankLines | None = None
    #: Whether letters draw pieces.
    letters: bool = False
    #: False for a file of pieces, to which no flag applies.
    has_flags: bool = True

    def __post_init__(self) -> None:
        check_fields(self)
        if self.cell_chars == "":
            raise InputError("--cell-chars needs one or more characters")
        if self.cell_width is not None and self.cell_width < 1:
            raise InputError(f"--cell-width must be at least 1, not {self.cell_width}")

    def is_cell(self, character: str) -> bool:
        """Say whether the user has named a character as a cell."""
        return character in (self.cell_chars or "")

    def advice(self, with_flags: str, otherwise: str = "") -> str:
        """Return the end of a message: whichever advice the user can follow, if any."""
        chosen = with_flags if self.has_flags else otherwise
        return chosen and f"; {chosen}"


class Line(NamedTuple):
    """A line of the file, and the row that it has become so far."""

    number: int
    source: str
    row: str


def layers_of(text: str, name: str, reading: Reading) -> list[list[Line]]:
    r"""Return the layers of a picture, in whose rows each character is one place.

    >>> [line.row for line in layers_of("\n  #, .\n  #, #\n", "example", Reading())[0]]
    ['#.', '##']
    """
    rows = text if text.isascii() else _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text))
    pairs = enumerate(zip(text.split("\n"), rows.split("\n"), strict=True), 1)
    lines = _unfenced(_unquoted([Line(number, *pair) for number, pair in pairs], reading), name)
    lines = _untitled(_trimmed(lines, reading), name, reading)
    if all(_FLOATS.fullmatch(line.row) for line in lines) and not reading.cell_chars:
        lines = [line._replace(row=re.sub(r"[.eE][0eE+]*", "", line.row)) for line in lines]
    fields = None if reading.cell_width else _delimited(lines, name, reading)
    lines = _trimmed(fields or lines, reading)
    if not lines:
        raise InputError(f"{name} holds no picture; draw cells as # and holes as dots")
    if not reading.is_cell(" "):
        lines = _dedented(lines, name)
    if reading.cell_width:
        lines = _narrowed(lines, reading.cell_width, name)
    elif not fields and not reading.is_cell(" "):
        lines = _unspaced(lines, name, reading)
    return _split_at_blanks(lines, name, reading)


def is_foreign(text: str) -> bool:
    """Say whether a text is mostly words, numbers or code, and has no row of a picture."""
    lines = [Line(0, row, row[:200]) for row in text[:_SAMPLE].split("\n") if row.strip()]
    others = [line for line in lines if not (_CODE.search(line.row) or _wordy(line, Reading()))]
    return 2 * len(others) <= len(lines) > 0 and not any(map(_is_drawn, others))


def _is_drawn(line: Line) -> bool:
    return "#" in line.row or _MARKS.issuperset(re.sub(r"[\s,;]", "", line.row))


def unfenced(text: str) -> str:
    """Return a text with the code fences around it blanked, so that line numbers stay."""
    if not _FENCE.fullmatch(text.lstrip().partition("\n")[0]):
        return text
    return "\n".join("" if _FENCE.fullmatch(line) else line for line in text.split("\n"))


def _blank(line: Line, reading: Reading) -> bool:
    return not (line.row if reading.is_cell(" ") else line.row.strip())


def _trimmed(lines: list[Line], reading: Reading) -> list[Line]:
    filled = [i for i, line in enumerate(lines) if not _blank(line, reading)]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def _skipped(lines: list[Line], name: str, why: str) -> None:
    if lines := [line for line in lines if line.row.strip()]:
        more = f" and {len(lines) - 1} more" if len(lines) > 1 else ""
        quoted = repr(shortened(lines[0].source.strip()))
        note(f"{name}: skipped line {lines[0].number}{more} {why}: {quoted}")


def _unquoted(lines: list[Line], reading: Reading) -> list[Line]:
    """Drop the ``>`` that mail and forums put before each line of a quotation."""
    if reading.is_cell(">") or not all(line.row[0] == ">" for line in lines if line.row.strip()):
        return lines
    return [line._replace(row=line.row.lstrip(">")) for line in lines]


def _unfenced(lines: list[Line], name: str) -> list[Line]:
    fences = [line.number for line in lines if _FENCE.fullmatch(line.row)]
    if len(fences) > 2:
        raise InputError(f"{name}, line {fences[2]}: a second code block starts; keep only one")
    return [line for line in lines if line.number not in fences]


def _untitled(lines: list[Line], name: str, reading: Reading) -> list[Line]:
    """Drop the prose above and below a picture, and a first line that only gives its size."""
    filled = {i: line for i, line in enumerate(lines) if not _blank(line, reading)}
    wordy = {i for i, line in filled.items() if _wordy(line, reading)}
    widths = {len(line.row.strip()) for i, line in filled.items() if i not in wordy}
    drawn = [i for i, line in filled.items() if i not in wordy or _holds_row(line, widths)]
    if not drawn:
        return lines
    first, last = drawn[0], drawn[-1]
    if len(drawn) > 1 and _gives_size(lines[first], len(drawn) - 1, reading):
        first = drawn[1]
    body = lines[first : last + 1]
    above, below = lines[:first], lines[last + 1 :]
    if reading.letters or reading.cell_chars:  # Here a row can be all letters, too.
        while above and _fits(above[-1], body[0]):
            body.insert(0, above.pop())
        while below and _fits(below[0], body[-1]):
            body.append(below.pop(0))
    _skipped(above, name, "as a title")
    _skipped(below, name, "as a caption")
    return body


def _wordy(line: Line, reading: Reading) -> bool:
    """Say whether a line holds a word. A drawing in letters has fewer, and has them in runs."""
    for word in _WORD.findall(line.row[:200]):
        lone = {letter for letter, run in itertools.groupby(word) if len(list(run)) == 1}
        if len(set(word)) >= 3 and sum(not reading.is_cell(letter) for letter in lone) >= 2:
            return True
    return False


def _holds_row(line: Line, widths: set[int]) -> bool:
    """Say whether a line has cells beside its words, which skipping it would lose."""
    tokens = re.findall(r"[^\s,;]+", line.row)
    lengths = [len(token) for token in tokens if _MARKS.issuperset(token)]
    return 2 * lengths.count(1) > len(tokens) or any(n > 1 and n in widths for n in lengths)


def _fits(line: Line, neighbour: Line) -> bool:
    """Say whether a line of letters carries on the row beside it, in width or in a letter."""
    row, other = line.row.rstrip(), neighbour.row.rstrip()
    same_width = len(row) == len(other) and " " not in row.lstrip()
    same_letter = any(a == b and a.isalpha() for a, b in zip(row, other, strict=False))
    return (row.islower() or row.isupper()) and (same_width or same_letter)


def _gives_size(line: Line, rows: int, reading: Reading) -> bool:
    size = _SIZE.fullmatch(line.row)
    sides = size.groups() if size else ()
    strange = [digit for digit in "".join(sides) if digit not in "01" + (reading.cell_chars or "")]
    return str(rows) in sides and bool(strange)


def _draws_holes(lines: list[Line]) -> bool:
    """Say whether the picture has a visible mark for holes, so that spaces need not be any."""
    text = "".join(line.row for line in lines)
    return any(mark in text for mark in HOLE_MARKS - {"⬛"})


def _delimited(lines: list[Line], name: str, reading: Reading) -> list[Line] | None:
    """Return the rows of a spreadsheet's export, or ``None`` if the text is not one."""
    text = "\n".join(line.row.strip() for line in lines)
    present = [d for d in "\t;," if d in text] + ["\t"] * any("\t" in line.row for line in lines)
    delimiter = next((d for d in present if not reading.is_cell(d)), None)
    if delimiter is None:
        return None
    table = [(line, _fields(line, delimiter, name)) for line in lines]
    wide = [(line, f) for line, fields in table if len(f := max(fields, key=len, default="")) > 1]
    if not wide:
        lines = [line._replace(row="".join(f or " " for f in fields)) for line, fields in table]
        if reading.cell_chars and delimiter != "\t" and not _draws_holes(lines):
            note(f"{name}: read {delimiter!r} as a separator; use --cell-width 1 if it is a hole")
        return lines
    if delimiter not in text or (reading.cell_chars and delimiter != "\t"):
        return None  # These tabs only indent, or these commas are holes.
    line, field = wide[0]
    raise InputError(
        f"{name}, line {line.number}, column {line.source.find(field) + 1 or 1}: cells seem set "
        f"apart by {delimiter!r}, but {shortened(field)!r} is not one cell"
        + reading.advice(f"if {delimiter!r} is a hole, use --cell-chars with --cell-width 1")
    )


def _fields(line: Line, delimiter: str, name: str) -> list[str]:
    try:
        [fields] = csv.reader([line.row], delimiter=delimiter, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(f"{name}, line {line.number}: {error}") from None
    return [field.strip() for field in fields]


def _dedented(lines: list[Line], name: str) -> list[Line]:
    rows = [line.row.expandtabs() for line in lines]
    indents = {len(row) - len(row.lstrip(" ")) for row in rows if row.strip()}
    indent, tabbed = min(indents), any("\t" in line.row.rstrip() for line in lines)
    if len(indents) > 1 and (tabbed or (indent and not _draws_holes(lines))):
        note(f"{name}: took the first {indent} spaces of each row as indentation, and a tab as 8")
    return [line._replace(row=row[indent:]) for line, row in zip(lines, rows, strict=True)]


def _unspaced(lines: list[Line], name: str, reading: Reading) -> list[Line]:
    """Undo spaces between cells, which show by no two marks ever touching."""
    rows = [line.row.rstrip() for line in lines]
    spaced = next((line for line, row in zip(lines, rows, strict=True) if " " in row), None)
    if spaced is None:
        return lines
    dotted = _draws_holes(lines)
    if any(map(_TOUCHING.search, rows)) or not any(" " in row.strip() for row in rows):
        if dotted:
            note(f"{name}: spaces, as in line {spaced.number}, are read as holes too")
        return lines
    pitch = next(n for n in range(_WIDEST_PITCH, 0, -1) if all(_keeps_to(n, row) for row in rows))
    if dotted and pitch == 1:
        return [line._replace(row=line.row.replace(" ", "")) for line in lines]
    if pitch == 1:
        note(f"{name}: no two cells of a row touch, but every space is read as a hole")
    elif not dotted:
        note(
            f"{name}: read the spaces as setting the cells apart; "
            "if they are holes, draw them as dots" + " or use --cell-width 1" * reading.has_flags
        )
    return _narrowed(lines, pitch, name)


def _keeps_to(pitch: int, row: str) -> bool:
    kept = row[::pitch]
    return len(kept) - kept.count(" ") == len(row) - row.count(" ")


def _narrowed(lines: list[Line], width: int, name: str) -> list[Line]:
    """Keep one character in ``width``. The others must be spaces, or repeat it."""
    for line in lines:
        kept = line.row[::width]
        for offset in range(1, min(width, len(line.row))):
            dropped = line.row[offset::width]
            if dropped.strip(" ,;") and not kept.startswith(dropped.rstrip()):
                raise InputError(
                    f"{name}, line {line.number}: cells are not {width} characters wide"
                )
    return [line._replace(row=line.row[::width]) for line in lines]


def _split_at_blanks(lines: list[Line], name: str, reading: Reading) -> list[list[Line]]:
    meaning = reading.blank_lines or _blank_meaning(lines, name, reading)
    if not reading.is_cell(" "):
        lines = [line._replace(row=line.row.rstrip()) for line in lines]
    if meaning == "holes":
        return [lines]
    runs = itertools.groupby(lines, lambda line: bool(line.row))
    blocks = [list(run) for filled, run in runs if filled]
    return blocks if meaning == "layers" else [list(itertools.chain(*blocks))]


def _blank_meaning(lines: list[Line], name: str, reading: Reading) -> BlankLines:
    blank = [_blank(line, reading) for line in lines]
    if not any(blank):
        return "skip"
    blanks = list(itertools.compress(lines, blank))
    where = f"{name}, line {blanks[0].number}"
    double_spaced = len(lines) - len(blanks) > 2 and all(map(any, itertools.pairwise(blank)))
    dotted, width = _draws_holes(lines), max(len(line.row.rstrip()) for line in lines)
    if not dotted and all(len(line.row) >= width for line in blanks):
        note(f"{where}: read an empty row as holes; --blank-lines skip skips it")
        return "holes"
    if dotted or double_spaced:
        note(f"{where}: skipped blank lines; with --blank-lines they can be holes, or end layers")
        return "skip"
    raise InputError(
        f"{where}: a blank line in a picture could be nothing, a row of holes or the start of a "
        "layer; say which with --blank-lines skip, holes or layers"
    )
