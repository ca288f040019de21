"""Read the lines of an LRAT proof as numbers, for the checker."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from tilesat.model.arrays import Array

#: The name of a step that deletes. It has no literals, and its hints are the clauses to delete.
DELETION = -1

#: So many lines are read at a time.
_LINES_PER_BATCH = 50_000
#: A number has at most 18 digits, to fit in 64 bits. The quantifiers are possessive, so that a long
#: line causes no backtracking.
_NAME = r"[1-9]\d{0,17}+"
_ADDITION = re.compile(rf"\s*+{_NAME}(?:(?:\s++-?{_NAME})*+\s++0){{2}}\s*+", re.ASCII)
_DELETION = re.compile(rf"\s*+\d++\s++d(?P<names>(?:\s++{_NAME})*+\s++0)\s*+", re.ASCII)
#: A blank line, or a comment.
_NO_STEP = re.compile(r"\s*(c.*)?")


class NoStep(Exception):
    """A line is neither a step nor a comment."""


def steps_in(lines: Sequence[str]) -> Iterator[Array]:
    """Yield the steps in batches. Each step is a name, literals, 0, hints and 0.

    >>> [batch.tolist() for batch in steps_in(["5 1 0 1 2 0", "c a comment", "5 d 1 2 0"])]
    [[5, 1, 0, 1, 2, 0, -1, 0, 1, 2, 0]]
    """
    for first in range(0, len(lines), _LINES_PER_BATCH):
        steps = []
        for number, line in enumerate(lines[first : first + _LINES_PER_BATCH], first + 1):
            if _ADDITION.fullmatch(line):
                steps.append(line)
            elif deletion := _DELETION.fullmatch(line):
                steps.append(f"{DELETION} 0 {deletion['names']}")
            elif not _NO_STEP.fullmatch(line):
                raise NoStep(
                    f"line {number} is not a number, a clause, 0, hints and 0: {line!r:.40}"
                )
        if steps:
            yield np.fromstring(" ".join(steps), np.int64, sep=" ")
