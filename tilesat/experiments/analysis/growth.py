"""How cost grows with size: a line through its logarithm, fitted by maximum likelihood.

The model is log2(cost) = a + rate * size + normal noise. A run that was cut off is *censored*: it
says only that the cost is greater. To drop such runs, or to take the limit for their cost, would
flatten the line just where it matters.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special, stats

from tilesat.arguments import check_fields
from tilesat.experiments.analysis.inference import LEVEL
from tilesat.experiments.analysis.scores import Scoreboard
from tilesat.model import Array

METHOD = (
    "A growth rate is the slope of log2(cost) against size, by Tobit regression with cut-off runs "
    "as censored. Its 95% interval is from a jackknife over instances."
)
#: A fit needs so many instances that were solved, at two or more sizes.
_FEWEST = 5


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


def growth_rates(board: Scoreboard, solvers: list[str]) -> Iterator[Growth]:
    """Yield a fit for each family and strategy that has enough runs."""
    for family, tasks in board.families().items():
        variable, sizes = board.sizes(tasks)
        for solver in solvers:
            costs, reached = (
                rows[board.row(solver), tasks] for rows in (board.costs, board.reached)
            )
            cut, instances = np.isfinite(reached), board.instances[tasks]
            solved = np.isfinite(costs)
            if len(set(instances[solved])) < _FEWEST or len(set(sizes[solved])) < 2:
                continue
            logs, kept = (
                np.log2(np.maximum(np.where(cut, reached, costs), board.least)),
                cut | solved,
            )
            if fit := censored_line(sizes[kept], logs[kept], cut[kept], instances[kept]):
                yield Growth(family, solver, variable, *fit, int(kept.sum()), int(cut.sum()))


def censored_line(
    x: Array, y: Array, censored: Array, groups: Array
) -> tuple[float, tuple[float, float], float] | None:
    """Return the slope, its interval and the intercept; or ``None`` if the data fix no line.

    The unknowns are the intercept, the slope and 1, each over the noise's deviation. In those the
    log-likelihood is concave. Leaving out one group takes one Newton step from the whole fit.
    """
    rows = np.column_stack([np.ones(len(x)), (x - x.mean()) / x.std(), y.mean() - y])
    # Costs that lie exactly on a line would have no deviation, so a trace of one is added.
    exact, trace = ~censored, 1e-6

    def terms(theta: Array) -> tuple[float, Array, Array]:
        """Return minus the log-likelihood, and each run's part of its gradient and Hessian."""
        z, scale = rows @ theta, max(theta[2], 1e-12)
        tail = special.log_ndtr(z)
        hazard = np.exp(stats.norm.logpdf(z) - tail)
        loss = np.where(exact, (z**2 + trace * scale**2) / 2 - np.log(scale), -tail).sum()
        gradients = rows * np.where(exact, z, -hazard)[:, None]
        hessians = np.einsum("n,ni,nj->nij", np.where(exact, 1, hazard * (z + hazard)), rows, rows)
        gradients[exact, 2] += trace * scale - 1 / scale
        hessians[exact, 2, 2] += trace + 1 / scale**2
        return loss / len(x), gradients / len(x), hessians / len(x)

    found = optimize.minimize(
        lambda theta: terms(theta)[0],
        [0.0, 0.0, 1.0],
        jac=lambda theta: terms(theta)[1].sum(axis=0),
        hess=lambda theta: terms(theta)[2].sum(axis=0),
        method="trust-exact",
        options={"gtol": 1e-7},
    )
    _, gradients, hessians = terms(theta := found.x)
    if not np.abs(gradients.sum(axis=0)).max() < 1e-3:
        return None
    member = np.unique(groups, return_inverse=True)[1]
    pull, firmness = np.zeros(((n := member.max() + 1), 3)), np.zeros((n, 3, 3))
    np.add.at(pull, member, gradients)
    np.add.at(firmness, member, hessians)
    steps = np.einsum("gij,gj->gi", np.linalg.pinv(firmness.sum(axis=0) - firmness), pull)
    slope = theta[1] / theta[2] / x.std()
    changes = (steps[:, 1] - steps[:, 2] * theta[1] / theta[2]) / theta[2] / x.std()
    margin = stats.t.isf(LEVEL / 2, n - 2) * changes.std() * np.sqrt(n - 1)
    intercept = y.mean() + theta[0] / theta[2] - slope * x.mean()
    return float(slope), (float(slope - margin), float(slope + margin)), float(intercept)
