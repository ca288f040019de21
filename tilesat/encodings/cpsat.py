"""An exact cover as a CP-SAT model, with one Boolean for each option."""

from collections.abc import Sequence

from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr

from tilesat.cover.exact_cover import Constraint, ExactCover
from tilesat.model.arrays import as_lists


def model_of(cover: ExactCover) -> tuple[CpModel, list[IntVar]]:
    """Return the model, and the options' variables. Every other variable follows from those."""
    model = CpModel()
    chosen = [model.new_bool_var("") for _ in range(cover.n_options)]
    covering = as_lists(*cover.by_item)
    for options, required in zip(covering, cover.required.tolist(), strict=True):
        own = [chosen[j] for j in options]
        if required:
            model.add_exactly_one(own)
        else:
            model.add_at_most_one(own)

    def total(literals: Sequence[int]) -> LinearExpr:
        return LinearExpr.sum([chosen[x - 1] if x > 0 else ~chosen[-x - 1] for x in literals])

    counts = [
        Constraint(cover.literals_of(kind), *bounds) for kind, *bounds in cover.multiplicities
    ]
    for literals, least, most in [*counts, *cover.constraints]:
        model.add(total(literals) >= least)
        model.add(total(literals) <= most)
    excuses, clauses = cover.blocking()
    variables = chosen + [model.new_bool_var("") for _ in excuses]
    for (literals, least, _), holds in zip(excuses, variables[len(chosen) :], strict=True):
        model.add(total(literals) >= least).only_enforce_if(holds)
        model.add(total(literals) < least).only_enforce_if(~holds)
    for clause in clauses:
        model.add_bool_or([variables[x - 1] for x in clause])
    return model, chosen
