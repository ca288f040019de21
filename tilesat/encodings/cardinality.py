"""Clauses that allow at most so many of the variables 1 to n. Higher variables are their own."""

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

#: The variables under one commander. The recursive encodings end in pairs at one more than this.
_GROUP = 3

Clauses = list[list[int]]


def at_most(n: int, bound: int, encoding: str) -> Clauses:
    """Return the clauses. An encoding that cannot count to ``bound`` gives way to a counter.

    >>> at_most(3, 1, "pairwise")
    [[-1, -2], [-1, -3], [-2, -3]]
    """
    from pysat.card import CardEnc, EncType

    if bound <= 0:
        return [[-x] for x in range(1, n + 1)] if bound == 0 else [[]]
    if bound >= n:
        return []
    if encoding == NATIVE or (bound > 1 and encoding not in COUNT_ENCODINGS):
        encoding = "seqcounter"
    literals = list(range(1, n + 1))
    if own := {"commander": _commander, "product": _product}.get(encoding):
        return own(literals, itertools.count(n + 1))
    if encoding == "ladder":
        # PySAT's ladder says "exactly one" whatever is asked, so give it a slack variable.
        literals.append(n + 1)
        return list(CardEnc.equals(literals, 1, encoding=EncType.ladder).clauses)
    clauses = CardEnc.atmost(literals, bound, encoding=getattr(EncType, encoding)).clauses
    # The sorting networks repeat literals, which the SAT Competition's format forbids.
    return [list(dict.fromkeys(clause)) for clause in clauses]


def _pairs(variables: Sequence[int]) -> Clauses:
    return [[-a, -b] for a, b in itertools.combinations(variables, 2)]


def _commander(variables: Sequence[int], fresh: Iterator[int]) -> Clauses:
    """Klieber and Kwon: a commander is true just if one of its group is, and at most one is."""
    if len(variables) <= _GROUP + 1:
        return _pairs(variables)
    clauses, commanders = [], []
    for at in range(0, len(variables), _GROUP):
        group, commander = variables[at : at + _GROUP], next(fresh)
        clauses += [*_pairs(group), [-commander, *group], *([-x, commander] for x in group)]
        commanders.append(commander)
    return clauses + _commander(commanders, fresh)


def _product(variables: Sequence[int], fresh: Iterator[int]) -> Clauses:
    """Chen: lay the variables out in a grid, of which at most one row and one column are used."""
    if len(variables) <= _GROUP + 1:
        return _pairs(variables)
    width = math.isqrt(len(variables) - 1) + 1
    columns = [next(fresh) for _ in range(width)]
    rows = [next(fresh) for _ in range(0, len(variables), width)]
    places = zip(variables, itertools.product(rows, columns), strict=False)
    clauses = [[-x, line] for x, lines in places for line in lines]
    return clauses + _product(rows, fresh) + _product(columns, fresh)
