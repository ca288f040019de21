"""The linear relaxation, which holds every colouring argument at once.

By Farkas's lemma, not even fractions of placements can tile the board exactly when some cell
weights make the pieces heavier than the cells. The LP looks for those weights. They are rounded to
whole numbers and checked exactly, so no floating-point error can refute a tileable board.
"""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from tilesat.checking.arguments import by_rounding
from tilesat.cover.exact_cover import Placements
from tilesat.model import Array, Untileable
from tilesat.runtime.threads import in_own_thread


def by_weights(cover: Placements) -> Untileable | None:
    """Return cell weights that rule out every tiling, or ``None`` if the relaxation is feasible."""
    return by_rounding(cover, _dual(cover)) if cover.n_items else None


def _dual(cover: Placements) -> Array:
    """Minimise cells minus pieces. A multiplicity's lightest placement weighs ``plus - minus``."""
    n, multiplicities = cover.n_items, cover.multiplicities
    covers = sparse.csr_array(
        (np.ones(len(cover.items)), cover.items, cover.start), shape=(cover.n_options, n)
    )
    uses = sparse.csr_array(
        cover.kind[:, None] == [multiplicity.kind for multiplicity in multiplicities], dtype=float
    )
    cost = [
        *[1] * n,
        *(-multiplicity.least for multiplicity in multiplicities),
        *(multiplicity.most for multiplicity in multiplicities),
    ]
    heaviest = max((piece.area for piece in cover.pieces), default=0)
    bounds = [(-int(needed), 1) for needed in cover.required] + [(0, heaviest)] * 2 * len(
        multiplicities
    )
    rows = sparse.hstack([-covers, uses, -uses])
    zeros = np.zeros(cover.n_options)
    found = in_own_thread(lambda: linprog(cost, rows, zeros, bounds=bounds, method="highs-ipm"))
    return np.asarray(found.x[:n]) if found.success and found.fun < -1e-6 else np.zeros(0)
