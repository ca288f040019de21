"""An exact cover as a CP-SAT model, with one Boolean for each option."""

import itertools
from collections.abc import Sequence
from typing import cast

from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr

from tilesat.cover.colours import Colours
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.maximality import maximality
from tilesat.cover.placements import Placements
from tilesat.encodings.formulation import Formulation
from tilesat.encodings.recipe import building
from tilesat.model.arrays import as_lists


def model_of(cover: ExactCover, formulation: Formulation) -> tuple[CpModel, list[IntVar]]:
    """Return the model, and the options' variables.

    Every other variable follows from those, unless it is one of the formulation's own.
    """
    model = CpModel()
    chosen = [model.new_bool_var("") for _ in range(cover.n_options)]
    with building(formulation):
        formulation.build_cpsat(cast(Placements, cover), model, dict(enumerate(chosen, 1)))
    if cover.colours:
        _add_colours(model, chosen, cover.colours)
    for kind, least, most in cover.multiplicities:
        _add_between(model, chosen, cover.literals_of(kind), least, most)
    for literals, least, most in cover.constraints:
        _add_between(model, chosen, literals, least, most)
    _add_maximality(model, chosen, cover)
    return model, chosen


def _add_colours(model: CpModel, chosen: list[IntVar], colours: Colours) -> None:
    """Add a Boolean for each colour, true just if it is given, and allow each item only one."""
    is_given = [model.new_bool_var("") for _ in range(colours.n_colours)]
    for colour, options in enumerate(as_lists(*colours.by_colour)):
        givers = [chosen[option] for option in options]
        model.add_max_equality(is_given[colour], givers)
        if colours.exclusive[colour]:
            model.add_at_most_one(givers)
    for first, end in itertools.pairwise(colours.first.tolist()):
        model.add_at_most_one(is_given[first:end])


def _add_between(
    model: CpModel, chosen: list[IntVar], literals: Sequence[int], least: int, most: int
) -> None:
    model.add(_number_true(chosen, literals) >= least)
    model.add(_number_true(chosen, literals) <= most)


def _add_maximality(model: CpModel, chosen: list[IntVar], cover: ExactCover) -> None:
    """Add the clauses that make a packing maximal, and an indicator for each condition in them."""
    conditions, clauses = maximality(cover)
    indicators = [model.new_bool_var("") for _ in conditions]
    for (literals, least, _), indicator in zip(conditions, indicators, strict=True):
        model.add(_number_true(chosen, literals) >= least).only_enforce_if(indicator)
        model.add(_number_true(chosen, literals) < least).only_enforce_if(~indicator)
    variables = chosen + indicators
    for clause in clauses:
        model.add_bool_or([variables[x - 1] for x in clause])


def _number_true(chosen: list[IntVar], literals: Sequence[int]) -> LinearExpr:
    return LinearExpr.sum([chosen[x - 1] if x > 0 else ~chosen[-x - 1] for x in literals])
