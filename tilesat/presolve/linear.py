"""The linear relaxation, which holds every colouring argument at once.

By Farkas's lemma, not even fractions of placements can tile the board exactly when some cell
weights make the pieces heavier than the cells. The LP looks for those weights. They are rounded to
whole numbers and checked exactly, so no floating-point error can refute a tileable board.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from tilesat.certificates.arguments import argument, weight_bounds
from tilesat.encodings.cover import Placements
from tilesat.model import Array, Untileable


def by_weights(cover: Placements) -> Untileable | None:
    """Return cell weights that rule out every tiling, or ``None`` if the relaxation is feasible."""
    if not cover.n_items:
        return None
    for weights in _roundings(_dual(cover)):
        pieces, cells = weight_bounds(cover, weights)
        if pieces > cells:
            reason = (
                f"Cell weights from {weights.min()} to {weights.max()} rule it out: the pieces of "
                f"a tiling would weigh at least {pieces}, but the cells at most {cells}."
            )
            return argument("weights", reason, cover.cells, weights)
    return None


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
    found = linprog(
        cost, A_ub=rows, b_ub=np.zeros(cover.n_options), bounds=bounds, method="highs-ipm"
    )
    return np.asarray(found.x[:n]) if found.success and found.fun < -1e-6 else np.zeros(0)


def _roundings(weights: Array) -> Iterator[Array]:
    """Yield whole-number multiples: small ones, which people can read, and then safe ones."""
    if len(weights):
        for scale in (*range(1, 13), 24, 60, 360, 2520):
            yield np.rint(weights * scale).astype(np.int64)
        for scale in (10**power for power in range(2, 11)):
            yield np.ceil((weights + 1e-7) * scale).astype(np.int64)
