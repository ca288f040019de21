"""A table, and its forms in plain text, Markdown, LaTeX and CSV.

Names come from users and from other people's logs. Each form escapes them in its own way, so that
they stay text: no terminal code, no macro, no spreadsheet formula.
"""

import csv
import io
import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tabulate import tabulate

from tilesat.errors import printable
from tilesat.experiments.reporting.latex import tabulars

Value = str | int | float | None


def shown(value: Value) -> str:
    """Return a value as people read it: times to three figures, never with an exponent.

    >>> [shown(value) for value in (0.012345, 2.0, 1234.5678, 17, None)]
    ['0.0123', '2.00', '1235', '17', '']
    """
    if isinstance(value, float):
        decimals = 2 - math.floor(math.log10(abs(value))) if 1e-9 < abs(value) < 100 else 0
        return f"{value:.{decimals}f}"
    return "" if value is None else printable(str(value))


class Table(NamedTuple):
    """Rows under a header. The first ``labels`` columns are names, and the others align right."""

    header: Sequence[str]
    rows: Sequence[Sequence[Value]]
    labels: int = 1
    #: The columns that say which row is which.
    keys: tuple[int, ...] = (0,)

    def text(self) -> str:
        """Return aligned columns."""
        return self._tabulated(str, "plain")

    def markdown(self) -> str:
        """Return a pipe table."""
        return self._tabulated(lambda text: re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text), "pipe")

    def latex(self) -> str:
        """Return one ``tabular`` or more, for the package booktabs."""
        return tabulars(self._cells(str), self.labels, self.keys)

    def csv(self) -> str:
        """Return CSV with numbers in full. Text that looks like a formula gets an apostrophe."""
        out = io.StringIO()
        csv.writer(out).writerows(map(_inert, row) for row in (self.header, *self.rows))
        return out.getvalue()

    def _cells(self, escape: Callable[[str], str]) -> list[list[str]]:
        return [[escape(shown(value)) for value in row] for row in (self.header, *self.rows)]

    def _tabulated(self, escape: Callable[[str], str], style: str) -> str:
        header, *rows = self._cells(escape)
        sides = ["left" if at < self.labels else "right" for at in range(len(header))]
        return tabulate(rows, header, style, disable_numparse=True, colalign=sides) + "\n"


def _inert(value: Value) -> Value:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
