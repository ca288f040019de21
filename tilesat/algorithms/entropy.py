"""The fractional exact cover of greatest entropy, by Newton's method on its dual.

Among the x >= 0 with A x = 1, the one that maximises the sum of x - x log x is exp(A'y), where the
weights y on the items minimise the convex function sum(exp(A'y)) - sum(y). Its Hessian joins only
items that share an option, so on a board it is a band, and a step is one banded Cholesky solve.
If there is no fractional cover, the function has no minimum, and y runs off along a Farkas ray.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from tilesat.model.arrays import Array

#: A cover is good enough if no item is further than this from being covered once.
_TOLERANCE = 1e-3
#: Five to twenty steps are usual.
_MOST_STEPS = 60
#: The Hessian is singular, since a colouring can be added to y without changing x.
_RIDGE = 1e-8
#: A step must gain this share of what its slope promises, which is Armijo's rule.
_SUFFICIENT_DECREASE = 0.1


class Relaxation(NamedTuple):
    """An amount of each option; or, if there is no cover, weights on the items that show it.

    Under those weights no option is negative, but all the items together are.
    """

    amounts: Array
    farkas: Array | None = None


def most_even_cover(start: Array, items: Array, n_items: int, memory: float) -> Relaxation:
    """Relax the exact cover whose options are the rows of ``items``. No item may be in none."""
    sizes = np.diff(start)
    options = sparse.csr_array((np.ones(len(items)), items, start), shape=(len(sizes), n_items))
    order = reverse_cuthill_mckee((options.T @ options).tocsr(), symmetric_mode=True)
    options = options[:, order]
    holding = options.T.tocsr()
    y = np.full(n_items, -np.log(len(items) / n_items) / sizes.mean())
    for _ in range(_MOST_STEPS):
        log_x = options @ y
        x = np.exp(log_x)
        farkas = (log_x / sizes).max() - y  # Raised so far that no option is negative.
        if farkas.sum() < -1:
            return Relaxation(x, farkas[np.argsort(order)])
        gradient = holding @ x - 1
        if np.abs(gradient).max() < _TOLERANCE:
            break
        step = -_solve_banded(holding @ (options * x[:, None]), gradient, memory)
        y += _step_length(log_x, options @ step, step, gradient) * step
    return Relaxation(x)


def _step_length(log_x: Array, log_change: Array, step: Array, gradient: Array) -> float:
    """Halve a step of y, which adds ``log_change`` to log x, until it gains enough."""
    total = np.exp(log_x).sum()
    allowed_rate = step.sum() + _SUFFICIENT_DECREASE * gradient @ step
    length = 1.0
    with np.errstate(over="ignore"):
        while np.exp(log_x + length * log_change).sum() - total > length * allowed_rate:
            length /= 2
    return length


def _solve_banded(hessian: sparse.sparray, gradient: Array, memory: float) -> Array:
    lower = sparse.tril(hessian, format="coo")
    diagonal = lower.row - lower.col
    shape = int(diagonal.max()) + 1, len(gradient)
    if 8 * math.prod(shape) > memory:
        raise MemoryError
    band = np.zeros(shape, order="F")
    band[diagonal, lower.col] = lower.data
    band[0] += _RIDGE
    return np.asarray(linalg.solveh_banded(band, gradient, overwrite_ab=True, lower=True))
