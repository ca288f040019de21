"""Undo what stands between the cells of a picture: separators, indentation and blank lines.

A space, a comma or a blank line may be a hole, or may only set things apart. Where the picture
does not show which, the error names the flag that says so.

The *pitch* of a picture is the number of characters from one cell to the next: 1 in ``##.``, and 2
in ``# # .``. ``filled`` are the lines that are not blank.
"""

import csv
import itertools
import re

from tilesat.errors import InputError, note, shortened
from tilesat.formats import alphabets
from tilesat.formats.reading import SEPARATORS, BlankLines, Line, Reading, flag

#: Two marks with no space between them.
_TOUCHING = re.compile("[^ ][^ ]")
#: The most characters that a cell takes, with the spaces that follow it.
_WIDEST_PITCH = 4


def is_blank(line: Line, reading: Reading) -> bool:
    """Say whether a line shows nothing."""
    return not (line.row if reading.is_cell(" ") else line.row.strip())


def _hole_marks(lines: list[Line], reading: Reading) -> set[str]:
    """Return the visible marks for holes. A picture that has one needs no spaces for holes."""
    marks = set().union(*(line.row for line in lines)) - set(" \t")
    if reading.letters:
        marks = set(itertools.filterfalse(str.isalpha, marks))
    if reading.cell_chars:
        return set(itertools.filterfalse(reading.is_cell, marks))
    cell, _ = alphabets.interpret(sorted(marks))
    return marks - {cell, alphabets.OPTIONAL_MARK}


def as_fields(lines: list[Line], name: str, reading: Reading) -> list[Line] | None:
    """Return the rows of a spreadsheet's export, or ``None`` if the text is not one."""
    if reading.separator == " ":
        return [line._replace(row="".join(line.row.split())) for line in lines]
    separator = reading.separator or _separator_in(lines, reading)
    if separator is None:
        return None
    table = [_fields(line, separator, name) for line in lines]
    for line, fields in zip(lines, table, strict=True):
        widest = max(fields, key=len, default="")
        if len(widest) > 1:
            if _separates_nothing(separator, lines, reading):
                return None
            raise _not_one_cell(widest, separator, line, name, reading)
    rows = [
        line._replace(row="".join(field or " " for field in fields))
        for line, fields in zip(lines, table, strict=True)
    ]
    # With --cell-chars, any other character is a hole, and so a comma or semicolon could be one.
    may_be_holes = reading.cell_chars and not reading.separator and separator != "\t"
    if may_be_holes and not _hole_marks(rows, reading):
        raise InputError(
            f"{name}, line {lines[0].number}: {separator!r} could set the cells apart or be a "
            f"hole; use {flag('--separator', separator)}, or --cell-width 1 if it is a hole"
        )
    return rows


def _separator_in(lines: list[Line], reading: Reading) -> str | None:
    candidates = [each for each in SEPARATORS if not reading.is_cell(each)]
    within_rows = "".join(line.row.strip() for line in lines)
    for candidate in candidates:
        if candidate in within_rows:
            return candidate
    # A tab at the start or the end of a line may stand for an empty field.
    has_tab = "\t" in candidates and any("\t" in line.row for line in lines)
    return "\t" if has_tab else None


def _separates_nothing(separator: str, lines: list[Line], reading: Reading) -> bool:
    """Say whether the tabs of a picture only indent it, or its commas are holes."""
    if reading.separator:
        return False
    if separator == "\t":
        return not any("\t" in line.row.strip() for line in lines)
    if not reading.cell_chars:
        return False
    two_cells = re.compile(f"[{re.escape(reading.cell_chars)}]{{2}}")
    return any(two_cells.search(line.row) for line in lines)


def _fields(line: Line, separator: str, name: str) -> list[str]:
    try:
        [fields] = csv.reader([line.row], delimiter=separator, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(f"{name}, line {line.number}: {error}") from None
    return [field.strip() for field in fields]


def _not_one_cell(
    field: str, separator: str, line: Line, name: str, reading: Reading
) -> InputError:
    column = max(0, line.source.find(field)) + 1
    advice = f"if {separator!r} is a hole, use --cell-chars with --cell-width 1"
    return InputError(
        f"{name}, line {line.number}, column {column}: cells seem set apart by {separator!r}, "
        f"but {shortened(field)!r} is not one cell{reading.advice(board=advice)}"
    )


def dedented(lines: list[Line], name: str, reading: Reading) -> list[Line]:
    """Drop the indentation that all rows share."""
    rows, indent = _dedented_rows(lines, tab_width=8)
    # Tabs are harmless only if the picture comes out the same at two unrelated tab widths.
    tabbed = [line for line in lines if "\t" in line.row.rstrip()]
    if tabbed and not _same_rows(rows, _dedented_rows(lines, tab_width=3)[0]):
        raise InputError(
            f"{name}, line {tabbed[0].number}: the picture depends on how wide a tab is; "
            "replace its tabs with spaces"
        )
    is_ragged = any(row.startswith(" ") for row in rows if row.strip())
    if indent and is_ragged and not _hole_marks(lines, reading):
        note(f"{name}: took the first {indent} spaces of each row as indentation")
    return [line._replace(row=row) for line, row in zip(lines, rows, strict=True)]


def _dedented_rows(lines: list[Line], tab_width: int) -> tuple[list[str], int]:
    rows = [line.row.expandtabs(tab_width) for line in lines]
    indent = min(len(row) - len(row.lstrip(" ")) for row in rows if row.strip())
    return [row[indent:] for row in rows], indent


def _same_rows(rows: list[str], others: list[str]) -> bool:
    return all(row.rstrip() == other.rstrip() for row, other in zip(rows, others, strict=True))


def unspaced(lines: list[Line], name: str, reading: Reading) -> list[Line]:
    """Drop the spaces that set cells apart, and keep those that are holes."""
    filled = [line._replace(row=line.row.rstrip()) for line in lines if line.row.strip()]
    spaced = [line for line in filled if " " in line.row]
    if not spaced:
        return lines
    marks_touch = any(_TOUCHING.search(line.row) for line in filled)
    pitches = [1] if marks_touch else _pitches(filled)
    pitch = max(pitches)
    has_inner_space = any(" " in line.row.lstrip() for line in spaced)
    # Spaces do not set cells apart if some marks touch, or if the spaces only indent rows.
    if marks_touch or (pitch == 1 and not has_inner_space):
        _check_spaces_are_holes(filled, spaced, name, reading)
        return lines

    if reading.of_pieces:  # Were the spaces holes, no piece would be connected.
        return narrowed(lines, pitch, name)
    # There are two ways to drop the spaces: delete them all, or keep one character in `pitch`.
    # Either is taken only on evidence that the spaces are no holes, such as a mark for holes.
    closed_up = [line._replace(row=line.row.replace(" ", "")) for line in lines]
    is_grid = _closes_up_to_a_rectangle(filled)
    # A gap is a space where a mark is due at this pitch.
    has_gaps = any(" " in line.row[::pitch] for line in filled)
    has_hole_mark = bool(_hole_marks(filled, reading))
    is_matrix_of_ones = all(set(line.row) <= set("1 ") for line in filled) and not has_gaps
    holes_are_all_drawn = has_hole_mark and (pitch == 1 or not has_gaps)
    if is_grid and (is_matrix_of_ones or holes_are_all_drawn):
        return closed_up
    if has_hole_mark and pitch > 1 and not is_grid:
        return narrowed(lines, pitch, name)
    widths = " or ".join(f"--cell-width {each}" for each in pitches if each > 1)
    raise _spaces_in_doubt(spaced[0], widths or flag("--separator", " "), name)


def _check_spaces_are_holes(
    filled: list[Line], spaced: list[Line], name: str, reading: Reading
) -> None:
    """Warn that spaces are read as holes, in a picture that has another mark for its holes.

    Raise instead if the spaces may only set cells apart: if a row with that mark is spaced out, or
    if all rows are equally long without their spaces.
    """
    holes = _hole_marks(filled, reading)
    if not holes or reading.of_pieces:
        return
    spread_out = [
        line
        for line in spaced
        if " " in line.row.lstrip()
        and not _TOUCHING.search(line.row)
        and not holes.isdisjoint(line.row)
    ]
    if spread_out or (len(filled) > 1 and _closes_up_to_a_rectangle(filled)):
        raise _spaces_in_doubt((spread_out or spaced)[0], flag("--separator", " "), name)
    note(f"{name}: spaces, as in line {spaced[0].number}, are read as holes too")


def _closes_up_to_a_rectangle(filled: list[Line]) -> bool:
    return len({len(line.row) - line.row.count(" ") for line in filled}) == 1


def _spaces_in_doubt(line: Line, apart: str, name: str) -> InputError:
    return InputError(
        f"{name}, line {line.number}: the spaces could be holes, or only set the cells apart; "
        f"use --cell-width 1 if they are holes, or {apart} if they are not"
    )


def _pitches(filled: list[Line]) -> list[int]:
    """Return each pitch such that every mark stands in a column that is a multiple of it."""

    def keeps_every_mark(pitch: int, row: str) -> bool:
        return row[::pitch].replace(" ", "") == row.replace(" ", "")

    pitches = range(1, _WIDEST_PITCH + 1)
    return [n for n in pitches if all(keeps_every_mark(n, line.row) for line in filled)]


def narrowed(lines: list[Line], width: int, name: str) -> list[Line]:
    """Keep one character in ``width``. The others must be spaces, separators or repeats."""
    for line in lines:
        kept = line.row[::width]
        for offset in range(1, min(width, len(line.row))):
            dropped = line.row[offset::width]
            if dropped.strip(" ,;") and not kept.startswith(dropped.rstrip()):
                raise InputError(
                    f"{name}, line {line.number}: cells are not {width} characters wide"
                )
    return [line._replace(row=line.row[::width]) for line in lines]


def split_at_blanks(lines: list[Line], name: str, reading: Reading) -> list[list[Line]]:
    """Return the layers of a picture. It has one, unless blank lines end layers."""
    meaning = reading.blank_lines or _blank_meaning(lines, name, reading)
    if not reading.is_cell(" "):
        lines = [line._replace(row=line.row.rstrip()) for line in lines]
    if meaning == "holes":
        return [lines]
    runs = itertools.groupby(lines, lambda line: bool(line.row))
    blocks = [list(run) for filled, run in runs if filled]
    return blocks if meaning == "layers" else [list(itertools.chain(*blocks))]


def _blank_meaning(lines: list[Line], name: str, reading: Reading) -> BlankLines:
    blank = [is_blank(line, reading) for line in lines]
    if not any(blank):
        return "skip"
    where = f"{name}, line {lines[blank.index(True)].number}"
    is_double_spaced = all(one or other for one, other in itertools.pairwise(blank))
    # The blank lines are no rows of holes, since this picture draws its holes with a mark. Nor need
    # they end layers, since a stack of layers of one row each is a flat board anyway.
    if is_double_spaced and _hole_marks(lines, reading):
        note(f"{where}: skipped blank lines; with --blank-lines they can be holes, or end layers")
        return "skip"
    raise InputError(
        f"{where}: a blank line in a picture could be nothing, a row of holes or the start of a "
        "layer; say which with --blank-lines skip, holes or layers"
    )
