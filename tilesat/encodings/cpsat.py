"""An exact cover as a CP-SAT model, with one Boolean for each option."""

import numpy as np
from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr

from tilesat.encodings.cover import ExactCover
from tilesat.model.arrays import as_lists


def model_of(cover: ExactCover) -> tuple[CpModel, list[IntVar]]:
    """Return the model, and the options' variables. Every other variable follows from those."""
    model = CpModel()
    chosen = [model.new_bool_var("") for _ in range(cover.n_options)]
    covering = as_lists(*cover.by_item)
    for options, required in zip(covering, cover.required.tolist(), strict=True):
        literals = [chosen[j] for j in options]
        if required:
            model.add_exactly_one(literals)
        else:
            model.add_at_most_one(literals)

    def uses(kind: int) -> LinearExpr:
        own = np.flatnonzero(cover.kind == kind)
        return LinearExpr.weighted_sum([chosen[j] for j in own], cover.amount[own].tolist())

    for kind, least, most in cover.multiplicities:
        model.add(uses(kind) >= least)
        model.add(uses(kind) <= most)

    used_up = {}
    for kind in {kind for kind, _ in cover.to_block}:
        stock = cover.pieces[kind].most
        if stock is not None and stock <= cover.amount.sum():
            used_up[kind] = model.new_bool_var("")
            model.add(uses(kind) == stock).only_enforce_if(used_up[kind])
            model.add(uses(kind) < stock).only_enforce_if(~used_up[kind])
    for kind, items in cover.to_block:
        blockers = [chosen[j] for j in sorted({j for item in items for j in covering[item]})]
        model.add_bool_or([*blockers, used_up[kind]] if kind in used_up else blockers)
    return model, chosen
