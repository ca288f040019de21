"""An exact cover as linear constraints on 0-1 variables, and a goal as a cost to minimise."""

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tilesat.cover.colours import Colours
from tilesat.cover.exact_cover import Constraint, ExactCover
from tilesat.cover.maximality import maximality
from tilesat.encodings.cnf import Cnf
from tilesat.model.arrays import as_lists


class Row(NamedTuple):
    """``least <= sum(coefficient * variable) <= most``. A side that cannot bind is ``None``."""

    terms: dict[int, int]
    least: int | None
    most: int | None


class LinearProgram(NamedTuple):
    """Constraints in which variable ``j + 1`` chooses option ``j``.

    Higher variables are the indicators of `Maximality`, and then one for each colour.
    """

    n_variables: int
    rows: list[Row]


def linear_program(cover: ExactCover) -> LinearProgram:
    """Return the constraints of a cover."""
    conditions, clauses = maximality(cover)
    rows = [*_item_rows(cover), *_multiplicity_rows(cover), *map(_row_of, cover.constraints)]
    rows += _indicator_rows(conditions, first_indicator=cover.n_options + 1)
    rows += [Row(dict.fromkeys(clause, 1), least=1, most=None) for clause in clauses]
    n_variables = cover.n_options + len(conditions)
    if cover.colours:
        rows += _colour_rows(cover.colours, first_variable=n_variables + 1)
        n_variables += cover.colours.n_colours
    return LinearProgram(n_variables, rows)


def _variables_by_item(cover: ExactCover) -> Iterator[tuple[list[int], bool]]:
    """Yield the variables of each item's options, and whether the item is required."""
    start, options = cover.by_item
    return zip(as_lists(start, options + 1), cover.required.tolist(), strict=True)


def _item_rows(cover: ExactCover) -> Iterator[Row]:
    for variables, required in _variables_by_item(cover):
        yield Row(dict.fromkeys(variables, 1), least=1 if required else None, most=1)


def _multiplicity_rows(cover: ExactCover) -> Iterator[Row]:
    for kind, least, most in cover.multiplicities:
        terms = dict(Counter(cover.literals_of(kind)))
        if least == 0 and most != 0:
            yield Row(terms, None, most)
        else:
            yield Row(terms, least, most)


def _indicator_rows(conditions: list[Constraint], first_indicator: int) -> Iterator[Row]:
    """Yield rows that let each indicator be 1 only if its condition's lower bound is met."""
    for indicator, (literals, least, _) in enumerate(conditions, first_indicator):
        row = _row_of(Constraint(literals, least, len(literals)))
        if row.least is not None:
            # This says: the number of true literals >= least * indicator.
            yield Row(row.terms | {indicator: -least}, row.least - least, None)


def _colour_rows(colours: Colours, first_variable: int) -> Iterator[Row]:
    """Yield rows that make a colour's variable 1 just if it is given, and allow each item one."""
    start, options = colours.by_colour
    for colour, givers in enumerate(as_lists(start, options + 1)):
        is_given = first_variable + colour
        givers_less_colour = dict.fromkeys(givers, 1) | {is_given: -1}
        if colours.exclusive[colour]:
            yield Row(givers_less_colour, least=0, most=0)
        else:
            yield Row(givers_less_colour, least=0, most=None)
            yield from (Row({is_given: 1, giver: -1}, least=0, most=None) for giver in givers)
    for first, end in itertools.pairwise((first_variable + colours.first).tolist()):
        yield Row(dict.fromkeys(range(first, end), 1), least=None, most=1)


def _row_of(constraint: Constraint) -> Row:
    """Return a constraint with each "not x" written as 1 - x."""
    literals, least, most = constraint
    coefficients = Counter[int]()
    for x in literals:
        coefficients[abs(x)] += 1 if x > 0 else -1
    n_negative = sum(x < 0 for x in literals)
    return Row(
        terms={x: coefficient for x, coefficient in coefficients.items() if coefficient != 0},
        least=least - n_negative if least > 0 else None,
        most=most - n_negative if most < len(literals) else None,
    )


class Weighted(NamedTuple):
    """A packing costs ``offset`` plus the weights of the ``soft`` clauses that it breaks."""

    hard: Cnf
    soft: list[tuple[list[int], int]]
    offset: int


def weighted(hard: Cnf, cover: ExactCover) -> Weighted:
    """Return a cover's costs as soft clauses.

    An option may have a negative cost, but a weight must be positive. So let the *best rate* be the
    least cost per item of any option, rounded down, or 0 if that is less. ``offset`` charges every
    coverable item that rate in advance. An option then weighs what it costs beyond the rate, and
    an uncovered item gives the rate back. No weight is negative, and a good packing breaks few
    clauses.
    """
    if not cover.costs:
        return Weighted(hard, soft=[], offset=0)
    priced = list(zip(cover.costs, np.diff(cover.start).tolist(), strict=True))
    rates = {cost // length for cost, length in priced}
    best_rate = min(0, *rates)  # What an item earns is a negative cost.
    soft = [([-x], cost - best_rate * length) for x, (cost, length) in enumerate(priced, 1)]
    offset = 0
    for variables, required in _variables_by_item(cover):
        if not variables:
            continue
        offset += best_rate
        if not required:
            soft.append((variables, -best_rate))
    return Weighted(hard, [(clause, weight) for clause, weight in soft if weight != 0], offset)
