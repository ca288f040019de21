"""Cardinality encodings: clauses that let at most so many of the variables 1 to n be true.

Variables above n are the encoding's auxiliary variables.
"""

import itertools
import math
from collections.abc import Iterator, Sequence

#: Encodings of "at most k", by the names that PySAT's ``EncType`` gives them.
COUNT_ENCODINGS = (
    "seqcounter",
    "sortnetwrk",
    "cardnetwrk",
    "totalizer",
    "mtotalizer",
    "kmtotalizer",
)
#: Encodings of "at most one".
ENCODINGS = ("pairwise", "ladder", "bitwise", "commander", "product", *COUNT_ENCODINGS)
#: No clauses at all: the back end is handed the constraint itself.
NATIVE = "native"

#: The number of variables under one commander.
_GROUP_SIZE = 3
#: The recursive encodings end in the pairwise one at so many variables.
_MOST_PAIRWISE = 4

Clauses = list[list[int]]


def at_most(n: int, bound: int, encoding: str) -> Clauses:
    """Return clauses that let at most ``bound`` of the variables 1 to ``n`` be true.

    An encoding that only says "at most one" gives way to the sequential counter for a larger bound.

    >>> at_most(3, 1, "pairwise")
    [[-1, -2], [-1, -3], [-2, -3]]
    """
    from pysat.card import CardEnc, EncType

    literals = list(range(1, n + 1))
    if bound < 0:
        return [[]]
    if bound == 0:
        return [[-x] for x in literals]
    if bound >= n:
        return []
    can_count = encoding in COUNT_ENCODINGS
    if encoding == NATIVE or (bound > 1 and not can_count):
        encoding = "seqcounter"
    if encoding == "commander":
        return _commander(literals, fresh=itertools.count(n + 1))
    if encoding == "product":
        return _product(literals, fresh=itertools.count(n + 1))
    if encoding == "ladder":
        # PySAT's ladder says "exactly one" whatever is asked, so give it a slack variable.
        literals.append(n + 1)
        return list(CardEnc.equals(literals, 1, encoding=EncType.ladder).clauses)
    clauses = CardEnc.atmost(literals, bound, encoding=getattr(EncType, encoding)).clauses
    # The sorting networks repeat literals, which the SAT Competition's format forbids.
    return [list(dict.fromkeys(clause)) for clause in clauses]


def _pairwise(variables: Sequence[int]) -> Clauses:
    return [[-a, -b] for a, b in itertools.combinations(variables, 2)]


def _commander(variables: Sequence[int], fresh: Iterator[int]) -> Clauses:
    """Return Klieber and Kwon's commander encoding of "at most one".

    Each group has at most one true variable, and a fresh *commander* that is true exactly if one
    of the group is. At most one commander is true, by the same encoding.
    """
    if len(variables) <= _MOST_PAIRWISE:
        return _pairwise(variables)
    clauses = []
    commanders = []
    for start in range(0, len(variables), _GROUP_SIZE):
        group = variables[start : start + _GROUP_SIZE]
        commander = next(fresh)
        clauses += _pairwise(group)
        clauses.append([-commander, *group])
        clauses += [[-x, commander] for x in group]
        commanders.append(commander)
    return clauses + _commander(commanders, fresh)


def _product(variables: Sequence[int], fresh: Iterator[int]) -> Clauses:
    """Chen: lay the variables out in a grid, of which at most one row and one column are used."""
    if len(variables) <= _MOST_PAIRWISE:
        return _pairwise(variables)
    width = math.isqrt(len(variables) - 1) + 1  # The square root, rounded up.
    columns = [next(fresh) for _ in range(width)]
    rows = [next(fresh) for _ in range(0, len(variables), width)]
    clauses = []
    for place, x in enumerate(variables):
        row, column = divmod(place, width)
        clauses.append([-x, rows[row]])
        clauses.append([-x, columns[column]])
    return clauses + _product(rows, fresh) + _product(columns, fresh)
