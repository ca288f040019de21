"""A SAT solver's own proof: the clauses that it learnt and deleted, in order."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tilesat.encodings.cnf import Cnf
from tilesat.model.arrays import Array, owners, starts_of

#: Stands for the ``d`` of a deletion while a proof is read. It is too large to be a literal.
_DELETION = 2**31 - 1


class Lemmas(NamedTuple):
    """Some ``clauses`` in one array, each ending in 0, and for each whether it is a deletion."""

    clauses: Array
    is_deletion: Array

    @classmethod
    def from_drup(cls, lines: Iterable[str]) -> Lemmas:
        """Read the lines of a proof whose steps all follow by unit propagation.

        >>> Lemmas.from_drup(["1 -2 0", "d 1 -2 0"]).is_deletion.tolist()
        [False, True, False]
        """
        # Some solvers leave out the empty clause.
        text = " ".join([*lines, "0"]).replace("d", str(_DELETION))
        numbers = np.fromstring(text, np.int32, sep=" ")
        is_mark = numbers == _DELETION
        return cls(numbers[~is_mark], is_mark[starts_of(lengths_of(numbers))[:-1]])

    def without_repeats(self) -> Lemmas:
        """Return them with no literal twice in one clause. A solver's own proof has none."""
        clause = owners(starts_of(lengths_of(self.clauses)))
        _, firsts = np.unique(clause * 2**32 + self.clauses, return_index=True)
        return self._replace(clauses=self.clauses[np.sort(firsts)])

    def renamed(self, literal_for: Array) -> Lemmas:
        """Return them with ``literal_for[v]`` in place of each variable v."""
        return self._replace(clauses=np.sign(self.clauses) * literal_for[np.abs(self.clauses)])

    def after(self, cnf: Cnf) -> Lemmas:
        """Return them with the clauses of a formula in front."""
        is_deletion = np.append(np.zeros(cnf.n_clauses, bool), self.is_deletion)
        return Lemmas(np.append(flattened(cnf), self.clauses), is_deletion)


def flattened(cnf: Cnf) -> Array:
    """Return a formula's clauses in one array, each ending in 0."""
    blocks = [np.pad(block, ((0, 0), (0, 1))).ravel() for block in cnf.blocks]
    return np.concatenate([np.zeros(0, np.int32), *blocks], dtype=np.int32)


def lengths_of(clauses: Array) -> Array:
    """Return the length of each clause, with its 0."""
    return np.diff(np.flatnonzero(clauses == 0), prepend=-1)


def deleted_clauses(clauses: Array, is_deletion: Array) -> Array:
    """Return for each deletion the number of the latest clause like it, or -1 if that has gone.

    Clauses are matched by a sum of random codes, so that the order of the literals does not matter.
    """
    largest = np.abs(clauses).max()
    codes = np.random.default_rng(0).integers(2**63, size=2 * largest + 1, dtype=np.uint64)
    hashes = np.add.reduceat(codes[clauses], starts_of(lengths_of(clauses))[:-1])
    order = np.argsort(hashes, kind="stable")
    earlier, later = order[:-1], order[1:]
    is_match = (hashes[earlier] == hashes[later]) & ~is_deletion[earlier]
    deleted = np.full(len(hashes), -1)
    deleted[later[is_match]] = earlier[is_match]
    return np.asarray(deleted[is_deletion])
