"""The linear relaxation, which holds every colouring argument at once.

By Farkas's lemma, the board has no fractional tiling if and only if some cell weights make the
pieces heavier than the cells. The LP looks for those weights. They are rounded to whole numbers and
checked exactly, so no floating-point error can refute a tileable board.
"""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from tilesat.checking.arguments import by_rounding
from tilesat.cover.placements import Placements
from tilesat.model import Array, Untileable
from tilesat.runtime.threads import in_own_thread

#: The pieces must outweigh the cells by more than this, which is beyond the LP's own error.
_TOLERANCE = 1e-6


def by_weights(cover: Placements) -> Untileable | None:
    """Return cell weights that rule out every tiling, or ``None`` if the relaxation is feasible."""
    return by_rounding(cover, _refuting_weights(cover)) if cover.n_items else None


def _refuting_weights(cover: Placements) -> Array:
    """Return cell weights by which the pieces outweigh the cells, or an empty array.

    The variables are a weight for each cell, then a ``plus`` for each piece count, then a ``minus``
    for each. No placement may weigh less than its count's ``plus - minus``, or than 0 if it has no
    count. So the pieces weigh at least the sum of ``least * plus - most * minus``. The LP minimises
    the weight of the cells minus that sum, and a negative optimum is a refutation.
    """
    n_cells = cover.n_items
    counts = cover.multiplicities
    ones = np.ones(len(cover.items))
    # `covers` is (placement, cell), and `uses` is (placement, piece count). Each of `rows` says
    # that plus - minus - the placement's weight <= 0.
    covers = sparse.csr_array((ones, cover.items, cover.start), shape=(cover.n_options, n_cells))
    uses = sparse.csr_array(cover.kind[:, None] == [count.kind for count in counts], dtype=float)
    rows = sparse.hstack([-covers, uses, -uses])
    zeros = np.zeros(cover.n_options)
    cost = [1] * n_cells
    cost += [-count.least for count in counts]
    cost += [count.most for count in counts]
    # Weights can be scaled at will, so they are held within -1 to 1, and no placement outweighs its
    # area. An optional cell may stay uncovered, so its weight must not be negative.
    heaviest = max((piece.area for piece in cover.pieces), default=0)
    bounds = [(-1, 1) if required else (0, 1) for required in cover.required]
    bounds += [(0, heaviest)] * (2 * len(counts))
    found = in_own_thread(lambda: linprog(cost, rows, zeros, bounds=bounds, method="highs-ipm"))
    if found.success and found.fun < -_TOLERANCE:
        return np.asarray(found.x[:n_cells])
    return np.zeros(0)
