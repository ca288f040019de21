"""A proof in the making: the plain CNF, then definitions and claims that have no hints yet.

A derivation adds every clause that could be of use. Only those that the refutation turns out to
need are justified, and written.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from tilesat.algorithms.proofs.backward import refutation_steps
from tilesat.algorithms.proofs.cases import Scoped, local_steps
from tilesat.encodings.cnf import Cnf
from tilesat.errors import Declined
from tilesat.model.arrays import Array, starts_of
from tilesat.model.proof import Proof
from tilesat.proving.lemmas import Lemmas, deleted_clauses, flattened, lengths_of

#: A literal that always holds. A clause with it is dropped, and so is its negation from a clause.
TRUE = Cnf.TRUE
FALSE = -TRUE
#: A draft of so many clauses takes some gigabytes.
_MOST_CLAUSES = 20_000_000
#: The scope of a clause of the formula.
_NO_SCOPE = -1


class Draft:
    """Clauses that lead from a formula towards the empty clause.

    Each has a *scope*, as `algorithms.proofs.cases` explains: the variables that its justification
    may set, with those to split into cases first.
    """

    def __init__(self, cnf: Cnf) -> None:
        self.n_variables = cnf.n_variables
        self._cnf = cnf
        self._n_clauses = cnf.n_clauses
        self._clauses = [flattened(cnf)]
        self._scope = [np.full(cnf.n_clauses, _NO_SCOPE)]
        self._is_definition = [np.zeros(cnf.n_clauses, bool)]
        self._n_scopes = 0
        self._scope_sizes = [np.zeros(0, np.int64)]
        self._scope_variables = [np.zeros(0, np.int64)]

    def new_variables(self, count: int) -> int:
        """Return the first of some fresh variables."""
        self.n_variables += count
        return self.n_variables - count + 1

    def new_scopes(self, literals: Array) -> Array:
        """Return the number of a scope for each row of literals. Constants are left out."""
        variables = np.abs(literals)
        is_variable = variables != TRUE
        self._scope_sizes.append(is_variable.sum(axis=1))
        self._scope_variables.append(variables[is_variable])
        self._n_scopes += len(literals)
        return np.arange(self._n_scopes - len(literals), self._n_scopes)

    def add(self, rows: Array, scope: Array, *, is_definition: bool = False) -> None:
        """Add each row of literals as a claim or a definition, with the scope of that row."""
        is_open = ~(rows == TRUE).any(axis=1)
        ended = np.pad(rows[is_open], ((0, 0), (0, 1)))
        self._clauses.append(ended[ended != FALSE].astype(np.int32))
        self._scope.append(scope[is_open])
        self._is_definition.append(np.full(len(ended), is_definition))
        self._n_clauses += len(ended)
        if self._n_clauses > _MOST_CLAUSES:
            raise Declined(f"the derivation would take over {_MOST_CLAUSES:,} clauses")

    def concluded(self) -> Proof:
        """Return the proof of the first empty clause."""
        scoped = self._scoped()
        first_empty = np.flatnonzero(lengths_of(scoped.clauses) == 1)[0]
        if first_empty < self._cnf.n_clauses:  # The formula has it, for a cell that nothing covers.
            return Proof(np.array([self._cnf.n_clauses + 1, 0, first_empty + 1, 0], np.int32))
        needed = np.arange(self._n_clauses) == first_empty
        return self._renumbered(local_steps(scoped, needed, self._n_clauses + 1))

    def refuted_by(self, lemmas: Lemmas, n_bridges: int = 0) -> Proof:
        """Return the proof in which a solver's lemmas end the draft.

        The first ``n_bridges`` lemmas follow from the draft, and are what the solver was given
        beyond the formula. The others follow from those and the formula alone.
        """
        scoped = self._scoped()
        clauses = np.append(scoped.clauses, lemmas.clauses)
        is_deletion = np.append(np.zeros(self._n_clauses, bool), lemmas.is_deletion)
        events = np.arange(1, len(is_deletion) + 1)
        events[is_deletion] = -(deleted_clauses(clauses, is_deletion) + 1)
        # Past the bridges, the draft's own clauses would only slow propagation down.
        drafted = np.arange(self._cnf.n_clauses, self._n_clauses) + 1
        events = np.insert(events, self._n_clauses + n_bridges, -drafted)
        steps, needed = refutation_steps(clauses, self._n_clauses, events[events != 0])
        if needed[self._cnf.n_clauses :].any():
            first_free_name = max(self._n_clauses, int(steps.max())) + 1
            steps = np.append(steps, local_steps(scoped, needed, first_free_name))
        return self._renumbered(steps)

    def _scoped(self) -> Scoped:
        return Scoped(
            clauses=np.concatenate(self._clauses),
            scope=np.concatenate(self._scope),
            is_definition=np.concatenate(self._is_definition),
            scope_start=starts_of(np.concatenate(self._scope_sizes)),
            variables=np.concatenate(self._scope_variables, dtype=np.int32),
        )

    def _renumbered(self, backwards: Array) -> Proof:
        """Return some steps in order, with new clauses and variables numbered without gaps."""
        numbers = backwards[::-1].copy()
        is_zero = numbers == 0
        is_hint = np.logical_xor.accumulate(is_zero)  # After an odd number of zeros.
        ends = np.flatnonzero(is_zero)[1::2]
        name_places = np.append(0, ends[:-1] + 1)
        is_literal = ~is_hint
        is_literal[name_places] = False

        literals = numbers[is_literal]
        is_used = np.bincount(np.abs(literals), minlength=self.n_variables + 1) > 0
        is_used[: self._cnf.n_variables + 1] = True
        new_variable = np.cumsum(is_used, dtype=np.int32) - 1
        numbers[is_literal] = np.sign(literals) * new_variable[np.abs(literals)]

        names = numbers[~is_literal]
        new_name = np.arange(np.abs(names).max() + 1, dtype=np.int32)
        new_name[numbers[name_places]] = self._cnf.n_clauses + 1 + np.arange(len(name_places))
        numbers[~is_literal] = np.sign(names) * new_name[np.abs(names)]
        return Proof(numbers)


def padded(rows: Sequence[Sequence[int]]) -> Array:
    """Return lists of literals as the rows of an array, with `FALSE` to fill the short ones."""
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    table = np.full((len(rows), lengths.max(initial=0)), FALSE)
    is_filled = np.arange(table.shape[1]) < lengths[:, None]
    table[is_filled] = np.fromiter(itertools.chain.from_iterable(rows), np.int64)
    return table
