"""What makes a packing maximal: for each option, a reason why it cannot be added."""

from functools import cache
from typing import NamedTuple

from tilesat.cover.exact_cover import Constraint, ExactCover, Spare
from tilesat.model.arrays import as_lists


class Maximality(NamedTuple):
    """One clause for each spare option, over the options' variables and some *indicators*.

    Indicator ``i`` is the variable ``n_options + 1 + i``. It may be true only if at least
    ``indicated[i].least`` of the literals of ``indicated[i]`` are true.
    """

    indicated: list[Constraint]
    clauses: list[list[int]]


def spares_of(cover: ExactCover) -> list[Spare]:
    """Return every option as something that a maximal packing must have no room for."""
    forbidden_by: list[list[int]] = [[] for _ in range(cover.n_options)]
    for number, (literals, least, most) in enumerate(cover.constraints, 1):
        for literal in literals:
            # Adding the option makes a positive literal true, which may break the upper bound,
            # and a negative literal false, which may break the lower bound.
            if literal > 0 and most < len(literals):
                forbidden_by[literal - 1].append(number)
            elif literal < 0 and least > 0:
                forbidden_by[-literal - 1].append(-number)
    rows = zip(cover.kind.tolist(), as_lists(cover.start, cover.items), forbidden_by, strict=True)
    return [Spare(kind, tuple(items), tuple(numbers)) for kind, items, numbers in rows]


def maximality(cover: ExactCover) -> Maximality:
    """Return clauses: each spare overlaps a chosen option, is used up, or breaks a constraint."""
    if not cover.spares:
        return Maximality([], [])
    indicated: list[Constraint] = []

    def indicator(literals: list[int], least: int | None) -> list[int]:
        """Return a list of one new indicator for this lower bound, or ``[]`` if it can't be met."""
        if least is None or least > len(literals):
            return []
        indicated.append(Constraint(literals, least, len(literals)))
        return [cover.n_options + len(indicated)]

    @cache
    def is_used_up(kind: int) -> list[int]:
        return indicator(cover.literals_of(kind), cover.supplies[kind].most)

    @cache
    def is_at_its_bound(signed_number: int) -> list[int]:
        literals, least, most = cover.constraints[abs(signed_number) - 1]
        if signed_number > 0:
            return indicator(list(literals), most)
        # At the lower bound, as many literals are false as the constraint allows.
        return indicator([-literal for literal in literals], len(literals) - least)

    options_of_item = as_lists(*cover.by_item)
    clauses = []
    for spare in cover.spares:
        clause = sorted({j + 1 for item in spare.items for j in options_of_item[item]})
        clause += is_used_up(spare.kind)
        for signed_number in spare.forbidden_by:
            clause += is_at_its_bound(signed_number)
        clauses.append(clause)
    return Maximality(indicated, clauses)
