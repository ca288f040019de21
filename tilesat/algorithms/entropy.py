"""The fractional exact cover of greatest entropy, by Newton's method on its dual.

Let A have a row for each item and a column for each option, with a 1 where the option holds the
item, and let A' be its transpose. A fractional cover is an amount x >= 0 of each option, with A x =
1.

The cover that maximises the sum of x - x log x is exp(A'y), where the weights y on the items
minimise the convex function sum(exp(A'y)) - sum(y). That function's Hessian joins only items that
share an option, so on a board it is a band matrix, and a step is one banded Cholesky solve. If
there is no fractional cover, the function has no minimum, and y runs off in a direction that proves
so by Farkas's lemma.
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
#: Added to the Hessian's diagonal. The Hessian is singular if some weights sum to zero on every
#: option, as a chessboard's 1 and -1 do on dominoes: adding those to y leaves x as it is.
_RIDGE = 1e-8
#: A step must gain this share of what its slope promises, which is Armijo's rule.
_SUFFICIENT_DECREASE = 0.1


class Relaxation(NamedTuple):
    """An amount of each option; and, if there is no cover, ``farkas`` weights that show it.

    Under those weights on the items, no option has a negative total, but all the items together
    have.
    """

    amounts: Array
    farkas: Array | None = None


def most_even_cover(start: Array, items: Array, n_items: int, memory: float) -> Relaxation:
    """Return the fractional cover of greatest entropy, or the proof that there is none.

    Option ``j`` holds ``items[start[j]:start[j + 1]]``, and every item must be in some option. If
    the steps run out first, the amounts are those of the last step.
    """
    sizes = np.diff(start)
    options = sparse.csr_array((np.ones(len(items)), items, start), shape=(len(sizes), n_items))
    # Renumber the items so that the Hessian's band is narrow.
    order = reverse_cuthill_mckee((options.T @ options).tocsr(), symmetric_mode=True)
    options = options[:, order]  # This is A'.
    holding = options.T.tocsr()  # This is A.
    # Start with equal weights, by which an average item is covered about once.
    y = np.full(n_items, -np.log(len(items) / n_items) / sizes.mean())
    for _ in range(_MOST_STEPS):
        log_x = options @ y
        x = np.exp(log_x)
        # Take -y, and raise all its weights alike until no option has a negative total.
        farkas = (log_x / sizes).max() - y
        if farkas.sum() < -1:  # Any negative sum is a proof. The margin is for rounding.
            return Relaxation(x, farkas[np.argsort(order)])
        gradient = holding @ x - 1
        if np.abs(gradient).max() < _TOLERANCE:
            break
        step = -_solve_banded(holding @ (options * x[:, None]), gradient, memory)
        y += _step_length(log_x, options @ step, step, gradient) * step
    return Relaxation(x)


def _step_length(log_x: Array, log_change: Array, step: Array, gradient: Array) -> float:
    """Return the first of 1, 1/2, 1/4, ... times ``step`` that lowers the function enough.

    The whole step adds ``step`` to y, and so ``log_change`` to log x.
    """
    total = np.exp(log_x).sum()
    # Armijo's rule, with the change in the term -sum(y) moved to the other side.
    allowed_rate = step.sum() + _SUFFICIENT_DECREASE * gradient @ step
    length = 1.0
    with np.errstate(over="ignore"):
        while np.exp(log_x + length * log_change).sum() - total > length * allowed_rate:
            length /= 2
    return length


def _solve_banded(hessian: sparse.sparray, gradient: Array, memory: float) -> Array:
    """Return z such that ``hessian @ z = gradient``. The band may take ``memory`` bytes."""
    lower = sparse.tril(hessian, format="coo")
    diagonal = lower.row - lower.col
    shape = int(diagonal.max()) + 1, len(gradient)
    if 8 * math.prod(shape) > memory:
        raise MemoryError
    # LAPACK's layout: row d holds the diagonal that lies d below the main diagonal.
    band = np.zeros(shape, order="F")
    band[diagonal, lower.col] = lower.data
    band[0] += _RIDGE
    return np.asarray(linalg.solveh_banded(band, gradient, overwrite_ab=True, lower=True))
