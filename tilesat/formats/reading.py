"""What the user has said about a picture, and the lines that it is read from."""

import shlex
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tilesat.arguments import check_fields
from tilesat.errors import InputError

BlankLines = Literal["skip", "holes", "layers"]

#: What a spreadsheet puts between the cells of a row, in the order in which they are looked for.
SEPARATORS = "\t;,"


@dataclass(frozen=True)
class Reading:
    """How to read a picture. ``None`` leaves a matter to be worked out."""

    #: The characters that are cells.
    cell_chars: str | None = None
    #: How many characters of a line make one cell.
    cell_width: int | None = None
    #: What an empty line between rows stands for.
    blank_lines: BlankLines | None = None
    #: The character that sets the cells of a row apart.
    separator: str | None = None
    #: The first and the last line of the picture, counted from 1.
    lines: tuple[int, int] | None = None
    #: Whether letters draw pieces.
    letters: bool = False
    #: Whether a piece may be a single cell, so that any word could be a row of pieces.
    monominoes: bool = False
    #: True for a file of pieces, to which no flag applies.
    of_pieces: bool = False

    def __post_init__(self) -> None:
        check_fields(self)
        if self.cell_chars == "":
            raise InputError("--cell-chars needs one or more characters")
        if self.cell_width is not None and self.cell_width < 1:
            raise InputError(f"--cell-width must be at least 1, not {self.cell_width}")
        if self.separator is not None:
            self._check_separator(self.separator)
        if self.lines is not None:
            is_range = len(self.lines) == 2 and 1 <= self.lines[0] <= self.lines[1]
            if not is_range:
                raise InputError("--lines takes a first and a last line, from 1, such as 2-9")

    def _check_separator(self, separator: str) -> None:
        if len(separator) != 1 or separator in '"\n\r':
            raise InputError(f"--separator takes one character, not {separator!r:.40}")
        if self.is_cell(separator):
            raise InputError(f"{separator!r} cannot be both the --separator and a cell")
        if self.cell_width is not None:
            raise InputError("--separator and --cell-width exclude each other")

    def is_cell(self, character: str) -> bool:
        """Say whether the user has named a character as a cell."""
        return character in (self.cell_chars or "")

    def advice(self, *, board: str, pieces: str = "") -> str:
        """Return the end of a message: the advice that the user can follow, if there is any."""
        chosen = pieces if self.of_pieces else board
        return f"; {chosen}" if chosen else ""


class Line(NamedTuple):
    """A line of a file.

    ``number`` counts from 1, and ``source`` is the text as typed, for messages. ``row`` starts as
    that text, and each step of reading strips it further, until each character is one place.
    """

    number: int
    source: str
    row: str


def flag(name: str, value: str) -> str:
    """Return a flag with its value, as it is typed in a shell.

    >>> flag("--cell-chars", "#X"), flag("--cell-chars", "_")
    ("--cell-chars '#X'", '--cell-chars _')
    """
    return f"{name} {shlex.quote(value)}"
