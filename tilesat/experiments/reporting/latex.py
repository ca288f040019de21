"""A table in LaTeX that stays on the page, with no package but booktabs.

A wide table has its columns closer, and long text wraps in a paragraph column. A table that is
still too wide is cut between columns, and each part repeats the columns that name the rows. One
that is too long is cut between rows.
"""

import math
import re
from collections.abc import Iterator, Sequence

from tilesat.tables import Table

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
#: In em: the text width of the class ``article``, the usual and the least space round a column, and
#: the least and greatest width of a column whose text wraps.
_PAGE, _ROOMY, _PADDING, _NARROWEST, _WIDEST = 34.5, 1.2, 0.5, 8.0, 13.0
_LINES_A_PAGE = 40
_CHARACTERS = {
    character: em
    for characters, em in {
        " .,:;-fijlI": 0.37,
        "rst": 0.4,
        "0123456789acegoz": 0.5,
        "bdhknpquvxy": 0.56,
        "MW": 1.03,
    }.items()
    for character in characters
}
#: What a line of long text may end with: punctuation, or twelve letters of a longer word.
_BREAK = re.compile(r"[ :,=/-]|\w_(?=\w)|[^\W_]{12}(?=\w)")


def tabulars(table: Table) -> str:
    """Return one ``tabular`` or more, for the package booktabs."""
    rows = table.cells()
    labels = table.text_columns
    keys = table.key_columns
    header, *body = rows
    natural = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    # A long heading wraps sooner over a column of numbers.
    fitting = [max(6, *map(_width, column[1:])) for column in zip(*rows, strict=True)]
    widest = min(_WIDEST, _PAGE / (len(keys) + 1) - _PADDING - 0.1)
    widths = [min(own, most, widest) for own, most in zip(natural, fitting, strict=True)]
    excess, longest = sum(natural) + _PADDING * len(natural) - _PAGE, natural.index(max(natural))
    if excess <= 0 or natural[longest] - excess >= _NARROWEST:  # It can stay in one piece.
        widths = [em - max(0, excess + 0.1) * (at == longest) for at, em in enumerate(natural)]
    gap = "" if sum(natural) + _ROOMY * len(natural) <= _PAGE else r"@{\enspace}"
    spec, parts = "@{}%s@{}" if gap else "%s", []
    for columns in _groups([width + _PADDING for width in widths], keys):
        wrapped = {at: widths[at] for at in columns if widths[at] < natural[at]}
        kinds = (
            f"p{{{wrapped[at]:.1f}em}}" if at in wrapped else "l" if at < labels else "r"
            for at in columns
        )
        top = [rf"\begin{{tabular}}{{{spec % gap.join(kinds)}}}", r"\toprule"]
        top += [_line(header, columns, wrapped, labels), r"\midrule"]
        heights = [_height(row, wrapped) for row in body]
        for chosen in _groups(heights, (), _LINES_A_PAGE - _height(header, wrapped)):
            lines = [_line(body[at], columns, wrapped, labels) for at in chosen]
            parts.append("\n".join([*top, *lines, r"\bottomrule", r"\end{tabular}", ""]))
    return ("\\noindent\n" * (len(parts) > 1)) + "\\par\\bigskip\\noindent\n".join(parts)


def _width(text: str) -> float:
    """Return a bound on the width of some text, in em of Computer Modern."""
    return sum(_CHARACTERS.get(character, 0.84) for character in text)


def _height(row: Sequence[str], wrapped: dict[int, float]) -> int:
    """Return about how many lines a row takes, with a third of each line lost to wrapping."""
    lines = (
        math.ceil(1.5 * _width(row[at]) / em) for at, em in wrapped.items() if _width(row[at]) > em
    )
    return max(lines, default=1)


def _groups(
    sizes: Sequence[float], repeated: Sequence[int], room: float = _PAGE
) -> Iterator[list[int]]:
    """Yield runs of consecutive indices that fit some room, each after those ``repeated``."""
    group = list(repeated)
    for at in (at for at in range(len(sizes)) if at not in repeated):
        if len(group) > len(repeated) and sum(sizes[each] for each in (*group, at)) > room:
            yield group
            group = list(repeated)
        group.append(at)
    yield group


def _line(row: Sequence[str], columns: list[int], wrapped: dict[int, float], labels: int) -> str:
    def cell(at: int) -> str:
        if at not in wrapped or _width(row[at]) <= wrapped[at]:
            return r"\hfill " * (at in wrapped and at >= labels) + _escaped(row[at])
        text = _escaped(_BREAK.sub("\\g<0>\n", row[at])).replace("\n", r"\allowbreak{}")
        return (r"\raggedright " if at < labels else r"\raggedleft ") + text

    cells = [*map(cell, columns)]
    ragged = cells[-1].startswith(r"\ragged")  # That gives \\ another meaning.
    return " & ".join(cells) + (r" \tabularnewline" if ragged else r" \\")


def _escaped(text: str) -> str:
    return text.translate(str.maketrans(_ESCAPES))
