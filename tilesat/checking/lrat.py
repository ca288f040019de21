"""The LRAT checker. It shares no code with any solver or prover, and searches for nothing.

A step adds a clause, and has *hints*, which are the names of earlier clauses. The clause is made
false. Each hint in turn must then have at most one literal that is not false, which is made true.
The clause follows if some hint has none: a *conflict*.

Otherwise the clause must be a resolution asymmetric tautology (RAT) on its first literal, the
*pivot*. Each clause that holds the pivot's negation is a *partner*. The hints go on with the
negated name of every partner, in order, and after each the hints that give a conflict once the
partner's other literals are false too. Such a step keeps a formula satisfiable, and can define a
variable.

Nothing stays true from one step to the next, so a deleted clause leaves no trace. In the kernels,
literal v is 2v and its negation 2v + 1, so ``literal ^ 1`` negates a literal.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tilesat import limits
from tilesat.algorithms.jit import bare_kernel, int64
from tilesat.algorithms.subroutines import inline, subroutine
from tilesat.checking.lrat_lines import DELETION
from tilesat.model.arrays import Array

#: What a kernel can find. The first three are no flaws.
_OPEN, _CONFLICT, _REFUTED, _LOW_NAME, _ABSENT, _NOT_UNIT, _NOT_FOLLOWING, _PARTNERS = range(8)
_FLAWS = {
    _LOW_NAME: "does not have a higher number than the clauses before it",
    _ABSENT: "has a hint that names no clause, or a deleted one",
    _NOT_UNIT: "has a hint that is not a unit clause in its turn",
    _NOT_FOLLOWING: "does not follow from its hints",
    _PARTNERS: "does not follow from its hints, nor do they list the clauses for a RAT step",
}


class _Clauses(NamedTuple):
    """Clause i has the name ``names[i]``, and is ``literals[start[i]:start[i + 1]]``.

    Names increase, and no clause repeats a literal. Each array has room to spare.
    """

    names: Array
    is_present: Array
    start: Array
    literals: Array
    #: For each literal: how many present clauses hold it, and whether it is true.
    holders: Array
    true: Array
    #: The true literals, in the order in which they were set.
    trail: Array


def flaw_in_lrat(formula: Sequence[Array], batches: Iterable[Array]) -> str | None:
    """Return why a proof does not refute a formula, or ``None`` if it does.

    The formula is a list of arrays whose rows are clauses. Each batch holds whole steps, and a step
    is a name, literals, 0, hints and 0.

    >>> formula = [np.array([[1, 2], [1, -2], [-1, 2], [-1, -2]])]
    >>> flaw_in_lrat(formula, [np.array([5, 1, 0, 1, 2, 0]), np.array([6, 0, 5, 3, 4, 0])])
    >>> flaw_in_lrat(formula, [np.array([5, 1, 0, 1, 0])])
    'clause 5 does not follow from its hints, nor do they list the clauses for a RAT step'
    """
    empty = (np.zeros(1, dtype) for dtype in (int, bool, int, np.int32, np.int32, bool, np.int32))
    clauses = _Clauses(*empty)
    n_clauses = 0
    for block in formula:
        steps = np.pad(block, ((0, 0), (1, 2)))
        steps[:, 0] = n_clauses + 1 + np.arange(len(block))
        clauses, n_clauses, _, _ = _with_steps(clauses, n_clauses, steps.ravel(), trusted=True)
    for batch in batches:
        clauses, n_clauses, finding, name = _with_steps(clauses, n_clauses, batch, trusted=False)
        if finding == _REFUTED:
            return None
        if finding != _OPEN:
            return f"clause {name} {_FLAWS[finding]}"
    return "it does not reach the empty clause"


def _with_steps(
    clauses: _Clauses, n_clauses: int, steps: Array, *, trusted: bool
) -> tuple[_Clauses, int, int, int]:
    """Make room for some steps, and take them. Return the clauses, and what `_take` does."""
    steps = steps.astype(np.int64)
    zeros = np.flatnonzero(steps == 0)
    # For each step: the places of its name, of the 0 after its literals, and of its last 0.
    ends = zeros[1::2]
    bounds = np.column_stack([np.append(0, ends + 1)[:-1], zeros[0::2], ends])
    is_literal = ~np.logical_xor.accumulate(steps == 0) & (steps != 0)
    is_literal[bounds[:, 0]] = False
    literals = steps[is_literal]
    largest = int(np.abs(literals).max(initial=0))
    limits.enforce("variables", largest, "the largest variable of the proof")
    steps[is_literal] = 2 * np.abs(literals) + (literals < 0)

    most_clauses = n_clauses + len(bounds) + 1
    most_literals = clauses.start[n_clauses] + len(literals)
    sizes = (*[most_clauses] * 3, most_literals, *[2 * largest + 2] * 3)
    clauses = _Clauses(*map(_grown, clauses, sizes))
    return clauses, *_take(clauses, n_clauses, steps, bounds, trusted)


def _grown(array: Array, size: int) -> Array:
    """Return an array that has at least some size, with zeros in any new places."""
    if len(array) >= size:
        return array
    return np.pad(array, (0, max(size, 2 * len(array)) - len(array)))


@bare_kernel
def _take(
    c: _Clauses, n_clauses: int, steps: Array, bounds: Array, trusted: bool
) -> tuple[int, int, int]:
    """Check and add steps. Return the number of clauses, a finding, and its step's name."""
    for row in range(len(bounds)):
        name = steps[bounds[row, 0]]
        literals = steps[bounds[row, 0] + 1 : bounds[row, 1]]
        hints = steps[bounds[row, 1] + 1 : bounds[row, 2]]
        if name == DELETION:
            _delete(c, n_clauses, hints)
            continue
        if name < 1 or (n_clauses > 0 and name <= c.names[n_clauses - 1]):
            return n_clauses, _LOW_NAME, name
        if not trusted:
            finding = _check(c, n_clauses, literals, hints)
            if finding != _CONFLICT:
                return n_clauses, finding, name
            if len(literals) == 0:
                return n_clauses, _REFUTED, name
        _add(c, n_clauses, name, literals)
        n_clauses += 1
    return n_clauses, _OPEN, 0


@subroutine
def _check(c: _Clauses, n_clauses: int, literals: Array, hints: Array) -> int:
    """Return `_CONFLICT` if a clause may be added, or else the flaw."""
    top = int64(0)
    finding = _OPEN
    for literal in literals:
        if c.true[literal]:  # The clause is a tautology.
            finding = _CONFLICT
        elif not c.true[literal ^ 1]:
            top = _set(c, literal ^ 1, top)
    n_positive = _count_positive(hints)
    if finding == _OPEN:
        top, finding = _follow(c, n_clauses, hints[:n_positive], top)
    if finding == _OPEN and len(literals) == 0:
        finding = _NOT_FOLLOWING
    if finding == _OPEN:
        finding = _check_partners(c, n_clauses, literals[0], hints[n_positive:], top)
    _undo(c, 0, top)
    return finding


@subroutine
def _check_partners(c: _Clauses, n_clauses: int, pivot: int, hints: Array, size: int) -> int:
    """Return `_CONFLICT` if the hints name all the partners, and give a conflict for each."""
    n_partners = 0
    last_partner = -1
    while len(hints) > 0:
        partner = _find(c, n_clauses, -hints[0])
        if partner <= last_partner:  # It is absent, or has been counted already.
            return _PARTNERS
        last_partner = partner
        top = size
        finding = _OPEN
        for literal in c.literals[c.start[partner] : c.start[partner + 1]]:
            if literal == pivot ^ 1:
                n_partners += 1
            elif c.true[literal]:
                finding = _CONFLICT
            elif not c.true[literal ^ 1]:
                top = _set(c, literal ^ 1, top)
        end = 1 + _count_positive(hints[1:])
        if finding == _OPEN:
            top, finding = _follow(c, n_clauses, hints[1:end], top)
        _undo(c, size, top)
        if finding != _CONFLICT:
            return _NOT_FOLLOWING if finding == _OPEN else finding
        hints = hints[end:]
    return _CONFLICT if n_partners == c.holders[pivot ^ 1] else _PARTNERS


@subroutine
def _follow(c: _Clauses, n_clauses: int, hints: Array, top: int) -> tuple[int, int]:
    """Propagate along some hints. Return the trail's new length, and a finding."""
    for hint in hints:
        clause = _find(c, n_clauses, hint)
        if clause < 0:
            return top, _ABSENT
        n_open = 0
        open_literal = 0
        for literal in c.literals[c.start[clause] : c.start[clause + 1]]:
            if not c.true[literal ^ 1]:
                n_open += 1
                open_literal = literal
        if n_open == 0:
            return top, _CONFLICT
        if n_open > 1:
            return top, _NOT_UNIT
        if not c.true[open_literal]:
            top = _set(c, open_literal, top)
    return top, _OPEN


@subroutine
def _find(c: _Clauses, n_clauses: int, name: int) -> int:
    """Return the number of the present clause that has a name, or -1."""
    low = 0
    high = min(n_clauses, name) - 1  # Where names have no gaps, this is the clause.
    while low < high and c.names[high] != name:
        middle = (low + high) // 2
        if c.names[middle] < name:
            low = middle + 1
        else:
            high = middle
    if high >= 0 and c.names[high] == name and c.is_present[high]:
        return high
    return -1


@inline
def _add(c: _Clauses, clause: int, name: int, literals: Array) -> None:
    """Store a clause without its repeated literals. For a moment ``true`` marks those stored."""
    end = c.start[clause]
    for literal in literals:
        if not c.true[literal]:
            c.true[literal] = True
            c.holders[literal] += 1
            c.literals[end] = literal
            end += 1
    for literal in literals:
        c.true[literal] = False
    c.names[clause] = name
    c.is_present[clause] = True
    c.start[clause + 1] = end


@inline
def _delete(c: _Clauses, n_clauses: int, names: Array) -> None:
    for name in names:
        clause = _find(c, n_clauses, name)
        if clause >= 0:
            c.is_present[clause] = False
            for literal in c.literals[c.start[clause] : c.start[clause + 1]]:
                c.holders[literal] -= 1


@inline
def _count_positive(hints: Array) -> int:
    """Return how many hints come before the first negative one."""
    count = 0
    while count < len(hints) and hints[count] > 0:
        count += 1
    return count


@inline
def _set(c: _Clauses, literal: int, top: int) -> int:
    """Make a literal true, and return the new length of the trail."""
    c.true[literal] = True
    c.trail[top] = literal
    return top + 1


@inline
def _undo(c: _Clauses, size: int, top: int) -> None:
    for literal in c.trail[size:top]:
        c.true[literal] = False
