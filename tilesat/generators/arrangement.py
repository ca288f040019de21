"""Where the reduction puts its variables and clauses, so that the region is small.

A clause spans the columns from its first literal to its last. Wires cost the number of bands times
the width, and crossings cost the total span, so a good order keeps each clause's variables close.
All arithmetic is on whole numbers: a formula gives the same region everywhere.
"""

import heapq
from collections.abc import Sequence

import numpy as np

from tilesat.generators.chance import Chance
from tilesat.model.arrays import Array, starts_of

#: The height of a band and the width of a literal's column, in cells.
BAND, COLUMN = 12, 6

_WIRE_CELLS, _CROSSING_CELLS = 12, 49
_MOST_MOVES, _MOST_WORK = 4000, 20_000_000


def bands(spans: Sequence[tuple[int, int]]) -> list[int]:
    """Give each span of columns a band, in as few bands as leave a free column between any two.

    >>> bands([(0, 2), (3, 5), (4, 9)])
    [0, 1, 0]
    """
    band_of = [0] * len(spans)
    ends: list[tuple[int, int]] = []
    for i in sorted(range(len(spans)), key=spans.__getitem__):
        low, high = spans[i]
        band_of[i] = heapq.heappop(ends)[1] if ends and ends[0][0] + 2 <= low else len(ends)
        heapq.heappush(ends, (high, band_of[i]))
    return band_of


def arrange(n_variables: int, clauses: Sequence[Sequence[int]]) -> list[int]:
    """Return the variables in an order that is no worse than their own. No clause may be empty.

    The better of their own and a breadth-first order is improved by moving one variable at a time.
    """
    if not clauses:
        return list(range(1, n_variables + 1))
    literals = np.concatenate(clauses)
    starts = starts_of(np.array([len(clause) for clause in clauses]))[:-1]
    variables, negated = np.abs(literals) - 1, literals < 0

    def cost(order: Array) -> int:
        place = np.empty_like(order)
        place[order] = np.arange(n_variables)
        columns, width = 2 * place[variables] + negated, 2 * n_variables
        low, high = np.minimum.reduceat(columns, starts), np.maximum.reduceat(columns, starts)
        opened = np.bincount(low, minlength=width + 2) - np.bincount(high + 2, minlength=width + 2)
        wires, crossings = opened.cumsum().max() * width, (high - low).sum()
        return int(_WIRE_CELLS * wires + (_CROSSING_CELLS - _WIRE_CELLS) * crossings)

    # A search from where the first one ended starts at an end of the formula, not in its middle.
    swept = _breadth_first(_breadth_first(range(n_variables), clauses)[::-1], clauses)
    best = min(np.arange(n_variables), np.array(swept), key=cost)
    least = cost(best)
    moves = min(_MOST_MOVES, 4 * n_variables**2, _MOST_WORK // (len(literals) + n_variables))
    for source, target in Chance(0).below(n_variables, 2 * moves).reshape(moves, 2).tolist():
        moved = np.insert(np.delete(best, source), target, best[source])
        if (price := cost(moved)) < least:
            best, least = moved, price
    order: list[int] = (best + 1).tolist()
    return order


def _breadth_first(roots: Sequence[int], clauses: Sequence[Sequence[int]]) -> list[int]:
    """Return the variables, counted from 0, as a search through shared clauses meets them."""
    holding: list[list[int]] = [[] for _ in roots]
    for number, clause in enumerate(clauses):
        for literal in clause:
            holding[abs(literal) - 1].append(number)
    unread = dict(enumerate(clauses))
    met: dict[int, None] = {}
    for root in roots:
        queue = [root]
        for variable in queue:
            if variable not in met:
                met[variable] = None
                queue += [
                    abs(x) - 1 for number in holding[variable] for x in unread.pop(number, ())
                ]
    return list(met)
