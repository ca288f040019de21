"""Shuffle a problem's variables and constraints, so that a seed affects a solver that has none."""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np
from numpy.random import default_rng

from tilesat.encodings.cnf import Cnf
from tilesat.encodings.linear import LinearProgram, Row, Weighted

T = TypeVar("T")


class Shuffle:
    """New numbers for the variables 1 to ``n_variables``, and new orders. Seed 0 changes nothing.

    >>> shuffle = Shuffle(3, seed=1)
    >>> shuffle.restored(shuffle.literals([1, -3]))
    [1, -3]
    """

    def __init__(self, n_variables: int, seed: int) -> None:
        self._random = default_rng(seed) if seed else None
        #: The new number of each variable, by its old number. Entry 0 is unused.
        self.number = np.arange(n_variables + 1)
        if self._random is not None:
            self._random.shuffle(self.number[1:])

    def reordered(self, things: Iterable[T]) -> list[T]:
        """Return some things in another order."""
        listed = list(things)
        if self._random is None:
            return listed
        return [listed[at] for at in self._random.permutation(len(listed))]

    def literals(self, literals: Iterable[int]) -> list[int]:
        """Return some literals under their new numbers."""
        return [int(self.number[x]) if x > 0 else -int(self.number[-x]) for x in literals]

    def restored(self, model: Iterable[int]) -> list[int]:
        """Return a model under the old numbers, without any variables that a solver has added."""
        old = np.argsort(self.number).tolist()
        known = (x for x in model if abs(x) < len(old))
        return [old[x] if x > 0 else -old[-x] for x in known]

    def cnf(self, cnf: Cnf) -> Cnf:
        """Return the shuffled clauses."""
        if self._random is None:
            return cnf
        renumbered = (np.sign(block) * self.number[np.abs(block)] for block in cnf.blocks)
        return Cnf(cnf.n_variables, [self._random.permutation(block) for block in renumbered])

    def weighted(self, formula: Weighted) -> Weighted:
        """Return the shuffled hard and soft clauses."""
        soft = [(self.literals(clause), weight) for clause, weight in formula.soft]
        return Weighted(self.cnf(formula.hard), self.reordered(soft), formula.offset)

    def terms(self, coefficients: dict[int, int]) -> dict[int, int]:
        """Return a sum under the new numbers, sorted by them.

        LP readers number variables as they meet them, so the old order would undo the shuffle.
        """
        if self._random is None:
            return coefficients
        variables = self.literals(coefficients)
        return dict(sorted(zip(variables, coefficients.values(), strict=True)))

    def program(self, program: LinearProgram) -> LinearProgram:
        """Return the shuffled constraints."""
        rows = [Row(self.terms(row.terms), row.least, row.most) for row in program.rows]
        return LinearProgram(program.n_variables, self.reordered(rows))
