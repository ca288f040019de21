"""How cost grows with size: a line through its logarithm, fitted by maximum likelihood.

The model is log2(cost) = a + rate * size + normal noise. A run that was cut off is *censored*: it
says only that the cost is greater. To drop such runs, or to take the limit for their cost, would
flatten the line just where it matters.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import optimize, special, stats

from tilesat.arguments import check_fields
from tilesat.experiments.analysis.inference import LEVEL
from tilesat.experiments.analysis.scoreboard import Scoreboard
from tilesat.model import Array

METHOD = (
    "A growth rate is the slope of log2(cost) against size, by Tobit regression with cut-off runs "
    "as censored. Its 95% interval is from a jackknife over instances."
)
#: A fit needs so many instances that were solved, at two or more sizes.
_FEWEST_INSTANCES = 5
#: Costs that lie exactly on a line would have no deviation, so this trace of one is added.
_TRACE = 1e-6
#: A fit has converged if no part of the gradient is as great as this.
_FLAT = 1e-3


@dataclass(frozen=True)
class Growth:
    """In a family, a strategy's typical cost is 2 ** (``offset`` + ``rate`` * x).

    The ``variable`` x is ``size`` or ``cells``. Of the ``runs``, so many were ``cut_off``.
    """

    family: str
    solver: str
    variable: str
    rate: float
    interval: tuple[float, float]
    offset: float
    runs: int
    cut_off: int

    def __post_init__(self) -> None:
        check_fields(self)


class Line(NamedTuple):
    """A fitted line, with the 95% interval of its slope."""

    slope: float
    interval: tuple[float, float]
    intercept: float


def growth_rates(board: Scoreboard, solvers: list[str]) -> Iterator[Growth]:
    """Yield a fit for each family and strategy that has enough runs."""
    for family, tasks in board.families().items():
        variable, sizes = board.sizes(tasks)
        instances = board.instances[tasks]
        for solver in solvers:
            costs = board.costs[board.row(solver), tasks]
            reached = board.reached[board.row(solver), tasks]
            solved = np.isfinite(costs)
            if len(set(instances[solved])) < _FEWEST_INSTANCES or len(set(sizes[solved])) < 2:
                continue
            cut_off = np.isfinite(reached)
            spent = np.where(cut_off, reached, costs)
            log_costs = np.log2(np.maximum(spent, board.scale.resolution))
            kept = solved | cut_off
            line = censored_line(sizes[kept], log_costs[kept], cut_off[kept], instances[kept])
            if line is not None:
                yield Growth(
                    family,
                    solver,
                    variable,
                    rate=line.slope,
                    interval=line.interval,
                    offset=line.intercept,
                    runs=int(kept.sum()),
                    cut_off=int(cut_off.sum()),
                )


def censored_line(x: Array, y: Array, censored: Array, groups: Array) -> Line | None:
    """Fit a line to points of which some are ``censored``. Return None if they fix no line.

    The interval is from a jackknife that leaves out each of the ``groups`` in turn.

    The unknowns ``theta`` are the intercept, the slope and 1, each over the noise's deviation. In
    those the log-likelihood is concave. They are for x standardised and y centred.
    """
    design = np.column_stack([np.ones(len(x)), (x - x.mean()) / x.std(), y.mean() - y])
    theta = _most_likely(design, censored)
    at_best = _likelihood(theta, design, censored)
    has_converged = np.abs(at_best.gradients.sum(axis=0)).max() < _FLAT
    if not has_converged:
        return None
    slope = theta[1] / theta[2] / x.std()
    intercept = y.mean() + theta[0] / theta[2] - slope * x.mean()

    steps = _steps_without_each_group(at_best, groups)
    slope_changes = (steps[:, 1] - steps[:, 2] * theta[1] / theta[2]) / theta[2] / x.std()
    n_groups = len(steps)
    margin = stats.t.isf(LEVEL / 2, n_groups - 2) * slope_changes.std() * np.sqrt(n_groups - 1)
    return Line(float(slope), (float(slope - margin), float(slope + margin)), float(intercept))


class _Likelihood(NamedTuple):
    """Minus the mean log-likelihood, and each run's part of its gradient and of its Hessian."""

    loss: float
    gradients: Array
    hessians: Array


def _likelihood(theta: Array, design: Array, censored: Array) -> _Likelihood:
    exact = ~censored
    z = design @ theta  # How many deviations the line lies above each point.
    precision = max(theta[2], 1e-12)
    log_tail = special.log_ndtr(z)
    hazard = np.exp(stats.norm.logpdf(z) - log_tail)

    exact_losses = (z**2 + _TRACE * precision**2) / 2 - np.log(precision)
    loss = np.where(exact, exact_losses, -log_tail).sum()

    gradients = design * np.where(exact, z, -hazard)[:, None]
    gradients[exact, 2] += _TRACE * precision - 1 / precision

    curvatures = np.where(exact, 1, hazard * (z + hazard))
    hessians = np.einsum("n,ni,nj->nij", curvatures, design, design)
    hessians[exact, 2, 2] += _TRACE + 1 / precision**2

    n_runs = len(design)
    return _Likelihood(loss / n_runs, gradients / n_runs, hessians / n_runs)


def _most_likely(design: Array, censored: Array) -> Array:
    """Return the ``theta`` of the greatest likelihood."""
    found = optimize.minimize(
        lambda theta: _likelihood(theta, design, censored).loss,
        x0=[0.0, 0.0, 1.0],
        jac=lambda theta: _likelihood(theta, design, censored).gradients.sum(axis=0),
        hess=lambda theta: _likelihood(theta, design, censored).hessians.sum(axis=0),
        method="trust-exact",
        options={"gtol": 1e-7},
    )
    return np.asarray(found.x)


def _steps_without_each_group(at_best: _Likelihood, groups: Array) -> Array:
    """Return how ``theta`` would move if each group were left out, by one Newton step."""
    different, group_of_run = np.unique(groups, return_inverse=True)
    gradients = np.zeros((len(different), 3))
    hessians = np.zeros((len(different), 3, 3))
    np.add.at(gradients, group_of_run, at_best.gradients)
    np.add.at(hessians, group_of_run, at_best.hessians)
    hessians_of_rest = hessians.sum(axis=0) - hessians
    return np.asarray(np.einsum("gij,gj->gi", np.linalg.pinv(hessians_of_rest), gradients))
