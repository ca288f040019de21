"""A formula in conjunctive normal form, and the ways to add to it."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from tilesat.arguments import whole
from tilesat.encodings.cardinality import NATIVE, at_most
from tilesat.errors import InputError
from tilesat.model import Array

#: A formulation may ask for a constraint on every cell, so the clauses for "at most k of n" are
#: cached up to this n.
_MOST_CACHED_LITERALS = 64
#: Clauses become lists so many at a time, which spares the garbage collector.
_BATCH = 256

_cached_at_most = lru_cache(maxsize=64)(at_most)


class Cnf:
    """Clauses over the variables 1 to ``n_variables``.

    ``encoding`` says how "at most one" becomes clauses. Clauses of one length are kept together
    in a *block*, as the rows of an array.

    >>> cnf = Cnf(2)
    >>> cnf.exactly_one([1, 2])
    >>> cnf.add([-2, cnf.new_variable()])
    >>> sorted(cnf.clauses())
    [[-2, 3], [-1, -2], [1, 2]]
    """

    #: In `add_rows`, a literal that is always true. Its negative is always false.
    TRUE = 2**62

    def __init__(
        self, n_variables: int, blocks: Iterable[Array] = (), encoding: str = "pairwise"
    ) -> None:
        self.n_variables = n_variables
        self.encoding = encoding
        #: Under the native encoding: rows of literals, and how many in each may be true.
        self.natives: list[tuple[Array, int]] = []
        self._blocks = list(blocks)
        #: The clauses that were added one by one, and are in no block yet.
        self._loose: list[list[int]] = []

    @property
    def blocks(self) -> list[Array]:
        """The clauses, as arrays."""
        self._gather_loose()
        return self._blocks

    def pack(self) -> None:
        """Check the loose clauses, drop their repeated literals, and make one block a length."""
        without_repeats = (list(dict.fromkeys(clause)) for clause in self._loose)
        self._loose = sorted(without_repeats, key=len)
        self._gather_loose()

    def _gather_loose(self) -> None:
        """Make a block of each run of loose clauses that have one length."""
        runs = itertools.groupby(self._loose, key=len)
        self._loose = []
        self._blocks += [self._checked(list(run)) for _, run in runs]

    @property
    def n_clauses(self) -> int:
        """The number of clauses."""
        return sum(map(len, self.blocks))

    @property
    def has_empty_clause(self) -> bool:
        """Whether some clause is empty, which not every SAT solver can be told."""
        return any(len(block) > 0 and block.size == 0 for block in self.blocks)

    def clauses(self) -> Iterator[list[int]]:
        """Yield every clause."""
        return itertools.chain.from_iterable(
            block[start : start + _BATCH].tolist()
            for block in self.blocks
            for start in range(0, len(block), _BATCH)
        )

    def new_variable(self) -> int:
        """Return a fresh variable."""
        self.n_variables += 1
        return self.n_variables

    def new_variables(self, *shape: int) -> Array:
        """Return an array of fresh variables."""
        count = np.prod(shape, dtype=np.int64)
        fresh = self.n_variables + 1 + np.arange(count).reshape(shape)
        self.n_variables += fresh.size
        return fresh

    def add(self, clause: Iterable[int]) -> None:
        """Add one clause."""
        self._loose.append(list(clause))

    def add_block(self, clauses: Array) -> None:
        """Add each row of an array as a clause, unchecked."""
        self._blocks.append(clauses)

    def add_rows(self, clauses: Array) -> None:
        """Add each row of an array as a clause.

        A row that holds `TRUE` is dropped. So is each ``-TRUE``, which can thus pad a short row.
        """
        clauses = np.asarray(clauses)
        satisfied = (clauses == self.TRUE).any(axis=1)
        clauses = clauses[~satisfied]
        present = clauses != -self.TRUE
        lengths = present.sum(axis=1)
        for length in np.unique(lengths).tolist():
            rows = lengths == length
            block = clauses[rows][present[rows]].reshape(np.count_nonzero(rows), length)
            self._blocks.append(self._checked(block))

    def at_most_one(self, literals: Iterable[int]) -> None:
        """Let no two of the literals be true."""
        self.between(literals, 0, 1)

    def exactly_one(self, literals: Iterable[int]) -> None:
        """Let one of the literals be true, and no more."""
        self.between(literals, 1, 1)

    def between(self, literals: Iterable[int], least: int, most: int | None = None) -> None:
        """Let from ``least`` to ``most`` of the literals be true."""
        group = list(literals)
        least = whole(least, "least")
        most = len(group) if most is None else whole(most, "most")
        self._at_most_in_group(group, most)
        # At least ``least`` are true exactly if at most all the rest are false.
        self._at_most_in_group([-x for x in group], len(group) - least)

    def _at_most_in_group(self, group: list[int], bound: int) -> None:
        if bound == len(group) - 1:  # "Not all of them" is a single clause.
            self.add(-x for x in group)
        elif bound < len(group):
            self._at_most_in_rows(self._checked([group]), bound, self.encoding)

    def bound(self, groups: Array, least: int, most: int, encoding: str) -> None:
        """Let from ``least`` to ``most`` literals be true in each row of ``groups``."""
        self._at_most_in_rows(groups, most, encoding)
        if least == 1:
            self._blocks.append(groups)  # "At least one" is the row itself, as a clause.
        elif least > 1:
            self._at_most_in_rows(-groups, groups.shape[1] - least, encoding)

    def _at_most_in_rows(self, groups: Array, bound: int, encoding: str) -> None:
        n = groups.shape[1]
        if encoding == NATIVE and 0 < bound < n and not _repeats_a_variable(groups):
            self.natives.append((groups, bound))
        elif n <= _MOST_CACHED_LITERALS:
            self.stamp(_cached_at_most(n, bound, encoding), groups)
        else:
            self.stamp(at_most(n, bound, encoding), groups)

    def stamp(self, template: Sequence[Sequence[int]], groups: Array) -> None:
        """Add a copy of ``template`` for each row of ``groups``.

        The template's variables 1 to k stand for the row's k literals; its others become fresh.
        """
        copies, k = groups.shape
        highest = max((abs(x) for clause in template for x in clause), default=0)
        auxiliaries = self.new_variables(copies, max(0, highest - k))
        substitutes = np.hstack([groups, auxiliaries])
        for length, run in itertools.groupby(sorted(template, key=len), key=len):
            clauses = np.array(list(run), np.int64)
            # Shape (copies, clauses, length).
            stamped = substitutes[:, np.abs(clauses) - 1] * np.sign(clauses)
            self._blocks.append(stamped.reshape(copies * len(clauses), length))

    def _checked(self, rows: Any) -> Array:
        """Return some clauses of one length as a block, if they hold nothing but literals."""
        block = np.asarray(rows)
        is_integral = block.size == 0 or block.dtype.kind in "iu"
        if block.ndim != 2 or not is_integral:
            raise InputError(f"a clause is a list of whole numbers, not {rows[0]!r:.60}")
        block = block.astype(np.int64, copy=False)
        stray = (block == 0) | (np.abs(block) > self.n_variables)
        if stray.any():
            raise InputError(
                f"{block[stray][0]} is no literal: the variables are 1 to {self.n_variables}"
            )
        return block


def _repeats_a_variable(groups: Array) -> bool:
    """Say whether some row holds a variable twice."""
    variables = np.sort(np.abs(groups), axis=1)
    return bool((variables[:, 1:] == variables[:, :-1]).any())
