"""The exact-cover formulation: each cell is under one placement."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, cast

import numpy as np

from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.placements import Placements
from tilesat.encodings.cnf import Cnf
from tilesat.encodings.formulation import Formulation
from tilesat.model import Array
from tilesat.model.arrays import as_lists

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar


class Cover(Formulation):
    """Subclass it to keep its clauses and add your own."""

    name = "cover"
    summary = "exactly one placement on each cell, and at most one on an optional cell"

    def build(self, placements: ExactCover, cnf: Cnf) -> None:
        start, options = placements.by_item
        degrees = np.diff(start)  # An item's degree is the number of its options.
        tables = []  # For each degree, a row of variables for each item with so many options.
        for degree in np.unique(degrees).tolist():
            items = np.flatnonzero(degrees == degree)
            table = options[start[items, None] + np.arange(degree)] + 1
            tables.append(table)
            cnf.add_block(table[placements.required[items]])  # At least one on a required item.
            if degree > 1 and cnf.encoding != "pairwise":
                cnf.bound(table, least=0, most=1, encoding=cnf.encoding)
        if cnf.encoding == "pairwise":
            cnf.add_block(_conflict_clauses(tables, placements.n_options))

    def build_cpsat(
        self, placements: ExactCover, model: CpModel, variables: Mapping[int, IntVar]
    ) -> None:
        has_other_clauses = type(self).build is not Cover.build
        if has_other_clauses:
            super().build_cpsat(cast(Placements, placements), model, variables)
            return
        options_by_item = as_lists(*placements.by_item)
        for options, required in zip(options_by_item, placements.required.tolist(), strict=True):
            covering = [variables[option + 1] for option in options]
            if required:
                model.add_exactly_one(covering)
            else:
                model.add_at_most_one(covering)


def _conflict_clauses(tables: list[Array], n_variables: int) -> Array:
    """Return "not both" for each pair of variables that share a row, once however many they do."""
    base = n_variables + 1  # A pair is coded as a number of two digits in this base.
    pairs = [np.zeros(0, np.int64)]
    for table in tables:
        first, second = np.triu_indices(table.shape[1], 1)
        pairs.append((table[:, first] * base + table[:, second]).ravel())
    codes = np.sort(np.concatenate(pairs))
    distinct = codes[np.diff(codes, prepend=-1) > 0]
    clauses: Array = -np.column_stack(np.divmod(distinct, base))
    return clauses


FORMULATION = Cover
