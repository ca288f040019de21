"""An exact cover as linear constraints on 0-1 variables, and a goal as a cost to minimise."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tilesat.cover.exact_cover import Constraint, ExactCover
from tilesat.encodings.cnf import Cnf
from tilesat.model import Optimize
from tilesat.model.arrays import as_lists


class Row(NamedTuple):
    """``least <= sum(coefficient * variable) <= most``. A side that cannot bind is ``None``."""

    terms: dict[int, int]
    least: int | None
    most: int | None


class LinearProgram(NamedTuple):
    """Variable ``j + 1`` chooses option ``j``. Higher ones excuse room in a maximal packing."""

    n_variables: int
    rows: list[Row]


def linear_program(cover: ExactCover) -> LinearProgram:
    """Return the constraints of a cover."""
    excuses, clauses = cover.blocking()
    rows = [*_cells_and_pieces(cover), *map(row_of, cover.constraints)]
    for variable, (literals, least, _) in enumerate(excuses, cover.n_options + 1):
        terms, low, _ = row_of(Constraint(literals, least, len(literals)))
        if low is not None:
            rows.append(Row(terms | {variable: -least}, low - least, None))
    rows += [Row(dict.fromkeys(clause, 1), 1, None) for clause in clauses]
    return LinearProgram(cover.n_options + len(excuses), rows)


def _cells_and_pieces(cover: ExactCover) -> Iterator[Row]:
    start, options = cover.by_item
    for own, required in zip(as_lists(start, options + 1), cover.required.tolist(), strict=True):
        yield Row(dict.fromkeys(own, 1), 1 if required else None, 1)
    for kind, least, most in cover.multiplicities:
        yield Row(
            dict(Counter(cover.literals_of(kind))), least if least or not most else None, most
        )


def row_of(constraint: Constraint) -> Row:
    """Return a constraint with each "not x" written as 1 - x."""
    terms, negative = Counter[int](), sum(x < 0 for x in constraint.literals)
    for x in constraint.literals:
        terms[abs(x)] += 1 if x > 0 else -1
    least = constraint.least - negative if constraint.least > 0 else None
    most = constraint.most - negative if constraint.most < len(constraint.literals) else None
    return Row({x: coefficient for x, coefficient in terms.items() if coefficient}, least, most)


def costs_of(cover: ExactCover, question: Optimize) -> list[int]:
    """Return what each option costs."""
    each = [question.cost(piece) for piece in cover.pieces]
    return [each[kind] for kind in cover.kind.tolist()]


class Weighted(NamedTuple):
    """A packing costs ``offset`` plus the weights of the ``soft`` clauses that it breaks."""

    hard: Cnf
    soft: list[tuple[list[int], int]]
    offset: int


def weighted(hard: Cnf, cover: ExactCover, question: Optimize | None) -> Weighted:
    """Return a goal as soft clauses.

    Where pieces earn, every cell is credited the best rate in advance. Then an uncovered cell costs
    that rate, no piece has a negative cost, and a good packing breaks few clauses.
    """
    if question is None:
        return Weighted(hard, [], 0)
    rate = min([0, *(question.cost(piece) // piece.area for piece in cover.pieces)])
    areas = (cover.pieces[kind].area for kind in cover.kind.tolist())
    costs = zip(costs_of(cover, question), areas, strict=True)
    soft = [([-x], cost - rate * area) for x, (cost, area) in enumerate(costs, 1)]
    start, options = cover.by_item
    cells = list(zip(as_lists(start, options + 1), cover.required.tolist(), strict=True))
    soft += [(own, -rate) for own, required in cells if own and not required]
    reached = sum(bool(own) for own, _ in cells)
    return Weighted(hard, [(clause, cost) for clause, cost in soft if cost], rate * reached)
