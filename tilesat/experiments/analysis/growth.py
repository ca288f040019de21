"""How cost grows with size: a line through its logarithm, fitted by maximum likelihood.

The model is log2(cost) = offset + rate * size + normal noise. A run that was cut off is *censored*:
it says only that the true cost is greater than the cost so far. To drop such runs, or to take the
limit for their cost, would flatten the line just where it matters. Tobit regression, which is used
here, counts each by the probability of so great a cost.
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
#: This is added to each squared residual. Without it, points that lie exactly on a line would drive
#: the variance of the noise to zero, and the likelihood would have no maximum.
_ADDED_VARIANCE = 1e-6
#: A fit has converged if every component of the gradient is smaller than this.
_GRADIENT_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Growth:
    """In a family, a strategy's typical cost is 2 ** (``offset`` + ``rate`` * x).

    The ``variable`` x is ``size`` or ``cells``. ``interval`` is the 95% interval of the rate.
    ``runs`` is the number of runs in the fit, and ``cut_off`` the number of censored runs.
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
            kept = solved | cut_off  # A run that failed or is missing says nothing about the cost.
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
    """Fit a line to points of which some are censored. Return None if the fit does not converge.

    Each array has one entry for each point. Where ``censored`` is true, ``y`` is only a lower
    bound. ``groups`` labels the points, and the interval is from a jackknife that leaves out each
    group in turn.

    The fit is made for x standardised and y centred. With sigma for the standard deviation of the
    noise, its unknowns are ``theta = (intercept, slope, 1) / sigma``, in which the log-likelihood
    is concave.
    """
    # Shape (points, 3), such that design @ theta is (line - y) / sigma.
    design = np.column_stack([np.ones(len(x)), (x - x.mean()) / x.std(), y.mean() - y])
    theta = _most_likely(design, censored)
    at_best = _likelihood(theta, design, censored)
    has_converged = np.abs(at_best.gradients.sum(axis=0)).max() < _GRADIENT_TOLERANCE
    if not has_converged:
        return None
    # Back to the units of the given x and y.
    slope = theta[1] / theta[2] / x.std()
    intercept = y.mean() + theta[0] / theta[2] - slope * x.mean()

    steps = _steps_without_each_group(at_best, groups)
    # How far each step moves the slope, to first order, by the quotient rule.
    slope_changes = (steps[:, 1] - steps[:, 2] * theta[1] / theta[2]) / theta[2] / x.std()
    n_groups = len(steps)
    # Student's t, less two degrees of freedom for the line, times the jackknife's standard error.
    margin = stats.t.isf(LEVEL / 2, n_groups - 2) * slope_changes.std() * np.sqrt(n_groups - 1)
    return Line(float(slope), (float(slope - margin), float(slope + margin)), float(intercept))


class _Likelihood(NamedTuple):
    """The loss (minus the mean log-likelihood), and each point's term of its derivatives."""

    loss: float
    #: Shape (points, 3). The sum over the points is the gradient in ``theta``.
    gradients: Array
    #: Shape (points, 3, 3). The sum over the points is the Hessian.
    hessians: Array


def _likelihood(theta: Array, design: Array, censored: Array) -> _Likelihood:
    """Return the loss and its derivatives at ``theta``, as `censored_line` defines that.

    With phi for the normal density and Phi for its distribution function, an exact point has the
    likelihood phi(z) / sigma. A censored point has Phi(z), the chance that its true y is greater.
    """
    exact = ~censored
    z = design @ theta  # How many standard deviations the line lies above each point.
    inverse_sigma = max(theta[2], 1e-12)  # The optimiser may try zero or less.
    log_tail = special.log_ndtr(z)
    # The inverse Mills ratio phi(z) / Phi(z), which is the derivative of log Phi(z).
    inverse_mills = np.exp(stats.norm.logpdf(z) - log_tail)

    exact_losses = (z**2 + _ADDED_VARIANCE * inverse_sigma**2) / 2 - np.log(inverse_sigma)
    loss = np.where(exact, exact_losses, -log_tail).sum()

    # The chain rule through z, and then the terms that depend on theta[2] directly.
    gradients = design * np.where(exact, z, -inverse_mills)[:, None]
    gradients[exact, 2] += _ADDED_VARIANCE * inverse_sigma - 1 / inverse_sigma

    # Likewise, from the second derivative of each point's loss in z.
    curvatures = np.where(exact, 1, inverse_mills * (z + inverse_mills))
    hessians = np.einsum("n,ni,nj->nij", curvatures, design, design)
    hessians[exact, 2, 2] += _ADDED_VARIANCE + 1 / inverse_sigma**2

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
    """Return how ``theta`` would move if each group were left out, in the shape (groups, 3).

    One Newton step stands in for a new fit. At the optimum all gradients sum to zero, so without a
    group the gradient is minus that group's own. The step is therefore the inverse Hessian of the
    other groups times the gradient of this group.
    """
    different, group_of_run = np.unique(groups, return_inverse=True)
    gradients = np.zeros((len(different), 3))
    hessians = np.zeros((len(different), 3, 3))
    np.add.at(gradients, group_of_run, at_best.gradients)
    np.add.at(hessians, group_of_run, at_best.hessians)
    hessians_of_rest = hessians.sum(axis=0) - hessians
    return np.asarray(np.einsum("gij,gj->gi", np.linalg.pinv(hessians_of_rest), gradients))
