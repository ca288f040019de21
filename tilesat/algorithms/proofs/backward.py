"""Trim a SAT solver's proof and find its hints, by backward checking with the core first.

This is the method of Heule, Hunt and Wetzler's drat-trim. A *lemma* is a clause that the solver has
learnt. The *core* is the clauses that the refutation is known to need. A forward pass adds and
deletes clauses as the solver did, until unit propagation meets a conflict. The backward pass undoes
that. It checks a lemma only if it is in the core, and adds the clauses used to the core.
Propagation tries the core's clauses first, which keeps the core small.

A literal is *fixed* if the clauses present imply it by propagation alone. A fixed literal that is
used gets a step of its own, so that its derivation is not repeated in the hints of every lemma.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tilesat.algorithms.jit import bare_kernel, int64
from tilesat.algorithms.subroutines import inline, subroutine
from tilesat.errors import WrongAnswer
from tilesat.model.arrays import Array, starts_of

#: A clause's *tier* says which lists hold its watches. The last two have no lists.
_CORE, _SPARE, _UNWATCHED, _DELETED = range(4)
#: Where a clause's name and its tier lie in the store, counted from its first literal.
_NAME, _TIER = -2, -1
#: In place of a clause. No clause begins at 0.
_NO_CLAUSE = 0
#: The kernel returns after writing about so many numbers, so that Ctrl-C is heard.
_BATCH = 1 << 20
#: From `_check_backwards`, in place of an event: a lemma does not follow.
_FAILED = -2


class _State(NamedTuple):
    """A clause is known by the place of its first literal in ``store``, and ends at a 0.

    Its first two literals are watched. Invariant: once propagation is done, a clause watches a
    false literal only if it has a true one, which was fixed by no later event.
    """

    store: Array
    #: In order of time: a clause to add, or the negative of one to delete.
    events: Array
    #: For each event, how many literals were fixed before it.
    fixed_before: Array
    #: The watches of a literal in a tier are ``watches[tier, first[literal]:end[tier, literal]]``.
    #: Each is a clause and a *blocker*: a literal that, if true, spares a look at the clause.
    watches: Array
    first: Array
    end: Array
    true: Array
    #: The true literals, in the order in which they were set.
    trail: Array
    #: For each variable: the clause that set it, and the name of its unit clause if it is fixed.
    reason: Array
    unit: Array
    #: For each variable, whether the step that is being written has met it; and a list of those.
    met: Array
    met_list: Array
    #: For each name, whether it is in the core.
    needed: Array
    output: Array


def refutation_steps(clauses: Array, n_premises: int, events: Array) -> tuple[Array, Array]:
    """Return the steps that derive the empty clause, backwards, and the premises that they need.

    Each of the ``clauses`` ends in 0 and repeats no literal. The first ``n_premises`` are taken on
    trust. ``events`` has the name of each clause when it is added, and its negative when it is
    deleted. The premises are returned as a Boolean for each.

    >>> clauses = np.array([1, 2, 0, 1, -2, 0, -1, 2, 0, -1, -2, 0, 1, 0])
    >>> steps, needed = refutation_steps(clauses, 4, np.arange(1, 6))
    >>> steps[::-1].tolist()
    [5, 1, 0, 1, 2, 0, 8, 2, 0, 5, 3, 0, 6, 0, 8, 5, 4, 0]
    """
    state = _initial_state(clauses, events)
    steps = np.concatenate(list(_steps(state, n_premises)))
    return steps, state.needed[1 : n_premises + 1]


def _initial_state(clauses: Array, events: Array) -> _State:
    """Return a state in which no clause has been added yet."""
    lengths = np.diff(np.flatnonzero(clauses == 0), prepend=-1)
    n_clauses = len(lengths)
    names = np.arange(1, n_clauses + 1)
    headers = np.column_stack([names, np.full(n_clauses, _UNWATCHED)])
    starts = starts_of(lengths)[:-1]
    store = np.insert(clauses.astype(np.int32), starts.repeat(2), headers.ravel())
    places = starts + 2 * names

    n_variables = int(np.abs(clauses).max())
    n_literals = 2 * n_variables + 1
    # A literal's list has room for all the clauses that hold it, so it never has to grow.
    occurrences = np.bincount(clauses[clauses != 0] % n_literals, minlength=n_literals)
    first = starts_of(occurrences)
    longest_step = 2 * n_variables + 4
    return _State(
        store=store,
        events=np.sign(events) * places[np.abs(events) - 1],
        fixed_before=np.zeros(len(events), np.int64),
        watches=np.empty((2, first[-1], 2), np.int32),
        first=first[:-1],
        end=np.tile(first[:-1], (2, 1)),
        true=np.zeros(n_literals, np.bool_),
        trail=np.zeros(n_variables + 1, np.int32),
        reason=np.zeros(n_variables + 1, np.int32),
        unit=np.zeros(n_variables + 1, np.int32),
        met=np.zeros(n_variables + 1, np.bool_),
        met_list=np.zeros(n_variables + 1, np.int32),
        # The names go on with one for the empty clause, and one for each variable's unit clause.
        needed=np.zeros(n_clauses + 2 + n_variables, np.bool_),
        output=np.empty(_BATCH + longest_step, np.int32),
    )


def _steps(s: _State, n_premises: int) -> Iterator[Array]:
    """Make both passes, and yield the steps in batches."""
    empty_clause = len(s.needed) - len(s.unit)
    event, n_fixed, written = _run_forwards(s, empty_clause)
    if written == 0:
        raise WrongAnswer("the solver's proof does not reach the empty clause")
    yield s.output[:written].copy()
    while event >= 0:
        event, n_fixed, written = _check_backwards(s, n_premises, empty_clause, event, n_fixed)
        if event == _FAILED:
            raise WrongAnswer("a lemma of the solver's proof does not follow")
        yield s.output[:written].copy()


@bare_kernel
def _run_forwards(s: _State, empty_clause: int) -> tuple[int, int, int]:
    """Play the events up to the first conflict, and write the last step of the proof.

    Return that event, the number of fixed literals, and the length of the step, or 0 for none.
    """
    n_fixed = int64(0)
    for event, clause in enumerate(s.events):
        s.fixed_before[event] = n_fixed
        if clause < 0:
            if s.store[-clause + _TIER] == _SPARE:
                s.store[-clause + _TIER] = _DELETED
            else:
                s.events[event] = _NO_CLAUSE  # There is nothing to undo later.
            continue
        top, conflict = _add(s, clause, n_fixed)
        for literal in s.trail[n_fixed:top]:
            reason = s.reason[abs(literal)]
            is_unit_clause = s.store[reason + 1] == 0
            own_name = s.store[reason + _NAME]
            s.unit[abs(literal)] = own_name if is_unit_clause else empty_clause + abs(literal)
        n_fixed = top
        if conflict != _NO_CLAUSE:
            _watch_afresh(s, event)
            no_literals = s.store[:0]
            written = _write_step(
                s, empty_clause, no_literals, conflict, n_fixed, n_fixed, int64(0)
            )
            return event, n_fixed, written
    return 0, 0, 0


@subroutine
def _add(s: _State, clause: int, n_fixed: int) -> tuple[int, int]:
    """Add a clause, and propagate. Return the number of fixed literals, and any conflict."""
    n_open = 0  # So many literals, which are not false, have been moved to the front.
    place = clause
    while s.store[place] != 0:
        literal = s.store[place]
        if s.true[literal]:
            return n_fixed, _NO_CLAUSE  # It is satisfied for as long as it is present.
        if not s.true[-literal]:
            s.store[place] = s.store[clause + n_open]
            s.store[clause + n_open] = literal
            n_open += 1
        place += 1
    if n_open == 0:
        return n_fixed, clause
    if n_open == 1:
        return _propagate(s, n_fixed, _set(s, s.store[clause], clause, n_fixed))
    _watch(s, clause, _SPARE)
    return n_fixed, _NO_CLAUSE


@subroutine
def _watch_afresh(s: _State, last_event: int) -> None:
    """Rid the lists of deleted clauses, which would otherwise be there twice once they return."""
    for literal in range(len(s.first)):
        s.end[_SPARE, literal] = s.first[literal]
    for clause in s.events[: last_event + 1]:
        if clause > 0 and s.store[clause + _TIER] == _SPARE:
            _watch(s, clause, _SPARE)


@bare_kernel
def _check_backwards(
    s: _State, n_premises: int, empty_clause: int, event: int, n_fixed: int
) -> tuple[int, int, int]:
    """Undo events until a batch is written. Return as `_run_forwards` does, with the next event."""
    written = int64(0)
    while event >= 0 and written < _BATCH:
        clause = s.events[event]
        if n_fixed > s.fixed_before[event]:
            n_fixed -= 1
            written = _unfix(s, empty_clause, n_fixed, written)
            continue
        if clause < 0:
            is_in_core = s.needed[s.store[-clause + _NAME]]
            _watch(s, -clause, _CORE if is_in_core else _SPARE)
        elif clause > 0:
            s.store[clause + _TIER] = _DELETED
            name = s.store[clause + _NAME]
            if name > n_premises and s.needed[name]:
                written = _check(s, clause, n_fixed, written)
                if written < 0:
                    return _FAILED, 0, 0
        event -= 1
    return event, n_fixed, written


@subroutine
def _unfix(s: _State, empty_clause: int, last: int, written: int) -> int:
    """Take back the last fixed literal, and write its unit clause if that is a step of its own."""
    variable = abs(s.trail[last])
    name = int64(s.unit[variable])
    if name > empty_clause and s.needed[name]:
        literals = s.trail[last : last + 1]
        written = _write_step(s, name, literals, int64(s.reason[variable]), last, last, written)
    s.true[s.trail[last]] = False
    s.unit[variable] = 0
    return written


@subroutine
def _check(s: _State, lemma: int, n_fixed: int, written: int) -> int:
    """Make a lemma false, propagate, and write its step. Return -1 if there is no conflict."""
    top = n_fixed
    end = lemma
    while s.store[end] != 0:
        if not s.true[-s.store[end]]:
            top = _set(s, -s.store[end], _NO_CLAUSE, top)
        end += 1
    top, conflict = _propagate(s, n_fixed, top)
    if conflict == _NO_CLAUSE:
        return -1
    name = int64(s.store[lemma + _NAME])
    written = _write_step(s, name, s.store[lemma:end], conflict, n_fixed, top, written)
    for literal in s.trail[n_fixed:top]:
        s.true[literal] = False
    return written


@subroutine
def _write_step(
    s: _State, name: int, literals: Array, conflict: int, n_fixed: int, top: int, written: int
) -> int:
    """Write a step backwards, with the clauses behind a conflict as hints, and make them core.

    ``trail[n_fixed:top]`` is what followed from making the step's ``literals`` false.
    """
    n_met = int64(0)
    for literal in literals:
        s.met[abs(literal)] = True
        s.met_list[n_met] = abs(literal)
        n_met += 1
    s.output[written] = 0
    s.output[written + 1] = s.store[conflict + _NAME]
    written += 2
    n_met = _use(s, conflict, n_met)
    for place in range(top - 1, n_fixed - 1, -1):
        variable = abs(s.trail[place])
        reason = int64(s.reason[variable])
        if s.met[variable] and reason != _NO_CLAUSE:
            s.output[written] = s.store[reason + _NAME]
            written += 1
            n_met = _use(s, reason, n_met)
    for variable in s.met_list[len(literals) : n_met]:
        if s.unit[variable] != 0:
            s.needed[s.unit[variable]] = True
            s.output[written] = s.unit[variable]
            written += 1
    for variable in s.met_list[:n_met]:
        s.met[variable] = False
    s.output[written] = 0
    for literal in literals:
        written += 1
        s.output[written] = literal
    s.output[written + 1] = name
    return written + 2


@subroutine
def _use(s: _State, clause: int, n_met: int) -> int:
    """Put a clause into the core, and note its variables. Return how many have been met."""
    s.needed[s.store[clause + _NAME]] = True
    if s.store[clause + _TIER] == _SPARE:
        _watch(s, clause, _CORE)
    while s.store[clause] != 0:
        variable = abs(s.store[clause])
        if not s.met[variable]:
            s.met[variable] = True
            s.met_list[n_met] = variable
            n_met += 1
        clause += 1
    return n_met


@subroutine
def _propagate(s: _State, done: int, top: int) -> tuple[int, int]:
    """Propagate ``trail[done:top]``. Return the trail's new length, and any clause that is false.

    Spare clauses get a turn, for one literal, only when the core has nothing more to give.
    """
    done_in_core = done
    conflict = int64(_NO_CLAUSE)
    while done < top and conflict == _NO_CLAUSE:
        if done_in_core < top:
            tier, false = _CORE, -s.trail[done_in_core]
            done_in_core += 1
        else:
            tier, false = _SPARE, -s.trail[done]
            done += 1
        top, conflict = _visit_watches(s, tier, false, top)
    return top, conflict


@inline
def _visit_watches(s: _State, tier: int, false: int, top: int) -> tuple[int, int]:
    """Visit the clauses of a tier that watch a false literal. Return as `_propagate` does."""
    store, true, watches = s.store, s.true, s.watches[tier]
    place, end = s.first[false], s.end[tier, false]
    conflict = int64(_NO_CLAUSE)
    while place < end:
        if true[watches[place, 1]]:
            place += 1
            continue
        clause = watches[place, 0]
        if store[clause + _TIER] == tier:
            other = store[clause] ^ store[clause + 1] ^ false
            watches[place, 1] = other
            if true[other]:
                place += 1
                continue
            spare = clause + 2
            while true[-store[spare]]:  # The 0 at the end is never true.
                spare += 1
            literal = store[spare]
            if literal == 0:  # All but the other watched literal are false.
                if true[-other]:
                    conflict = clause
                    break
                top = _set(s, other, clause, top)
                place += 1
                continue
            store[clause], store[clause + 1], store[spare] = other, literal, false
            watches[s.end[tier, literal], 0] = clause
            watches[s.end[tier, literal], 1] = other
            s.end[tier, literal] += 1
        # The watch has moved, or its clause has left this tier.
        end -= 1
        watches[place, 0] = watches[end, 0]
        watches[place, 1] = watches[end, 1]
    s.end[tier, false] = end
    return top, conflict


@inline
def _set(s: _State, literal: int, reason: int, top: int) -> int:
    """Make a literal true, and return the new length of the trail."""
    s.true[literal] = True
    s.reason[abs(literal)] = reason
    s.trail[top] = literal
    return top + 1


@inline
def _watch(s: _State, clause: int, tier: int) -> None:
    """Move a clause into a tier. Its watches in any other are dropped when they are next seen."""
    s.store[clause + _TIER] = tier
    for side in range(2):
        literal = s.store[clause + side]
        s.watches[tier, s.end[tier, literal], 0] = clause
        s.watches[tier, s.end[tier, literal], 1] = s.store[clause + 1 - side]
        s.end[tier, literal] += 1
