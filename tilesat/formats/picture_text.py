"""Find the rows of a picture in a text as people type, paste and export it.

The steps undo, in turn, what surrounds a picture (quotation marks, code fences, titles) and what
stands between its cells. Where a text allows two boards, the error names the flag to use.
"""

import re

from tilesat.errors import InputError
from tilesat.formats import alphabets, spacing
from tilesat.formats.reading import Line, Reading
from tilesat.formats.titles import has_word, without_titles

#: Zero-width characters, direction marks, variation selectors and the byte order mark.
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufe0e\ufe0f\ufeff]")
#: No-break spaces, spaces of other widths, and the form feed.
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u3000\f]")
#: The ``>`` or ``> >`` with which mail quotes a line.
_QUOTATION = re.compile(r">(?: ?>)*")
#: A line that opens or closes a block of code, in Markdown or in BBCode.
_FENCE = re.compile(r"\s*(```+|~~~+)[\w-]*\s*|\s*\[/?code\]\s*", re.IGNORECASE)
#: A row of zeros and ones written as floats, such as 1.0 and 0.000e+00.
_FLOATS = re.compile(r"[\s,;]*+(?:[01](?=[.eE])(?:\.0*)?(?:[eE]\+0+)?(?:[\s,;]++|$))++")
#: What follows the first digit of such a float.
_FRACTION = re.compile(r"[.eE][0eE+]*")
#: What program text has and a picture lacks: an assignment, a negative number or a bracket.
_CODE = re.compile(r"\w *= *\w|(?:^|\s)-[0-9]|[\[(<{]\s*[\w/]")
#: So many characters are enough to see that a text is no picture.
_SAMPLE = 10_000
#: A text with more different marks than this is unlike a picture.
_MOST_MARKS = 4


def layers_of(text: str, name: str, reading: Reading) -> list[list[Line]]:
    r"""Return the layers of a picture, in whose rows each character is one place.

    >>> [line.row for line in layers_of("\n  #, .\n  #, #\n", "example", Reading())[0]]
    ['#.', '##']
    """
    lines = _chosen(lines_of(text), name, reading)
    lines = _trimmed(without_markup(lines, name, reading), name, reading)
    if reading.lines is None:
        lines = _trimmed(without_titles(lines, name, reading), name, reading)
    if _is_table_of_floats(lines, reading):
        lines = [line._replace(row=_FRACTION.sub("", line.row)) for line in lines]
    # The rows with their separators taken out, if the text is a spreadsheet's export.
    fields = None if reading.cell_width else spacing.as_fields(lines, name, reading)
    lines = _trimmed(fields or lines, name, reading)
    if not reading.is_cell(" "):
        lines = spacing.dedented(lines, name, reading)
    if reading.cell_width:
        lines = spacing.narrowed(lines, reading.cell_width, name)
    elif not fields and not reading.is_cell(" "):
        lines = spacing.unspaced(lines, name, reading)
    return spacing.split_at_blanks(lines, name, reading)


def lines_of(text: str) -> list[Line]:
    """Return the lines of a text, without invisible characters and with plain spaces."""
    plain = text if text.isascii() else _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text))
    pairs = zip(text.split("\n"), plain.split("\n"), strict=True)
    return [Line(number, source, row) for number, (source, row) in enumerate(pairs, 1)]


def without_markup(lines: list[Line], name: str, reading: Reading) -> list[Line]:
    """Return lines without the quotation marks and code fences that mail and forums add."""
    return _unfenced(_unquoted(lines, name, reading), name, reading)


def unfenced(text: str) -> str:
    """Return a text with the code fences around it blanked, so that line numbers stay."""
    if not _FENCE.fullmatch(text.lstrip().partition("\n")[0]):
        return text
    return "\n".join("" if _FENCE.fullmatch(line) else line for line in text.split("\n"))


def is_foreign(text: str, reading: Reading) -> bool:
    """Say whether a text is mostly words, numbers or code, and has no row of a picture."""
    rows = [row[:200] for row in text[:_SAMPLE].split("\n") if row.strip()]
    unlike_prose = [row for row in rows if not _CODE.search(row) and not has_word(row)]
    if not rows or any(_is_drawn(row, reading) for row in unlike_prose):
        return False
    is_mostly_prose = 2 * len(unlike_prose) <= len(rows)
    has_many_marks = len(set("".join(unlike_prose).replace(" ", ""))) > _MOST_MARKS
    return is_mostly_prose or (has_many_marks and any(map(_CODE.search, rows)))


def _is_drawn(row: str, reading: Reading) -> bool:
    """Say whether a row has a ``#``, or else only marks that some alphabet knows."""
    marks = set(re.sub(r"[\s,;>]", "", row))
    if reading.letters:
        marks = {mark for mark in marks if not mark.isalpha()}
    return "#" in marks or marks <= alphabets.MARKS


def _chosen(lines: list[Line], name: str, reading: Reading) -> list[Line]:
    """Return the lines that ``--lines`` names, or all of them."""
    if reading.lines is None:
        return lines
    first, last = reading.lines
    if last > len(lines):
        raise InputError(f"{name} ends before line {last}, which --lines names")
    return lines[first - 1 : last]


def _trimmed(lines: list[Line], name: str, reading: Reading) -> list[Line]:
    """Drop the blank lines at the top and at the bottom."""
    filled = [at for at, line in enumerate(lines) if not spacing.is_blank(line, reading)]
    if not filled:
        raise InputError(f"{name} holds no picture; draw cells as # and holes as dots")
    return lines[filled[0] : filled[-1] + 1]


def _unquoted(lines: list[Line], name: str, reading: Reading) -> list[Line]:
    """Drop the ``>`` that all lines start with. Any further ``>`` is part of the picture."""
    filled = [line for line in lines if line.row.strip()]
    quotations = [_QUOTATION.match(line.row) for line in filled]
    width = min((each.end() if each else 0 for each in quotations), default=0)
    if not width or reading.is_cell(">"):
        return lines
    # The slice is empty, and so passes too, where a line ends after its quotation marks.
    if reading.is_cell(" ") and all(line.row[width : width + 1] in " " for line in filled):
        raise InputError(
            f"{name}, line {filled[0].number}: the space after '>' could be a cell or part of "
            "the quotation; take the quotation marks away"
        )
    return [line._replace(row=line.row[width:]) for line in lines]


def _unfenced(lines: list[Line], name: str, reading: Reading) -> list[Line]:
    """Blank the code fences, unless their mark, such as ``~``, is one that draws the picture."""
    fences = [line for line in lines if _FENCE.fullmatch(line.row)]
    if not fences:
        return lines
    mark = fences[0].row.strip()[0]
    is_used_in_rows = mark != "[" and any(mark in line.row for line in set(lines) - set(fences))
    if reading.is_cell(mark) or (reading.cell_chars and is_used_in_rows):
        return lines
    if len(fences) > 2:
        where = f"{name}, line {fences[2].number}"
        raise InputError(f"{where}: a second code block starts; keep only one")
    return [line._replace(row="") if line in fences else line for line in lines]


def _is_table_of_floats(lines: list[Line], reading: Reading) -> bool:
    if reading.is_cell(".") or reading.cell_width:
        return False
    rows = [line.row.strip() for line in lines if line.row.strip()]
    # The rows "1." and "0." may as well be a drawing.
    return all(map(_FLOATS.fullmatch, rows)) and any(len(row) > len("1.") for row in rows)
