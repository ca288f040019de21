"""Which characters of a picture are cells.

A picture is read without being told only if it keeps to one alphabet: one mark for cells, and at
most one mark for holes that goes with it. So ``X`` among dots is a cell, but ``X`` among ``#``
could as well cross a cell out, and is in doubt.
"""

from collections.abc import Sequence

OPTIONAL_MARK = "?"
#: In a file of pieces, a place that is no cell but joins the parts of one piece.
TIE_MARK = "+"
#: Marks that are half as wide as they are high, so that two of them often draw one cell.
NARROW_MARKS = frozenset("█▓▒")

_DOTS = ".·"
_WHITE = "□▢░◻◽⬜☐"
#: Marks for cells, and the marks for holes that go with them. A picture is read in the first
#: alphabet of which it has a mark for cells.
_ALPHABETS = {
    "#": _DOTS,
    "Xx": _DOTS + "-_",
    "1": _DOTS + "0",
    "🟥🟧🟨🟩🟦🟪🟫": _DOTS + _WHITE + "⬛",
    "█▓▒■◼◾⬛": _DOTS + _WHITE + "-_",
}
CELL_MARKS = frozenset("".join(_ALPHABETS))
HOLE_MARKS = frozenset("".join(_ALPHABETS.values()))
MARKS = CELL_MARKS | HOLE_MARKS | {OPTIONAL_MARK}


def interpret(marks: Sequence[str]) -> tuple[str, list[str]]:
    """Return the mark for cells (or ``""``), and the marks in doubt.

    ``marks`` are the visible characters of a picture, commonest first.

    >>> interpret("10"), interpret("#.X")
    (('1', []), ('#', ['X']))
    """
    cell = ""
    holes = _DOTS
    for cell_marks, hole_marks in _ALPHABETS.items():
        if found := [mark for mark in marks if mark in cell_marks]:
            cell = found[0]
            holes = hole_marks
            break
    hole = next((mark for mark in marks if mark in holes), "")
    return cell, [mark for mark in marks if mark not in (cell, hole, OPTIONAL_MARK)]
