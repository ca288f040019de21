"""Patterns of links between plugs, and the tables that say what each move does to them.

Strands in the plane do not cross, so a pattern is a word with one letter a plug: matching brackets
are the two tips of one strand, and ``|`` is a strand whose other tip is an end of the path. Each
operation takes a pattern and the number of plugs to the left of the current cell, and returns the
new pattern, or ``None`` if it does not apply.
"""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from tilesat.model.arrays import Array

Operation = Callable[[str, int], str | None]
#: How many plugs a pattern has, and how many of them are ``|``.
Family = tuple[int, int]

#: How each letter changes the depth of the brackets.
_DEPTH = {"(": 1, ")": -1, "|": 0}
#: A table of which nothing has been worked out yet.
_EMPTY = np.zeros(0, np.int32)


def _mate(pattern: str, at: int) -> int:
    """Return the plug at the other tip of a strand; for ``|``, the plug itself."""
    direction = depth = _DEPTH[pattern[at]]
    while depth:
        at += direction
        depth += _DEPTH[pattern[at]]
    return at


def _with(pattern: str, at: int, letter: str) -> str:
    return pattern[:at] + letter + pattern[at + 1 :]


def fork(pattern: str, at: int) -> str:
    """Begin a strand with two plugs."""
    return pattern[:at] + "()" + pattern[at:]


def start(pattern: str, at: int) -> str:
    """Begin a strand at an end of the path."""
    return pattern[:at] + "|" + pattern[at:]


def stop(pattern: str, at: int) -> str | None:
    """Make one tip of a strand an end of the path.

    >>> stop("(())", 3)
    '|()'
    """
    # It is as if a strand began at that end, and were joined to this strand at once.
    return join(start(pattern, at), at)


def join(pattern: str, at: int) -> str | None:
    """Make one strand of two, unless that completes a loop or the path.

    >>> join("(())", 0), join("()()", 1), join("|()", 0), join("(())", 1)
    ('()', '()', '|', None)
    """
    if pattern[at : at + 2] in ("()", "||"):
        return None
    # The far tips become the tips of the joined strand. A ``|`` has no far tip on the frontier.
    tips = sorted({_mate(pattern, at), _mate(pattern, at + 1)} - {at, at + 1})
    letters = "()" if len(tips) == 2 else "|"
    for tip, letter in zip(tips, letters, strict=True):
        pattern = _with(pattern, tip, letter)
    return pattern[:at] + pattern[at + 2 :]


def close(pattern: str, at: int) -> str | None:
    """Complete a loop."""
    if pattern[at : at + 2] != "()":
        return None
    return pattern[:at] + pattern[at + 2 :]


def rotate(pattern: str, at: int) -> str:
    """Carry the first plug round the back of a cylinder, to be the last.

    >>> rotate("()()", 0)
    '(())'
    """
    if pattern[0] == "|":
        return pattern[1:] + "|"
    return _with(pattern, _mate(pattern, 0), "(")[1:] + ")"


class Patterns:
    """Numbers the patterns of each family as they turn up. A number never changes."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {"": 0}
        self._families: dict[Family, list[str]] = defaultdict(list, {(0, 0): [""]})
        self._tables: dict[tuple[Operation, Family, int], Array] = {}
        #: How many table entries have been worked out.
        self.entries = 0

    def size(self, family: Family) -> int:
        """Return how many patterns of a family are known."""
        return len(self._families[family])

    def table(self, operation: Operation, family: Family, at: int, size: int) -> Array:
        """Return the number of the image of each of a family's first ``size`` patterns, or -1."""
        table = self._tables.get((operation, family, at), _EMPTY)
        if len(table) < size:
            fresh = self._families[family][len(table) : size]
            images = [self._number(operation(pattern, at)) for pattern in fresh]
            table = np.append(table, np.array(images, np.int32))
            self._tables[operation, family, at] = table
            self.entries += len(fresh)
        return table[:size]

    def _number(self, pattern: str | None) -> int:
        if pattern is None:
            return -1
        if pattern not in self._numbers:
            family = self._families[len(pattern), pattern.count("|")]
            self._numbers[pattern] = len(family)
            family.append(pattern)
        return self._numbers[pattern]
