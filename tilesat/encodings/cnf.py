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

#: A formulation may ask for one small constraint a cell, so their clauses are remembered.
_SMALL_GROUP, _remembered = 64, lru_cache(maxsize=64)(at_most)


class Cnf:
    """Clauses over the variables 1 to ``n_variables``.

    ``encoding`` says how "at most one" becomes clauses. Clauses of one length are kept together,
    as the rows of an array.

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
        self.n_variables, self.encoding = n_variables, encoding
        #: Under the native encoding: rows of literals, and how many in each may be true.
        self.natives: list[tuple[Array, int]] = []
        self._blocks = list(blocks)
        self._loose: list[list[int]] = []

    @property
    def blocks(self) -> list[Array]:
        """The clauses, as arrays."""
        runs, self._loose = itertools.groupby(self._loose, key=len), []
        self._blocks += [self._checked(list(run)) for _, run in runs]
        return self._blocks

    def pack(self) -> None:
        """Check the clauses that were added one by one, drop repeated literals, and sort them."""
        self._loose = sorted((list(dict.fromkeys(clause)) for clause in self._loose), key=len)
        self._blocks = self.blocks

    @property
    def n_clauses(self) -> int:
        """The number of clauses."""
        return sum(map(len, self.blocks))

    @property
    def has_empty_clause(self) -> bool:
        """Whether some clause is empty, which not every SAT solver can be told."""
        return any(len(block) and not block.size for block in self.blocks)

    def clauses(self) -> Iterator[list[int]]:
        """Yield every clause. Lists are made in small batches, which spares the collector."""
        return itertools.chain.from_iterable(
            block[at : at + 256].tolist()
            for block in self.blocks
            for at in range(0, len(block), 256)
        )

    def new_variable(self) -> int:
        """Return a fresh variable."""
        self.n_variables += 1
        return self.n_variables

    def new_variables(self, *shape: int) -> Array:
        """Return an array of fresh variables."""
        fresh = self.n_variables + 1 + np.arange(np.prod(shape, dtype=np.int64)).reshape(shape)
        self.n_variables += fresh.size
        return fresh

    def add(self, clause: Iterable[int]) -> None:
        """Add one clause."""
        self._loose.append(list(clause))

    def add_block(self, clauses: Array) -> None:
        """Add each row of an array as a clause, unchecked."""
        self._blocks.append(clauses)

    def add_rows(self, clauses: Array) -> None:
        """Add each row of an array as a clause. Short rows are filled up with ``-TRUE``."""
        clauses = np.asarray(clauses)
        clauses = clauses[(clauses != self.TRUE).all(axis=1)]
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
        own = list(literals)
        n, least = len(own), whole(least, "least")
        for side, bound in (
            (own, n if most is None else whole(most, "most")),
            ([-x for x in own], n - least),
        ):
            if bound == n - 1:
                self.add(-x for x in side)
            elif bound < n:
                self._at_most(self._checked([side]), bound, self.encoding)

    def bound(self, groups: Array, least: int, most: int, encoding: str) -> None:
        """Bound the true literals in each row of ``groups``."""
        self._at_most(groups, most, encoding)
        if least == 1:
            self._blocks.append(groups)
        elif least > 1:
            self._at_most(-groups, groups.shape[1] - least, encoding)

    def _at_most(self, groups: Array, bound: int, encoding: str) -> None:
        n = groups.shape[1]
        if encoding == NATIVE and 0 < bound < n and np.diff(np.sort(np.abs(groups))).all():
            self.natives.append((groups, bound))
        else:
            template = _remembered if n <= _SMALL_GROUP else at_most
            self.stamp(template(n, bound, encoding), groups)

    def stamp(self, template: Sequence[Sequence[int]], groups: Array) -> None:
        """Add a copy of ``template`` for each row of ``groups``.

        The template's variables 1 to k stand for the row's k literals; its others become fresh.
        """
        copies, k = groups.shape
        extra = max([k, *(abs(x) for clause in template for x in clause)]) - k
        table = np.hstack([groups, self.new_variables(copies, extra)])
        for length, same in itertools.groupby(sorted(template, key=len), key=len):
            clauses = np.array(list(same), np.int64)
            stamped = table[:, np.abs(clauses) - 1] * np.sign(clauses)
            self._blocks.append(stamped.reshape(copies * len(clauses), length))

    def _checked(self, rows: Any) -> Array:
        block = np.asarray(rows)
        if block.ndim != 2 or (block.size and block.dtype.kind not in "iu"):
            raise InputError(f"a clause is a list of whole numbers, not {rows[0]!r:.60}")
        block = block.astype(np.int64, copy=False)
        if (stray := (block == 0) | (np.abs(block) > self.n_variables)).any():
            raise InputError(
                f"{block[stray][0]} is no literal: the variables are 1 to {self.n_variables}"
            )
        return block
