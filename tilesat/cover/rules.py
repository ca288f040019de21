"""Each rule as cardinality constraints: bounds on how many of some placements are chosen.

This is the one form of a rule that solvers and exports read.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import singledispatch

import numpy as np

from tilesat.arguments import listed, whole, wholes
from tilesat.cover.exact_cover import Constraint, Placements
from tilesat.errors import InputError
from tilesat.model import REQUIRED, Board, Cell, Rule
from tilesat.model.arrays import owners
from tilesat.model.named_rules import Among, Apart, FaultFree, Tatami
from tilesat.plugins import blaming

_Bound = tuple[Iterable[int], int, int | None]


def with_rules(cover: Placements) -> Placements:
    """Return the placements with the constraints of their instance's rules."""
    rules = cover.instance.rules
    return replace(cover, constraints=constraints_of(cover, rules)) if rules else cover


def constraints_of(cover: Placements, rules: Iterable[Rule]) -> list[Constraint]:
    """Return each constraint once, with no variable twice, and leave out those that always hold."""
    found: dict[Constraint, None] = {}
    for given, least, most in (bound for rule in rules for bound in _bounds(rule, cover)):
        distinct = set(given)
        literals = tuple(sorted(x for x in distinct if -x not in distinct))
        n, certain = len(literals), (len(distinct) - len(literals)) // 2
        low, high = max(0, least - certain), n if most is None else min(n, most - certain)
        if low > high:
            found[Constraint((), 1, 0)] = None
        elif low > 0 or high < n:
            found[Constraint(literals, low, high)] = None
    return list(found)


@singledispatch
def _bounds(rule: Rule, cover: Placements) -> Iterator[_Bound]:
    """Ask a user's rule, and check what it says."""
    what = f"a constraint of rule {rule}"
    with blaming(f"rule {rule}"):
        constraints = [listed(each, what) for each in rule.constraints(cover)]
    for constraint in constraints:
        if len(constraint) != 3:
            raise InputError(f"{what} must be (literals, least, most), not {constraint!r:.60}")
        given, least, most = constraint
        literals = wholes(given, what)
        if strays := [x for x in literals if not 0 < abs(x) <= cover.n_options]:
            raise InputError(f"in {what}, {strays[0]} is not the literal of a placement")
        yield literals, whole(least, what), None if most is None else whole(most, what)


@_bounds.register
def _tatami(rule: Tatami, cover: Placements) -> Iterator[_Bound]:
    """Where all four cells must be covered, one clause says it: some piece covers two of them."""
    board = cover.instance.board
    for axes in itertools.combinations(range(board.ndim), 2):
        for block in _blocks(board, axes):
            touching = Counter(x for cell in block for x in cover.covering(cell))
            if all(board.grid[cell] == REQUIRED for cell in block):
                yield [x for x, cells in touching.items() if cells > 1], 1, None
            else:
                yield [x for x, cells in touching.items() if cells == 1], 0, 3


@_bounds.register
def _apart(rule: Apart, cover: Placements) -> Iterator[_Bound]:
    """At most one copy touches the two cells at an edge."""
    board, kind_of = cover.instance.board, [-1, *cover.kind.tolist()]
    kinds = rule.kinds(cover.instance)
    for axis in range(board.ndim):
        for one, other in _blocks(board, [axis]):
            touching = cover.covering(one) + cover.covering(other)
            for kind in kinds:
                yield [x for x in touching if kind_of[x] == kind], 0, 1


@_bounds.register
def _fault_free(rule: FaultFree, cover: Placements) -> Iterator[_Bound]:
    board, firsts = cover.instance.board, cover.start[:-1]
    for axis in rule.axes(board.ndim) if board.area else ():
        at, side = cover.cells[cover.items, axis], board.size[axis]
        if axis in board.wrap:
            variable = owners(cover.start) + 1
            for line in range(side if side > 1 else 0):
                here, there = variable[at == line], variable[at == (line + 1) % side]
                yield np.intersect1d(here, there).tolist(), 1, None
        else:
            low, high = np.minimum.reduceat(at, firsts), np.maximum.reduceat(at, firsts)
            for line in range(cover.cells[:, axis].min(), cover.cells[:, axis].max()):
                yield (np.flatnonzero((low <= line) & (line < high)) + 1).tolist(), 1, None


@_bounds.register
def _among(rule: Among, cover: Placements) -> Iterator[_Bound]:
    yield [cover.variable(*tile) for tile in rule.tiles], *rule.count


def _blocks(board: Board, axes: Sequence[int]) -> Iterator[list[Cell]]:
    """Yield each block of cells that has the side 2 along these axes, and 1 along the others."""
    cells = set(board.cells)
    for first in sorted(cells):
        block = [first]
        for axis in axes:
            girth = board.size[axis] + (axis not in board.wrap)
            block += [(*c[:axis], (c[axis] + 1) % girth, *c[axis + 1 :]) for c in block]
        if len(cells.intersection(block)) == len(block):
            yield block
