"""Where the reduction puts its variables and clauses, so that the region is small.

A clause spans the columns from its first literal to its last. Wires cost the number of bands times
the width, and crossings cost the total span, so a good order keeps each clause's variables close.
All arithmetic is on whole numbers: a formula gives the same region everywhere.

The region is described in `reduction`. A *wire* is the vertical line of cells in a literal's
column. A *band* is a horizontal strip across all wires, which holds clauses whose spans lie apart.
"""

import heapq
from collections.abc import Sequence

import numpy as np

from tilesat.generators.chance import Chance
from tilesat.model.arrays import Array, starts_of

#: The height of a band, in cells.
BAND = 12
#: The width of a literal's column, in cells.
COLUMN = 6

#: The cells that a literal's wire has in a band, where no clause crosses it.
_WIRE_CELLS = 12
#: The cells that it has where one does.
_CROSSING_CELLS = 49
#: At most so many moves of a variable are tried.
_MOST_MOVES = 4000
#: A large formula gets fewer: the moves times its size are at most this.
_MOST_WORK = 20_000_000


def bands(spans: Sequence[tuple[int, int]]) -> list[int]:
    """Give each span of columns a band, in as few bands as leave a free column between any two.

    >>> bands([(0, 2), (3, 5), (4, 9)])
    [0, 1, 0]
    """
    band_of = [0] * len(spans)
    ends: list[tuple[int, int]] = []  # A heap of each band's last column, with the band's number.
    for i in sorted(range(len(spans)), key=spans.__getitem__):
        low, high = spans[i]
        fits_a_band = bool(ends) and ends[0][0] + 2 <= low
        if fits_a_band:
            _, band = heapq.heappop(ends)
        else:
            band = len(ends)
        band_of[i] = band
        heapq.heappush(ends, (high, band))
    return band_of


def arrange(n_variables: int, clauses: Sequence[Sequence[int]]) -> list[int]:
    """Return the variables in an order that is no worse than their own. No clause may be empty.

    The better of their own and a breadth-first order is improved by moving one variable at a time.
    """
    if not clauses:
        return list(range(1, n_variables + 1))
    literals = np.concatenate(clauses)
    starts = starts_of(np.array([len(clause) for clause in clauses]))[:-1]
    variables = np.abs(literals) - 1
    negated = literals < 0
    width = 2 * n_variables

    def cost(order: Array) -> int:
        """Return about how many cells the region has."""
        place = np.empty_like(order)
        place[order] = np.arange(n_variables)
        columns = 2 * place[variables] + negated
        low = np.minimum.reduceat(columns, starts)
        high = np.maximum.reduceat(columns, starts)
        # A clause occupies its span and the free column after it. The bands needed are the most
        # clauses that occupy any one column, as in colouring an interval graph.
        opened = np.bincount(low, minlength=width + 2)
        closed = np.bincount(high + 2, minlength=width + 2)
        n_bands = (opened - closed).cumsum().max()
        crossings = (high - low).sum()
        return int(_WIRE_CELLS * n_bands * width + (_CROSSING_CELLS - _WIRE_CELLS) * crossings)

    # The second search starts where the first ended, which tends to be at one end of the graph of
    # the formula and not in its middle. So variables that share a clause stay closer.
    first_search = _breadth_first(range(n_variables), clauses)
    second_search = _breadth_first(first_search[::-1], clauses)
    best = min(np.arange(n_variables), np.array(second_search), key=cost)
    best_cost = cost(best)
    n_moves = min(_MOST_MOVES, 4 * n_variables**2, _MOST_WORK // (len(literals) + n_variables))
    moves = Chance(0).below(n_variables, 2 * n_moves).reshape(n_moves, 2)
    for source, target in moves.tolist():
        moved = np.insert(np.delete(best, source), target, best[source])
        moved_cost = cost(moved)
        if moved_cost < best_cost:
            best = moved
            best_cost = moved_cost
    order: list[int] = (best + 1).tolist()
    return order


def _breadth_first(roots: Sequence[int], clauses: Sequence[Sequence[int]]) -> list[int]:
    """Return the variables, counted from 0, as a search through shared clauses meets them."""
    clauses_of: list[list[int]] = [[] for _ in roots]
    for number, clause in enumerate(clauses):
        for literal in clause:
            clauses_of[abs(literal) - 1].append(number)
    unread = dict(enumerate(clauses))
    met: dict[int, None] = {}  # An ordered set.
    for root in roots:
        queue = [root]
        for variable in queue:  # The queue grows while it is walked.
            if variable in met:
                continue
            met[variable] = None
            for number in clauses_of[variable]:
                queue += [abs(literal) - 1 for literal in unread.pop(number, ())]
    return list(met)
