"""A report's table before it is written: a value may have an interval or a count beside it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tilesat.tables import Table, Value, shown

#: A plain value. In a column with an `Aside`, it may also be a value followed by its details.
Cell = Value | tuple[Value, ...]


class Aside(NamedTuple):
    """The ``names`` of the details that go with a column's values, and how to ``show`` them."""

    names: tuple[str, ...]
    show: Callable[..., str]


def _in_brackets(low: Value, high: Value) -> str:
    if low is None and high is None:
        return ""
    return f"[{shown(low) or '?'}, {shown(high) or '?'}]"


INTERVAL = Aside(("low", "high"), _in_brackets)
SOLVED = Aside(("solved", "of"), lambda solved, tasks: f"({solved}/{tasks})")


@dataclass(frozen=True)
class Layout:
    """Rows under a header, as in a `Table`."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    text_columns: int = 1
    #: The indices of the columns that identify a row.
    key_columns: tuple[int, ...] = (0,)
    #: The aside of each column that has one, by the column's index.
    asides: Mapping[int, Aside] = field(default_factory=dict)
    #: The row and the column of each cell that is set in bold.
    bold: set[tuple[int, int]] = field(default_factory=set)
    #: Whether the columns all hold the same kind of thing, each for another family or strategy.
    is_matrix: bool = False

    def parts(self, cell: Cell, column: int) -> tuple[Value, str]:
        """Return a cell's value, and the text that goes beside it."""
        if not isinstance(cell, tuple):
            return cell, ""
        value, *details = cell
        return value, self.asides[column].show(*details)

    def shown(self, cell: Cell, column: int) -> str:
        """Return a cell as people read it."""
        value, beside = self.parts(cell, column)
        return f"{shown(value)} {beside}" if beside else shown(value)

    def spread(self) -> "Layout":
        """Return the layout with a column of its own for each detail."""
        if not self.asides:
            return self
        header: list[str] = []
        new_index = []
        for column, title in enumerate(self.header):
            new_index.append(len(header))
            names = self.asides[column].names if column in self.asides else ()
            header += [title, *(f"{title} {name}" if self.is_matrix else name for name in names)]
        rows = []
        for row in self.rows:
            cells: list[Value] = [None] * len(header)
            for first, cell in zip(new_index, row, strict=True):
                values = cell if isinstance(cell, tuple) else (cell,)
                cells[first : first + len(values)] = values
            rows.append(cells)
        bold = {(row, new_index[column]) for row, column in self.bold}
        return Layout(header, rows, self.text_columns, self.key_columns, bold=bold)

    def for_screens(self) -> "Layout":
        """Return the layout for text and the page, where only a matrix keeps its details beside."""
        return self if self.is_matrix else self.spread()

    def table(self) -> Table:
        """Return the table for text and Markdown."""
        layout = self.for_screens()
        rows = [[layout.shown(cell, at) for at, cell in enumerate(row)] for row in layout.rows]
        return Table(layout.header, rows, self.text_columns)

    def csv(self) -> str:
        """Return CSV, with every number in full and in a column of its own."""
        layout = self.spread()
        rows: Any = layout.rows
        return Table(layout.header, rows).csv()
