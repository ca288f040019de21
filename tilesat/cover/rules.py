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
from tilesat.cover.exact_cover import Constraint
from tilesat.cover.placements import Placements
from tilesat.errors import InputError
from tilesat.model import REQUIRED, Board, Cell, RuleBase
from tilesat.model.arrays import Array, owners
from tilesat.model.named_rules import Among, Apart, FaultFree, Tatami
from tilesat.plugins import blaming

#: ``(literals, least, most)`` as a rule gives it. ``most`` is ``None`` for no upper bound.
_Bound = tuple[Iterable[int], int, int | None]


def with_rules(cover: Placements) -> Placements:
    """Return the placements with the constraints of their instance's rules."""
    rules = cover.instance.rules
    return replace(cover, constraints=constraints_of(cover, rules)) if rules else cover


def constraints_of(cover: Placements, rules: Iterable[RuleBase]) -> list[Constraint]:
    """Return each constraint once, with no variable twice, and leave out those that always hold."""
    found: dict[Constraint, None] = {}  # An ordered set.
    for rule in rules:
        for bound in _bounds(rule, cover):
            if constraint := _simplified(*bound):
                found[constraint] = None
    return list(found)


def _simplified(given: Iterable[int], least: int, most: int | None) -> Constraint | None:
    """Return a bound in its plainest form, or ``None`` if it always holds."""
    distinct = set(given)
    literals = tuple(sorted(x for x in distinct if -x not in distinct))
    always_true = (len(distinct) - len(literals)) // 2  # One of each x and "not x".
    low = max(0, least - always_true)
    high = len(literals) if most is None else min(len(literals), most - always_true)
    if low > high:
        return Constraint((), 1, 0)  # It never holds.
    if low == 0 and high == len(literals):
        return None
    return Constraint(literals, low, high)


@singledispatch
def _bounds(rule: RuleBase, cover: Placements) -> Iterator[_Bound]:
    """Yield a rule's bounds. This default asks a user's rule; the built-in rules follow below."""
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
    """No four tiles meet at the centre of a 2 x 2 block.

    Where all four cells are required, one clause says it: some tile covers two or more of them.
    Elsewhere, at most three tiles may cover just one cell of the block each.
    """
    board = cover.instance.board
    for axes in itertools.combinations(range(board.ndim), 2):
        for block in _blocks(board, axes):
            # For each placement's variable, how many cells of the block it covers.
            touching = Counter(x for cell in block for x in cover.covering(cell))
            if all(board.grid[cell] == REQUIRED for cell in block):
                yield [x for x, cells in touching.items() if cells > 1], 1, None
            else:
                yield [x for x, cells in touching.items() if cells == 1], 0, 3


@_bounds.register
def _apart(rule: Apart, cover: Placements) -> Iterator[_Bound]:
    """Of each piece that is kept apart, at most one copy lies on any two adjacent cells."""
    board = cover.instance.board
    kind_of_option = cover.kind.tolist()
    kinds = rule.kinds(cover.instance)
    for axis in range(board.ndim):
        for one, other in _blocks(board, [axis]):
            touching = cover.covering(one) + cover.covering(other)
            for kind in kinds:
                yield [x for x in touching if kind_of_option[x - 1] == kind], 0, 1


@_bounds.register
def _fault_free(rule: FaultFree, cover: Placements) -> Iterator[_Bound]:
    """Some piece crosses each line between two rows, or between two columns."""
    board = cover.instance.board
    if not board.area:
        return
    for axis in rule.axes(board.ndim):
        crossing = _crossing_wrapped if axis in board.wrap else _crossing
        for variables in crossing(cover, axis):
            yield variables.tolist(), 1, None


def _crossing(cover: Placements, axis: int) -> Iterator[Array]:
    """Yield, for each line across an axis, the variables of the placements that cross it."""
    coordinates = cover.cells[cover.items, axis]
    low = np.minimum.reduceat(coordinates, cover.start[:-1])
    high = np.maximum.reduceat(coordinates, cover.start[:-1])
    for line in range(cover.cells[:, axis].min(), cover.cells[:, axis].max()):
        yield np.flatnonzero((low <= line) & (line < high)) + 1


def _crossing_wrapped(cover: Placements, axis: int) -> Iterator[Array]:
    """Like `_crossing`. Here a placement crosses a line if it has a cell on either side of it."""
    side = cover.instance.board.size[axis]
    if side == 1:
        return
    coordinates = cover.cells[cover.items, axis]
    variables = owners(cover.start) + 1
    for line in range(side):
        before = variables[coordinates == line]
        after = variables[coordinates == (line + 1) % side]
        yield np.intersect1d(before, after)


@_bounds.register
def _among(rule: Among, cover: Placements) -> Iterator[_Bound]:
    """The number of the listed tiles that are chosen is within the rule's ``count``."""
    yield [cover.variable(*tile) for tile in rule.tiles], *rule.count


def _blocks(board: Board, axes: Sequence[int]) -> Iterator[list[Cell]]:
    """Yield each block of cells that has the side 2 along these axes, and 1 along the others."""
    cells = set(board.cells)
    for first in sorted(cells):
        block = [first]
        for axis in axes:
            block += [_next_along(axis, cell, board) for cell in block]
        if len(cells.intersection(block)) == len(block):
            yield block


def _next_along(axis: int, cell: Cell, board: Board) -> Cell:
    coordinate = cell[axis] + 1
    if axis in board.wrap:
        coordinate %= board.size[axis]
    return (*cell[:axis], coordinate, *cell[axis + 1 :])
