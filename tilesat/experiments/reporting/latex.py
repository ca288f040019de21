"""A table in LaTeX that stays on the page, with no package but booktabs.

A wide table has its columns closer, and long text wraps in a paragraph column. A table that is
still too wide is cut between columns, and each part repeats the columns that name the rows. One
that is too long is cut between rows.
"""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tilesat.tables import Table

#: How to write each character that means something to LaTeX.
_ESCAPES = {char: "\\" + char for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, these would be read as part of the \\ before them.
    "[": "{[}",
    "*": "{*}",
}

# All widths are in em.
#: The text width of the class ``article``.
_PAGE_WIDTH = 34.5
#: The space that LaTeX puts round a column.
_USUAL_PADDING = 1.2
#: The space round a column of a wide table.
_TIGHT_PADDING = 0.5
#: What is left free, against rounding.
_SLACK = 0.1
#: A table is cut into parts rather than have its widest column wrapped to less than this.
_NARROWEST_WRAPPED = 8.0
#: In a table that is cut into parts, no column is wider than this.
_WIDEST_COLUMN = 13.0
#: In a table that is cut into parts, a heading widens its column only up to this, and then wraps.
_WIDEST_HEADING = 6
#: A bound on the width of each of these characters in Computer Modern.
_WIDTH_OF = {
    **dict.fromkeys(" .,:;-fijlI", 0.37),
    **dict.fromkeys("rst", 0.4),
    **dict.fromkeys("0123456789acegoz", 0.5),
    **dict.fromkeys("bdhknpquvxy", 0.56),
    **dict.fromkeys("MW", 1.03),
}
#: A bound on the width of any other character.
_OTHER_WIDTH = 0.84

#: A longer table is cut between rows.
_LINES_A_PAGE = 40
#: What a line of long text may end with: punctuation, or twelve letters of a longer word.
_BREAK = re.compile(r"[ :,=/-]|\w_(?=\w)|[^\W_]{12}(?=\w)")


class _Column(NamedTuple):
    """How one column is set."""

    #: Its place in the table.
    at: int
    width: float
    #: Whether some of its text is wider than that, so that it is a paragraph column.
    wraps: bool
    aligns_left: bool

    def specifier(self) -> str:
        """Return what stands for the column in the argument of ``tabular``."""
        if self.wraps:
            return f"p{{{self.width:.1f}em}}"
        return "l" if self.aligns_left else "r"

    def cell(self, text: str) -> str:
        """Return some text as a cell of this column."""
        if self._breaks(text):
            # A newline marks each possible break, since \allowbreak itself would be escaped.
            with_breaks = _BREAK.sub("\\g<0>\n", text)
            alignment = r"\raggedright " if self.aligns_left else r"\raggedleft "
            return alignment + _escaped(with_breaks).replace("\n", r"\allowbreak{}")
        if self.wraps and not self.aligns_left:
            return r"\hfill " + _escaped(text)
        return _escaped(text)

    def height(self, text: str) -> int:
        """Return about how many lines a cell takes, with a third of each line lost to wrapping."""
        if self._breaks(text):
            return math.ceil(1.5 * _width(text) / self.width)
        return 1

    def _breaks(self, text: str) -> bool:
        return self.wraps and _width(text) > self.width


def tabulars(table: Table) -> str:
    """Return a table as one ``tabular`` or more."""
    header, *body = table.cells()
    # Each column's natural width, at which none of its text wraps.
    natural = [max(map(_width, column)) for column in zip(header, *body, strict=True)]
    is_wide = sum(natural) + _USUAL_PADDING * len(natural) > _PAGE_WIDTH
    widths = _widths_in_one_piece(natural)
    if widths is None:
        widths = _widths_in_parts(natural, body, len(table.key_columns))
    columns = [
        _Column(at, width, wraps=width < natural[at], aligns_left=at < table.text_columns)
        for at, width in enumerate(widths)
    ]

    parts = []
    padded = [width + _TIGHT_PADDING for width in widths]
    for column_group in _groups(padded, _PAGE_WIDTH, repeated=table.key_columns):
        chosen = [columns[at] for at in column_group]
        heights = [_height(row, chosen) for row in body]
        for row_group in _groups(heights, _LINES_A_PAGE - _height(header, chosen)):
            rows = [body[at] for at in row_group]
            parts.append(_tabular(header, rows, chosen, is_wide=is_wide))
    if len(parts) == 1:
        return parts[0]
    return "\\noindent\n" + "\\par\\bigskip\\noindent\n".join(parts)


def _widths_in_one_piece(natural: list[float]) -> list[float] | None:
    """Return widths that fit the page with at most the widest column wrapped, or else None."""
    excess = sum(natural) + _TIGHT_PADDING * len(natural) - _PAGE_WIDTH
    longest = natural.index(max(natural))
    if excess > 0 and natural[longest] - excess < _NARROWEST_WRAPPED:
        return None
    widths = natural.copy()
    widths[longest] -= max(0, excess + _SLACK)
    return widths


def _widths_in_parts(natural: list[float], body: list[list[str]], n_keys: int) -> list[float]:
    """Return widths at which the key columns, which name the rows, and any other one fit a page."""
    widest = min(_WIDEST_COLUMN, _PAGE_WIDTH / (n_keys + 1) - _TIGHT_PADDING - _SLACK)
    widths = []
    for at, natural_width in enumerate(natural):
        body_width = max((_width(row[at]) for row in body), default=0)
        needed = max(body_width, _WIDEST_HEADING)
        widths.append(min(natural_width, needed, widest))
    return widths


def _groups(
    sizes: Sequence[float], room: float, repeated: Sequence[int] = ()
) -> Iterator[list[int]]:
    """Split the indices of ``sizes``, in order, into groups whose sizes add up to at most ``room``.

    Every group starts with the ``repeated`` indices. It takes at least one index of its own, if any
    is left, even if that does not fit.
    """
    group = list(repeated)
    for at in range(len(sizes)):
        if at in repeated:
            continue
        has_its_own = len(group) > len(repeated)
        would_overflow = sum(sizes[each] for each in (*group, at)) > room
        if has_its_own and would_overflow:
            yield group
            group = list(repeated)
        group.append(at)
    yield group


def _tabular(
    header: list[str], rows: list[list[str]], columns: list[_Column], *, is_wide: bool
) -> str:
    specifiers = [column.specifier() for column in columns]
    layout = "".join(specifiers)
    if is_wide:  # Less space between the columns, and none at the ends.
        layout = "@{}" + r"@{\enspace}".join(specifiers) + "@{}"
    lines = [
        r"\begin{tabular}{" + layout + "}",
        r"\toprule",
        _line(header, columns),
        r"\midrule",
        *(_line(row, columns) for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _line(row: list[str], columns: list[_Column]) -> str:
    cells = [column.cell(row[column.at]) for column in columns]
    # After \raggedright or \raggedleft, \\ would break a line in the cell and not end the row.
    is_ragged = cells[-1].startswith(r"\ragged")
    return " & ".join(cells) + (r" \tabularnewline" if is_ragged else r" \\")


def _height(row: list[str], columns: list[_Column]) -> int:
    return max(column.height(row[column.at]) for column in columns)


def _width(text: str) -> float:
    return sum(_WIDTH_OF.get(character, _OTHER_WIDTH) for character in text)


def _escaped(text: str) -> str:
    return text.translate(str.maketrans(_ESCAPES))
