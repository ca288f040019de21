"""The proof checker: reverse unit propagation, and nothing else.

A clause *follows* if unit propagation meets a conflict once all of its literals are made false. A
proof is valid if each clause that it adds follows from the formula and the clauses added before,
and then the empty clause follows. Every such clause is implied by the formula, whatever has been
deleted. So deletions only save time, and no mistake about them can make a false proof pass.

Nothing here is shared with a solver. In the kernels, literal v is 2v, and its negation 2v + 1, so
``literal ^ 1`` negates a literal.

A *row* is a clause of the formula or a step of the proof. Propagation uses two watched literals for
each clause. In the kernels, ``size`` is the length of the part of the trail that holds for good,
and ``top`` that of the whole trail, with the literals that are only assumed.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tilesat.algorithms.jit import bare_kernel
from tilesat.algorithms.subroutines import subroutine
from tilesat.model.arrays import Array

#: A DRAT line: "d" if it deletes, then literals, then 0. A literal has at most 18 digits, to fit in
#: 64 bits. The quantifiers are possessive, so that a long line causes no backtracking.
_STEP = re.compile(r"\s*+(?:d\s++)?(?:-?[1-9]\d{0,17}+\s++)*+0\s*+", re.ASCII)
#: A blank line, or a comment.
_NO_STEP = re.compile(r"\s*(c.*)?")
#: The end of a list of watches; in `_deleted`, a row that deletes nothing; from `_check`, a valid
#: proof.
_NONE = -1


class _State(NamedTuple):
    """Clause c is ``literals[start[c]:end[c]]``. Its first two are watched, by watches 2c and 2c+1.

    Invariant: once propagation is done, a live clause watches a false literal only if it has a
    true one, which was set no later.
    """

    literals: Array
    start: Array
    end: Array
    #: For each literal: whether it is true, and the first of its watches.
    true: Array
    first: Array
    #: For each watch, a row of two: the next watch on the same literal, and a *blocker*. That is a
    #: literal of the clause which, if it is true, spares a look at the clause itself.
    watches: Array
    #: The true literals, in the order in which they were set.
    trail: Array


def flaw_in_proof(formula: Sequence[Array], proof: Sequence[str]) -> str | None:
    """Return why some DRAT lines do not refute a formula, or ``None`` if they do.

    The formula is a list of arrays whose rows are clauses.

    >>> formula = [np.array([[1, 2], [1, -2], [-1, 2], [-1, -2]])]
    >>> flaw_in_proof(formula, ["1 0", "0"]), flaw_in_proof(formula, ["0"])
    (None, 'line 1 does not follow by unit propagation')
    """
    steps = []
    line_numbers = []
    for number, line in enumerate(proof, 1):
        if _STEP.fullmatch(line):
            steps.append(line)
            line_numbers.append(number)
        elif not _NO_STEP.fullmatch(line):
            return f"line {number} is not a clause that ends in 0: {line!r:.40}"
    signed, n_variables = _flattened(formula, steps)
    if len(signed) == 0:
        return "it does not reach the empty clause"
    state = _initial_state(signed, n_variables)
    n_rows = len(state.end)
    n_given = n_rows - len(steps)
    is_deletion = [False] * n_given + ["d" in step for step in steps]
    failed_row = _check(state, n_given, _deleted(state.literals, state.start, is_deletion))
    if failed_row == n_rows:
        return "it does not reach the empty clause"
    if failed_row != _NONE:
        return f"line {line_numbers[failed_row - n_given]} does not follow by unit propagation"
    return None


def _flattened(formula: Sequence[Array], steps: list[str]) -> tuple[Array, int]:
    """Return the rows, each ending in 0, in one array; and the number of variables."""
    given = [np.pad(block, ((0, 0), (0, 1))).ravel() for block in formula]
    in_steps = np.fromstring(" ".join(steps).replace("d", ""), np.int64, sep=" ")
    # Propagation can do nothing with variables that the formula lacks, so one stands for them all.
    fresh = 1 + max((int(np.abs(block).max(initial=0)) for block in given), default=0)
    return np.concatenate([*given, in_steps.clip(-fresh, fresh)], dtype=np.int32), fresh


def _initial_state(signed: Array, n_variables: int) -> _State:
    """Return a state that holds the rows, with nothing true and nothing watched."""
    end = np.flatnonzero(signed == 0)
    n_literals = 2 * (n_variables + 1)
    return _State(
        literals=2 * np.abs(signed) + (signed < 0),
        start=np.append(0, end[:-1] + 1),
        end=end,
        true=np.zeros(n_literals, np.bool_),
        first=np.full(n_literals, _NONE, np.int32),
        watches=np.zeros((2 * len(end), 2), np.int32),
        trail=np.zeros(n_variables + 1, np.int32),
    )


def _deleted(literals: Array, start: Array, is_deletion: list[bool]) -> Array:
    """Return for each row the earlier row that it deletes, or `_NONE` if it adds a clause.

    Clauses are matched by a hash, which is a sum of random codes, so that the order of the literals
    does not matter. A deletion that matches no clause deletes itself, to no effect.
    """
    codes = np.random.default_rng(0).integers(2**63, size=literals.max() + 1, dtype=np.uint64)
    hashes = np.add.reduceat(codes[literals], start)
    is_ever_deleted = np.isin(hashes, hashes[is_deletion])
    deleted = np.full(len(start), _NONE)
    live_rows: dict[int, list[int]] = defaultdict(list)  # By hash.
    for row in np.flatnonzero(is_ever_deleted).tolist():
        copies = live_rows[hashes[row].item()]
        if is_deletion[row]:
            deleted[row] = copies.pop() if copies else row
        else:
            copies.append(row)
    return deleted


@bare_kernel
def _check(s: _State, n_given: int, deleted: Array) -> int:
    """Return `_NONE` if the proof is valid, or else the first row that does not follow.

    The first ``n_given`` rows are the formula, and need no check. If every row follows but the
    empty clause does not, the result is the number of rows.
    """
    size, refuted = 0, False  # Once propagation alone meets a conflict, every clause follows.
    for row in range(len(deleted)):
        if deleted[row] != _NONE:
            s.end[deleted[row]] = s.start[deleted[row]]  # Emptied: `_propagate` drops its watches.
        elif row >= n_given and not (refuted or _follows(s, row, size)):
            return row
        elif s.start[row] == s.end[row]:  # The empty clause.
            return _NONE
        elif not refuted:
            size, refuted = _add(s, row, size)
    return _NONE if refuted else len(deleted)


@subroutine
def _follows(s: _State, clause: int, size: int) -> bool:
    """Make the clause false, propagate, and take it all back. Say whether there was a conflict."""
    top, conflict = size, False
    for literal in s.literals[s.start[clause] : s.end[clause]]:
        if s.true[literal]:
            conflict = True
        elif not s.true[literal ^ 1]:
            top = _set(s, literal ^ 1, top)
    if not conflict:
        top, conflict = _propagate(s, size, top)
    for literal in s.trail[size:top]:
        s.true[literal] = False
    return conflict


@subroutine
def _add(s: _State, clause: int, size: int) -> tuple[int, bool]:
    """Keep a clause, less its false and repeated literals. Return as `_propagate` does."""
    own, n = s.literals[s.start[clause] : s.end[clause]], 0
    for literal in own:
        if s.true[literal]:
            return size, False  # The clause is satisfied for good, and needs no watches.
        new = not s.true[literal ^ 1]
        for kept in own[:n]:
            new &= kept != literal
        if new:
            own[n], n = literal, n + 1
    s.end[clause] = s.start[clause] + n
    if n < 2:  # A unit clause is set for good, and an empty clause is a conflict.
        return _propagate(s, size, _set(s, own[0], size)) if n else (size, True)
    _watch(s, 2 * clause, own[0], own[1])
    _watch(s, 2 * clause + 1, own[1], own[0])
    return size, False


@subroutine
def _propagate(s: _State, done: int, top: int) -> tuple[int, bool]:
    """Do unit propagation from the literals ``trail[done:top]``, which have just been set.

    Return the new length of the trail, and whether a conflict was met: a clause with every literal
    false.
    """
    while done < top:
        false, done = s.trail[done] ^ 1, done + 1
        previous, watch = _NONE, s.first[false]
        while watch != _NONE:
            following = s.watches[watch, 0]
            if s.true[s.watches[watch, 1]]:  # The blocker satisfies the clause.
                previous, watch = watch, following
                continue
            # This watch is on own[side], and the other on own[1 - side]. Deleted clauses are empty.
            own, side = s.literals[s.start[watch >> 1] : s.end[watch >> 1]], watch & 1
            if len(own) and s.true[own[1 - side]]:
                s.watches[watch, 1] = own[1 - side]
                previous, watch = watch, following
                continue
            # Seek an unwatched literal that is not false, to watch instead.
            spare = 2
            while spare < len(own) and s.true[own[spare] ^ 1]:
                spare += 1
            if spare == len(own):  # There is none, so the other watched literal must be true.
                if s.true[own[1 - side] ^ 1]:
                    return top, True
                top, previous = _set(s, own[1 - side], top), watch
            else:  # The watch leaves this list: for the spare literal's, or with a deleted clause.
                if previous == _NONE:
                    s.first[false] = following
                else:
                    s.watches[previous, 0] = following
                if len(own):
                    own[side], own[spare] = own[spare], false
                    _watch(s, watch, own[side], own[1 - side])
            watch = following
    return top, False


@subroutine
def _set(s: _State, literal: int, top: int) -> int:
    """Make a literal true, and return the new length of the trail."""
    s.true[literal], s.trail[top] = True, literal
    return top + 1


@subroutine
def _watch(s: _State, watch: int, literal: int, other: int) -> None:
    """Put a watch at the head of a literal's list, with ``other`` as its blocker."""
    s.watches[watch, 0], s.watches[watch, 1], s.first[literal] = s.first[literal], other, watch
