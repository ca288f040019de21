"""The exact-cover formulation: each cell is under one placement."""

import numpy as np

from tilesat.cover.exact_cover import ExactCover
from tilesat.encodings.cnf import Cnf
from tilesat.encodings.formulation import Formulation
from tilesat.model import Array


class Cover(Formulation):
    """Subclass it to keep its clauses and add your own."""

    name = "cover"
    summary = "exactly one placement on each cell, and at most one on an optional cell"

    def build(self, placements: ExactCover, cnf: Cnf) -> None:
        start, options = placements.by_item
        degree, every = np.diff(start), []
        for k in np.unique(degree).tolist():
            items = np.flatnonzero(degree == k)
            every.append(groups := options[start[items, None] + np.arange(k)] + 1)
            cnf.add_block(groups[placements.required[items]])
            if k > 1 and cnf.encoding != "pairwise":
                cnf.bound(groups, 0, 1, cnf.encoding)
        if cnf.encoding == "pairwise":
            cnf.add_block(_clashes(every, placements.n_options + 1))


def _clashes(every: list[Array], base: int) -> Array:
    """Return one binary clause for each pair of variables in a row, however often they meet."""
    pairs = [np.zeros(0, np.int64)]
    for groups in every:
        first, second = np.triu_indices(groups.shape[1], 1)
        pairs.append((groups[:, first] * base + groups[:, second]).ravel())
    codes = np.sort(np.concatenate(pairs))
    clauses: Array = -np.column_stack(np.divmod(codes[np.diff(codes, prepend=-1) > 0], base))
    return clauses


FORMULATION = Cover
