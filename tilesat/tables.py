"""The one table type of the commands and the reports, and its forms in text, Markdown and CSV.

Names come from users and from other people's logs. Each form escapes them in its own way, so that
they stay text: no terminal code, no markup, no spreadsheet formula.
"""

import csv
import io
import math
import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from tabulate import tabulate

from tilesat.errors import printable

Value = str | int | float | None

#: A column is never wrapped to fewer characters than this.
_NARROWEST = 20
#: What a spreadsheet takes for the start of a formula.
_FORMULA_SIGNS = ("=", "+", "-", "@")
_MARKDOWN_SIGN = re.compile(r"[\\`*_\[\]<>|&~$]")


class Lines(str):
    """A cell whose line breaks are meant. In any other cell, they are shown as ``?``."""


class Share(float):
    """A number from -1 to 1, such as a correlation, which people read to two decimals."""


class Rough(float):
    """A number that people read to two figures, such as a ratio in a crowded table."""


def shown(value: Value) -> str:
    """Return a value as people read it: a float to three figures, never with an exponent.

    >>> [shown(value) for value in (0.012345, 2.0, 1234.5678, 17, None)]
    ['0.0123', '2.00', '1235', '17', '']
    """
    if value is None:
        return ""
    if isinstance(value, Lines):
        return "\n".join(printable(line) for line in value.split("\n"))
    if isinstance(value, Share):
        return f"{value:z.2f}"
    if isinstance(value, float):
        # Below 100, the decimals make up the significant figures. A tiny value is shown as 0.
        needs_decimals = 1e-9 < abs(value) < 100
        figures = 2 if isinstance(value, Rough) else 3
        decimals = figures - 1 - math.floor(math.log10(abs(value))) if needs_decimals else 0
        return f"{value:.{decimals}f}"
    return printable(str(value))


class Table(NamedTuple):
    """Rows under a header. Either may be empty."""

    header: Sequence[str]
    rows: Sequence[Sequence[Value]]
    #: So many columns, from the first on, hold words and align left. The others align right.
    text_columns: int = 1

    def cells(self) -> list[list[str]]:
        """Return the header and then each row, as people read them."""
        return [[shown(value) for value in row] for row in (self.header, *self.rows)]

    def text(self, width: int | None = None) -> str:
        """Return aligned columns. To fit a ``width``, the widest column wraps.

        >>> print(Table(["set", "members"], [["few", "I3 L3"], ["one", "I2"]]).text(), end="")
        set      members
        few        I3 L3
        one           I2
        """
        header, *rows = self.cells()
        text = self._laid_out(header, rows, "plain")
        if width is None or not rows:
            return text
        excess = _width(text) - width
        if excess <= 0:
            return text
        return self._laid_out(header, _narrowed(rows, excess), "plain")

    def markdown(self) -> str:
        """Return a pipe table."""
        header, *rows = ([_markdown_cell(cell) for cell in row] for row in self.cells())
        return self._laid_out(header, rows, "pipe")

    def csv(self) -> str:
        """Return CSV with numbers in full. Text that looks like a formula gets an apostrophe."""
        out = io.StringIO()
        writer = csv.writer(out)
        for row in (self.header, *self.rows):
            writer.writerow(_csv_cell(value) for value in row)
        return out.getvalue()

    def _laid_out(self, header: list[str], rows: list[list[str]], style: str) -> str:
        columns = range(len(rows[0] if rows else header))
        sides = ["left" if column < self.text_columns else "right" for column in columns]
        return tabulate(rows, header, style, disable_numparse=True, colalign=sides) + "\n"


def _width(text: str) -> int:
    return max((len(line) for line in text.splitlines()), default=0)


def _narrowed(rows: list[list[str]], excess: int) -> list[list[str]]:
    """Return the rows, with their widest column wrapped so that it is ``excess`` narrower."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    widest = widths.index(max(widths))
    room = max(widths[widest] - excess, _NARROWEST)
    return [[*row[:widest], _wrapped(row[widest], room), *row[widest + 1 :]] for row in rows]


def _wrapped(cell: str, width: int) -> str:
    """Return a cell with its long lines broken, and indented where they go on."""
    wrapper = textwrap.TextWrapper(width, subsequent_indent="    ", break_on_hyphens=False)
    return "\n".join(wrapper.fill(line) for line in cell.splitlines())


def _markdown_cell(text: str) -> str:
    return _MARKDOWN_SIGN.sub(r"\\\g<0>", text)


def _csv_cell(value: Value) -> Value:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return "'" + text if text.lstrip().startswith(_FORMULA_SIGNS) else text
