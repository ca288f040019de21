"""What each strategy adds to the others.

A *portfolio* runs some strategies side by side, each on a core of its own, and so takes the least
of their costs on each task. Its *gain* is how far its PAR-2 lies below the penalty, which is the
PAR-2 of running nothing.

A strategy's *marginal* contribution is what the portfolio of all would lose without it. Two strong
strategies that are alike both have next to none. Its *Shapley* value is what it adds on average
over all orders in which the portfolio could be built up, and these values sum to the gain of all.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tilesat.arguments import check_fields
from tilesat.model import Array

#: All portfolios of a size are tried if that takes no more costs than this...
_MOST_COSTS = 30_000_000
#: ...and if they are no more than this.
_MOST_PORTFOLIOS = 20_000


@dataclass(frozen=True)
class Contribution:
    """A strategy's ``marginal`` contribution and its ``shapley`` value, in the unit of PAR-2."""

    solver: str
    marginal: float
    shapley: float

    def __post_init__(self) -> None:
        check_fields(self)


@dataclass(frozen=True)
class Portfolio:
    """The best ``solvers`` for so many cores. Unless ``proved``, a greedy search has found them."""

    solvers: list[str]
    par2: float
    proved: bool

    def __post_init__(self) -> None:
        check_fields(self)


def contributions(solvers: list[str], charged: Array, penalty: float) -> list[Contribution]:
    """Return the contributions, greatest first. ``charged`` has a row of costs for each solver.

    On one task, sort the costs, and end the list with the penalty. The step from the k-th cost to
    the next is a gain that any of the k quickest strategies brings, so they share it equally.

    >>> for each in contributions(["a", "b"], np.array([[2.0], [6.0]]), penalty=10):
    ...     print(each)
    Contribution(solver='a', marginal=4.0, shapley=6.0)
    Contribution(solver='b', marginal=0.0, shapley=2.0)
    """
    order = np.argsort(charged, axis=0, kind="stable")
    rising = np.minimum(np.take_along_axis(charged, order, axis=0), penalty)
    steps = np.diff(rising, axis=0, append=penalty)
    shares = steps / np.arange(1, len(solvers) + 1)[:, np.newaxis]
    shapley_by_place = np.cumsum(shares[::-1], axis=0)[::-1]

    n_tasks = charged.shape[1]
    shapley = np.bincount(order.ravel(), shapley_by_place.ravel()) / n_tasks
    marginal = np.bincount(order[0], steps[0], minlength=len(solvers)) / n_tasks
    found = map(Contribution, solvers, marginal, shapley)
    return sorted(found, key=lambda each: (-each.shapley, each.solver))


def best_portfolios(solvers: list[str], charged: Array) -> Iterator[Portfolio]:
    """Yield the best portfolio of each size, up to the first that equals the virtual best."""
    n_solvers, n_tasks = charged.shape
    virtual_best = charged.min(axis=0)

    def par2(rows: tuple[int, ...]) -> float:
        return float(charged[list(rows)].min(axis=0).mean())

    best: tuple[int, ...] = ()
    least = np.full(n_tasks, np.inf)
    for size in range(1, n_solvers + 1):
        n_portfolios = math.comb(n_solvers, size)
        proved = n_portfolios <= min(_MOST_PORTFOLIOS, _MOST_COSTS / (size * n_tasks)) or size == 1
        if proved:
            best = min(itertools.combinations(range(n_solvers), size), key=par2)
        else:
            with_each = np.minimum(charged, least).mean(axis=1)
            with_each[list(best)] = np.inf
            best = (*best, int(with_each.argmin()))
        least = charged[list(best)].min(axis=0)
        yield Portfolio([solvers[row] for row in best], float(least.mean()), proved)
        if (least == virtual_best).all():
            return
