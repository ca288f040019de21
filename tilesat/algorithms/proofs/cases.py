"""Justify clauses that each follow from a few nearby ones, by unit propagation and by cases.

Each clause has a *scope*: the few variables that its proof may set. So it costs the same however
large the formula is. There are two kinds of clause.

A *claim* follows from the earlier clauses. It is made false, and propagated. If that meets no
conflict, the scope's first open variable is made true, and so on until there is one. That refuted
*case* becomes a lemma, which then sets the variable false.

A *definition* is about a new variable, which comes first in it. It is justified as a resolution
asymmetric tautology (RAT): each resolvent on that variable follows by propagation. A variable's
definitions stand together, with the positive ones first.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tilesat.algorithms.jit import bare_kernel, int64
from tilesat.algorithms.subroutines import inline, subroutine
from tilesat.errors import WrongAnswer
from tilesat.model.arrays import Array, starts_of

#: In place of a clause, as a conflict or as the reason for a literal. No clause begins at 0.
_NO_CLAUSE = 0
#: The reason for a literal that was set to open a case.
_CASE = -1
#: The kernel returns after writing about so many numbers, so that Ctrl-C is heard.
_BATCH = 1 << 20
#: The room for the lemmas of one claim.
_SCRATCH = 1 << 22
#: In place of the length of the output: the clause could not be justified.
_FAILED = -1


class Scoped(NamedTuple):
    """Clauses, each ending in 0, with the number of a scope for each that is to be justified."""

    clauses: Array
    #: For each clause: its scope, or -1 for a premise; and whether it is a definition.
    scope: Array
    is_definition: Array
    #: Scope i is ``variables[scope_start[i]:scope_start[i + 1]]``.
    scope_start: Array
    variables: Array


class _State(NamedTuple):
    """A clause is known by the place of its first literal in ``store``, just after its name.

    The store ends with room for the lemmas of the claim at hand. These are stored as whole steps.
    """

    store: Array
    #: The place of each clause, and then that of the first lemma.
    places: Array
    #: The clauses that hold a literal are ``holders[first[literal]:end[literal]]``, in order.
    holders: Array
    first: Array
    end: Array
    #: For each literal, the first clause that holds it alone.
    unit: Array
    true: Array
    #: The true literals, in the order in which they were set.
    trail: Array
    #: For each variable: the clause that set it, whether it is in the scope at hand, and whether
    #: the conflict at hand depends on it.
    reason: Array
    in_scope: Array
    met: Array
    #: For each clause's name, and for each lemma of the claim at hand: whether a later step uses
    #: it.
    needed: Array
    lemma_needed: Array
    lemma_places: Array
    #: What `_analyse` finds: hints from the last to the first, and the literals that were assumed.
    hints: Array
    assumed: Array
    output: Array


def local_steps(scoped: Scoped, needed: Array, first_free_name: int) -> Array:
    """Return, backwards, the steps for the ``needed`` clauses and for all that those need.

    ``needed`` has a Boolean for each clause. Lemmas are named from ``first_free_name`` up.
    """
    state = _initial_state(scoped, needed)
    return np.concatenate([np.zeros(0, np.int32), *_steps(state, scoped, first_free_name)])


def _initial_state(scoped: Scoped, needed: Array) -> _State:
    clauses = scoped.clauses
    lengths = np.diff(np.flatnonzero(clauses == 0), prepend=-1) - 1
    names = np.arange(1, len(lengths) + 1)
    store = np.insert(clauses.astype(np.int32), starts_of(lengths + 1)[:-1], names)
    places = starts_of(lengths + 2) + 1

    n_variables = int(max(np.abs(clauses).max(), scoped.variables.max(initial=0)))
    n_literals = 2 * n_variables + 1
    columns = clauses[clauses != 0] % n_literals
    rows = np.ones(len(columns), np.bool_), columns, starts_of(lengths)
    by_literal = sparse.csr_array(rows, shape=(len(lengths), n_literals)).tocsc()
    unit = np.full(n_literals, len(store) + _SCRATCH)
    unit_places = places[:-1][lengths == 1]
    np.minimum.at(unit, store[unit_places], unit_places)

    def for_each_variable(dtype: type) -> Array:
        return np.zeros(n_variables + 2, dtype)

    return _State(
        store=np.concatenate([store, np.zeros(_SCRATCH, np.int32)]),
        places=places,
        holders=places[by_literal.indices],
        first=by_literal.indptr[:-1].astype(np.int64),
        end=by_literal.indptr[1:].astype(np.int64),
        unit=unit,
        true=np.zeros(n_literals, np.bool_),
        trail=for_each_variable(np.int32),
        reason=for_each_variable(np.int64),
        in_scope=for_each_variable(np.bool_),
        met=for_each_variable(np.bool_),
        needed=np.append(False, needed),
        lemma_needed=np.zeros(_SCRATCH, np.bool_),
        lemma_places=np.zeros(_SCRATCH, np.int64),
        hints=for_each_variable(np.int32),
        assumed=for_each_variable(np.int32),
        output=np.empty(_BATCH + 2 * _SCRATCH, np.int32),
    )


def _steps(s: _State, scoped: Scoped, free_name: int) -> Iterator[Array]:
    """Yield the steps in batches."""
    name = len(scoped.scope)
    while name > 0:
        name, free_name, written = _justify_backwards(s, scoped, name, free_name)
        if written == _FAILED:
            raise WrongAnswer(f"clause {name} of the derivation does not follow")
        yield s.output[:written].copy()


@bare_kernel
def _justify_backwards(
    s: _State, scoped: Scoped, name: int, free_name: int
) -> tuple[int, int, int]:
    """Write a batch from a clause downwards. Return both names to go on with, and its length."""
    written = int64(0)
    while name > 0 and written < _BATCH:
        number = scoped.scope[name - 1]
        if s.needed[name] and number >= 0:
            scope = scoped.variables[scoped.scope_start[number] : scoped.scope_start[number + 1]]
            for variable in scope:
                s.in_scope[variable] = True
            clause = s.places[name - 1]
            if scoped.is_definition[name - 1]:
                written = _justify_definition(s, clause, scope, written)
            else:
                written, free_name = _justify_claim(s, clause, scope, written, free_name)
            if written == _FAILED:
                break
            for variable in scope:
                s.in_scope[variable] = False
        name -= 1
    return name, free_name, written


@subroutine
def _justify_claim(
    s: _State, claim: int, scope: Array, written: int, free_name: int
) -> tuple[int, int]:
    """Write a claim's step and its lemmas. Return the output's length, and the next free name."""
    top = _assume_false(s, claim, int64(0))
    top, conflict = _start_propagation(s, claim, scope, top)
    n_lemmas = 0
    s.lemma_places[0] = s.places[-1]
    while True:
        if conflict == _NO_CLAUSE:
            variable = _first_open(s, scope)
            if variable == 0:
                return _FAILED, free_name
            top, conflict = _propagate(s, claim, top, _set(s, variable, _CASE, top))
            continue
        n_hints, n_assumed, last_case = _analyse(s, conflict, top)
        if last_case < 0:  # The conflict depends on no case, and so proves the claim.
            break
        lemma = s.lemma_places[n_lemmas]
        if lemma + n_assumed + n_hints + 3 > len(s.store):
            return _FAILED, free_name
        s.store[lemma - 1] = free_name + n_lemmas
        n_lemmas += 1
        s.lemma_places[n_lemmas] = _store_lemma(s, lemma, n_assumed, n_hints) + 1
        refuted = s.trail[last_case]
        top = _undo(s, last_case, top)
        top, conflict = _propagate(s, claim, top, _set(s, -refuted, lemma, top))
    _undo(s, int64(0), top)

    s.output[written] = 0
    written = _write_hints(s, s.hints[:n_hints], written + 1, free_name)
    written = _write_clause(s, claim, written)
    for number in range(n_lemmas - 1, -1, -1):
        if s.lemma_needed[number]:
            s.lemma_needed[number] = False
            lemma = s.lemma_places[number]
            hints = s.store[_end_of(s, lemma) + 1 : s.lemma_places[number + 1] - 1]
            s.output[written] = 0
            written = _write_hints(s, hints, written + 1, free_name)
            written = _write_clause(s, lemma, written)
    return written, free_name + n_lemmas


@subroutine
def _justify_definition(s: _State, definition: int, scope: Array, written: int) -> int:
    """Write a definition's step. Its hints name each clause to resolve with, by a negative name."""
    pivot = s.store[definition]
    size = _assume_false(s, definition, int64(0))
    s.output[written] = 0
    written += 1
    for place in range(s.end[-pivot] - 1, s.first[-pivot] - 1, -1):
        partner = s.holders[place]
        name = s.store[partner - 1]
        if partner > definition or not s.needed[name]:
            continue
        is_tautology = False
        for literal in s.store[partner + 1 : _end_of(s, partner)]:
            is_tautology |= s.true[literal]
        if not is_tautology:
            top = _assume_false(s, partner + 1, size)
            top, conflict = _start_propagation(s, definition, scope, top)
            if conflict == _NO_CLAUSE:
                return _FAILED
            n_hints, _, _ = _analyse(s, conflict, top)
            written = _write_hints(s, s.hints[:n_hints], written, len(s.needed))
            _undo(s, size, top)
        s.output[written] = -name
        written += 1
    _undo(s, int64(0), size)
    return _write_clause(s, definition, written)


@subroutine
def _start_propagation(s: _State, limit: int, scope: Array, top: int) -> tuple[int, int]:
    """Set the scope's unit clauses, and propagate the whole trail. Return as `_propagate` does."""
    for variable in scope:
        for literal in (int64(variable), int64(-variable)):
            unit = s.unit[literal]
            if unit < limit and s.true[-literal]:
                return top, unit
            if unit < limit and not s.true[literal]:
                top = _set(s, literal, unit, top)
    return _propagate(s, limit, int64(0), top)


@subroutine
def _propagate(s: _State, limit: int, done: int, top: int) -> tuple[int, int]:
    """Propagate ``trail[done:top]`` within the scope, by the clauses that lie before ``limit``.

    Return the trail's new length, and any clause that is false.
    """
    while done < top:
        false = -s.trail[done]
        done += 1
        for clause in s.holders[s.first[false] : s.end[false]]:
            if clause >= limit:
                break
            place = _next_not_false(s, clause)
            literal = s.store[place]
            if literal == 0:
                return top, clause
            if s.true[literal] or not s.in_scope[abs(literal)]:
                continue
            if s.store[_next_not_false(s, place + 1)] == 0:
                top = _set(s, literal, clause, top)
    return top, _NO_CLAUSE


@subroutine
def _analyse(s: _State, conflict: int, top: int) -> tuple[int, int, int]:
    """Trace a conflict back to what was assumed, and fill ``hints`` and ``assumed``.

    Return their lengths, and the place on the trail of the last case that is to blame, or -1.
    """
    s.hints[0] = s.store[conflict - 1]
    n_hints, n_assumed, last_case = 1, 0, -1
    _meet(s, conflict)
    for place in range(top - 1, -1, -1):
        variable = abs(s.trail[place])
        if not s.met[variable]:
            continue
        reason = s.reason[variable]
        if reason > 0:
            s.hints[n_hints] = s.store[reason - 1]
            n_hints += 1
            _meet(s, reason)
        else:
            s.assumed[n_assumed] = s.trail[place]
            n_assumed += 1
        if reason == _CASE:
            last_case = max(last_case, place)
        s.met[variable] = False
    return n_hints, n_assumed, last_case


@inline
def _store_lemma(s: _State, place: int, n_assumed: int, n_hints: int) -> int:
    """Store the negation of what was ``assumed``, then 0, then the hints. Return where they end."""
    for literal in s.assumed[:n_assumed]:
        s.store[place] = -literal
        place += 1
    s.store[place] = 0
    for hint in s.hints[:n_hints]:
        place += 1
        s.store[place] = hint
    return place + 1


@subroutine
def _write_hints(s: _State, hints: Array, written: int, first_lemma: int) -> int:
    """Write some hints, and note that they are needed."""
    for hint in hints:
        if hint < first_lemma:
            s.needed[hint] = True
        else:
            s.lemma_needed[hint - first_lemma] = True
        s.output[written] = hint
        written += 1
    return written


@subroutine
def _write_clause(s: _State, clause: int, written: int) -> int:
    """Write a clause backwards, from its 0 to its name."""
    for place in range(_end_of(s, clause), clause - 2, -1):
        s.output[written] = s.store[place]
        written += 1
    return written


@subroutine
def _assume_false(s: _State, place: int, top: int) -> int:
    """Make the literals from a place to the end of their clause false."""
    for literal in s.store[place : _end_of(s, place)]:
        if not s.true[-literal]:
            top = _set(s, -literal, _NO_CLAUSE, top)
    return top


@inline
def _first_open(s: _State, scope: Array) -> int:
    """Return the first variable of a scope that has no value, or 0."""
    for variable in scope:
        if not s.true[variable] and not s.true[-variable]:
            return int(variable)
    return 0


@inline
def _next_not_false(s: _State, place: int) -> int:
    """Return the first place from one on whose literal is not false, or else that of the 0."""
    while s.true[-s.store[place]]:
        place += 1
    return place


@inline
def _end_of(s: _State, place: int) -> int:
    while s.store[place] != 0:
        place += 1
    return place


@inline
def _meet(s: _State, place: int) -> None:
    while s.store[place] != 0:
        s.met[abs(s.store[place])] = True
        place += 1


@inline
def _set(s: _State, literal: int, reason: int, top: int) -> int:
    """Make a literal true, and return the new length of the trail."""
    s.true[literal] = True
    s.reason[abs(literal)] = reason
    s.trail[top] = literal
    return top + 1


@inline
def _undo(s: _State, size: int, top: int) -> int:
    """Cut the trail back to a size, and return that."""
    for literal in s.trail[size:top]:
        s.true[literal] = False
    return size
