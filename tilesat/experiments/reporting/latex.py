"""A table in LaTeX, for the packages booktabs and siunitx.

siunitx aligns the numbers on their decimal points, and TeX sets the columns. What is left to do
here is to keep the table on the page. A wide one gets smaller type, its long names wrap, and in a
matrix the details go below their values. If it is still too wide, or too long, it is cut into
several, which repeat the header and the rows' names.
"""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from tilesat.errors import note
from tilesat.experiments.reporting.layout import Layout
from tilesat.experiments.reporting.mathematics import Mathematics
from tilesat.tables import Value, shown

#: How to write each character that means something to LaTeX.
_ESCAPES = str.maketrans(
    {char: "\\" + char for char in "&%$#_{}"}
    | {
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
)
#: What a line of long text may end with: punctuation, or six letters of a much longer word.
_BREAK = re.compile(r"[:,=/-](?=\S)|\w_(?=\w)|[^\W_]{6}(?=[^\W_]{6})")
#: What pdflatex may fail to set: anything but Latin letters and common punctuation.
_BEYOND_LATIN = re.compile("[^\x00-\u017f\u2010-\u2026]")
#: Bold that is no wider than plain type, so that digits stay aligned.
_BOLD = r"\fontseries{b}\selectfont "

# Widths are in digits, of half an em each.
#: The space between two columns.
_PADDING = 2.2
#: Long text wraps to what room is left, but to no less than this.
_NARROWEST_TEXT = 20
#: A heading wraps to the width of its column, but to no less than this.
_NARROWEST_HEADING = 11
_LINES_A_PAGE = 40


class _Type(NamedTuple):
    """A size of type, and the text width of the class ``article`` in it."""

    command: str
    page: float


_NORMAL = _Type("", 68)
_SMALL = _Type(r"\footnotesize", 80)
_SMALLEST = _Type(r"\scriptsize", 85.5)


class _Column(NamedTuple):
    """A column's index, and its width at most. Text that is wider than that wraps."""

    at: int
    width: float


def tabulars(layout: Layout, mathematics: Mathematics) -> str:
    """Return a table as one ``tabular`` or more."""
    typesetter = _Typesetter(layout, mathematics, stacks=False)
    if layout.is_matrix and not typesetter.fits(_SMALL):
        typesetter = _Typesetter(layout, mathematics, stacks=True)
    text = typesetter.tabulars()
    if beyond := _BEYOND_LATIN.search(text):
        note(f"pdflatex may have no {beyond[0]!r}: give a label, or write a formula with --math")
    return text


class _Typesetter:
    """Writes one table. If it ``stacks``, each value has its details below it, and not beside."""

    def __init__(self, layout: Layout, mathematics: Mathematics, *, stacks: bool) -> None:
        self._stacks = stacks
        self._layout = layout
        self._mathematics = mathematics
        self._header = [shown(title) for title in layout.header]
        #: For each column, the value of each row and the text beside it.
        self._cells = [
            [layout.parts(row[at], at) for row in layout.rows] for at in range(len(layout.header))
        ]
        self._natural = [self._natural_width(at) for at in range(len(layout.header))]
        #: The width of each column if its text wraps as far as it may.
        self._least = [
            min(width, _NARROWEST_TEXT) if self._is_text(at) else width
            for at, width in enumerate(self._natural)
        ]

    def tabulars(self) -> str:
        size = self._type()
        parts = []
        for columns in self._pages_across(size.page):
            for rows in self._pages_down(columns):
                parts.append(self._tabular(columns, rows))
        settings = r"\sisetup{mode=text, detect-weight, group-digits=false}" + size.command
        settings += r"\setlength{\tabcolsep}" + _length(_PADDING / 2)
        body = "\\par\\bigskip\\noindent\n".join(parts)
        return f"% Needs booktabs and siunitx.\n{{{settings}\\noindent\n{body}}}\n"

    # What goes on which page.

    def fits(self, size: _Type) -> bool:
        return _total(self._least) <= size.page

    def _type(self) -> _Type:
        """Return the size of type. The smallest is used only if it keeps the table in one piece."""
        if _total(self._natural) <= _NORMAL.page:
            return _NORMAL
        return _SMALLEST if self.fits(_SMALLEST) and not self.fits(_SMALL) else _SMALL

    def _has_column_beside(self, at: int) -> bool:
        return at in self._layout.asides and not self._stacks

    def _is_text(self, at: int) -> bool:
        return at < self._layout.text_columns

    def _natural_width(self, at: int) -> float:
        """Return the width at which nothing wraps, except for a long heading over numbers."""
        cells = self._cells[at]
        heading = _width(self._header[at])
        if self._is_text(at):
            return max([heading, *(_width(shown(value)) for value, _ in cells)])
        words = max((_width(value) for value, _ in cells if isinstance(value, str)), default=0)
        details = max((_width(text) for _, text in cells), default=0)
        sign, whole, fraction = self._number_format(at)
        numbers = 1.6 * len(sign) + whole + (fraction + 0.6 if fraction else 0)
        if self._has_column_beside(at):
            numbers += 1 + details
        unbreakable = _BREAK.sub(r"\g<0> ", self._header[at]).split()
        wrapped_heading = max([_NARROWEST_HEADING, *map(_width, unbreakable)])
        return max(numbers, words, details, min(heading, wrapped_heading))

    def _number_format(self, at: int) -> tuple[str, int, int]:
        """Return any sign in a column, and its most digits before and after the point."""
        numbers = [shown(value) for value, _ in self._cells[at] if _is_number(value)]
        sign = "-" if any(number.startswith("-") for number in numbers) else ""
        split = [number.lstrip("-").partition(".") for number in numbers]
        before = max((len(whole) for whole, _, _ in split), default=1)
        return sign, before, max((len(fraction) for _, _, fraction in split), default=0)

    def _pages_across(self, room: float) -> Iterator[list[_Column]]:
        """Yield the columns of each part, with the room that is left given back to its text."""
        keys = list(self._layout.key_columns)
        least = self._least
        pages = [list(keys)]
        for at in range(len(least)):
            if at in keys:
                continue
            would_overflow = _total([least[each] for each in (*pages[-1], at)]) > room
            if would_overflow and pages[-1] != keys:
                pages.append(list(keys))
            pages[-1].append(at)
        for page in pages:
            n_wrapping = max(1, sum(least[at] < self._natural[at] for at in page))
            spare = max(0, room - _total([least[at] for at in page])) / n_wrapping
            yield [_Column(at, min(self._natural[at], least[at] + spare)) for at in page]

    def _pages_down(self, columns: list[_Column]) -> Iterator[range]:
        """Yield the rows of each part. A third of each line may be lost where text wraps."""
        n_rows = len(self._layout.rows)
        wrapping = [column for column in columns if column.width < self._natural[column.at]]
        heights = [math.ceil(1.5 * self._natural[at] / width) for at, width in wrapping]
        lines_a_row = max(heights, default=1) + (1 if self._stacks else 0)
        rows_a_page = max(1, _LINES_A_PAGE // lines_a_row)
        for first in range(0, max(1, n_rows), rows_a_page):
            yield range(first, min(first + rows_a_page, n_rows))

    # The text of one part.

    def _tabular(self, columns: list[_Column], rows: range) -> str:
        specifiers = " ".join(map(self._specifier, columns))
        lines = [
            r"\begin{tabular}{@{}" + specifiers + "@{}}",
            r"\toprule",
            _line([self._heading(column, is_last=column is columns[-1]) for column in columns]),
            r"\midrule",
            *(line for row in rows for line in self._lines(row, columns)),
            r"\bottomrule",
            r"\end{tabular}%",
        ]
        return "\n".join(lines) + "\n"

    def _specifier(self, column: _Column) -> str:
        at, width = column
        if self._is_text(at):
            wraps = width < self._natural[at]
            return r">{\raggedright\arraybackslash}p" + _length(width) if wraps else "l"
        sign, whole, fraction = self._number_format(at)
        numbers = f"S[table-format={sign}{whole}.{fraction}]"
        return numbers + r"@{\enspace}l" if self._has_column_beside(at) else numbers

    def _lines(self, row: int, columns: list[_Column]) -> Iterator[str]:
        yield _line([self._cell(row, column) for column in columns])
        details = [self._cells[column.at][row][1] for column in columns]
        if self._stacks and any(details):
            yield _line(["{" + self._text(text) + "}" for text in details]) + "[0.4ex]"

    def _heading(self, column: _Column, *, is_last: bool) -> str:
        title = self._header[column.at]
        if self._is_text(column.at):
            return self._text(title, column.width)
        text = self._text(title, column.width)
        if _width(title) > column.width:
            text = r"\parbox[b]" + _length(column.width) + r"{\centering " + text + "}"
        return self._centred(text, column.at, is_last=is_last)

    def _centred(self, text: str, at: int, *, is_last: bool = False) -> str:
        """Return text for a column of numbers, across what stands beside them too."""
        if not self._has_column_beside(at):
            return "{" + text + "}"
        return r"\multicolumn{2}{c" + ("@{}" if is_last else "") + "}{" + text + "}"

    def _cell(self, row: int, column: _Column) -> str:
        at = column.at
        value, beside = self._cells[at][row]
        if self._is_text(at):
            return self._text(shown(value), column.width)
        bold = _BOLD if (row, at) in self._layout.bold else ""
        if isinstance(value, str):
            return self._centred(bold + self._text(value), at, is_last=True)
        number = bold + shown(value)
        if not self._has_column_beside(at):
            return number
        return f"{number} & {self._text(beside)}"

    def _text(self, text: str, width: float = math.inf) -> str:
        """Return text that stays text, with places to break it if it is wider than ``width``."""
        pieces = []
        for piece, is_formula in self._mathematics.split(text):
            if is_formula:
                pieces.append(piece)
            elif _width(text) > width:
                # A newline marks each place, since \allowbreak itself would be escaped.
                marked = _BREAK.sub("\\g<0>\n", piece).translate(_ESCAPES)
                pieces.append(marked.replace("\n", r"\allowbreak{}"))
            else:
                pieces.append(piece.translate(_ESCAPES))
        return "".join(pieces)


def _is_number(value: Value) -> bool:
    return isinstance(value, int | float)


def _width(text: str) -> float:
    """Return about how wide a text is, erring on the wide side."""
    n_narrow = sum(character in " .,:;-()[]fijlrt" for character in text)
    n_wide = sum(character.isupper() or character in "mw=<>&%@+" for character in text)
    n_letters = sum(map(str.islower, text))
    return len(text) - 0.35 * n_narrow + 0.65 * n_wide + 0.1 * n_letters


def _total(widths: list[float]) -> float:
    return sum(widths) + _PADDING * (len(widths) - 1)


def _length(width: float) -> str:
    return f"{{{width / 2:.2f}em}}"


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
