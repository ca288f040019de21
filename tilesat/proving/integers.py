"""Whole numbers inside a proof, in the order encoding, and the clauses that say z = x + y."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tilesat.model.arrays import Array, owners, starts_of
from tilesat.proving.draft import FALSE, TRUE, Draft


class Integers(NamedTuple):
    """Numbers, one at each index, that lie from ``low`` to ``high``.

    The literal "at least low + 1" is ``first``, and those for higher values count up from it.
    """

    low: Array
    high: Array
    first: Array

    @classmethod
    def zeros(cls, count: int) -> Integers:
        """Return so many constants 0, as a table to `put` other numbers into."""
        return cls(*np.zeros((3, count), np.int64))

    @classmethod
    def of_bits(cls, variables: Array) -> Integers:
        """Return the numbers that are 1 if their variable is true. It may be `FALSE`."""
        is_variable = variables != FALSE
        return cls(np.zeros_like(variables), is_variable.astype(np.int64), variables * is_variable)

    def take(self, which: Array) -> Integers:
        """Return some of the numbers."""
        return Integers(*(column[which] for column in self))

    def put(self, where: Array, others: Integers) -> None:
        """Replace some of the numbers."""
        for column, values in zip(self, others, strict=True):
            column[where] = values

    def plus(self, constants: Array) -> Integers:
        """Return the numbers with constants added, which takes no new variables."""
        return Integers(self.low + constants, self.high + constants, self.first)

    def negated(self) -> Integers:
        """Return the negatives. "-x is at least -t" says that x is not at least t + 1."""
        last = self.first + (self.high - self.low - 1)
        return Integers(-self.high, -self.low, -last)

    def at_least(self, values: Array) -> Array:
        """Return the literal "at least that value" of each number."""
        literals = self.first + (values - self.low - 1)
        return np.select([values <= self.low, values > self.high], [TRUE, FALSE], literals)

    def values(self) -> tuple[Array, Array]:
        """Return an index and a value for each value of each number."""
        start = starts_of(self.high - self.low + 1)
        index = owners(start)
        return index, self.low[index] + np.arange(len(index)) - start[index]

    def literals(self) -> Array:
        """Return the literals of each number as a row, with `FALSE` to fill it."""
        spans = (self.high - self.low)[:, None]
        offsets = np.arange(spans.max(initial=0))
        return np.where(offsets < spans, self.first[:, None] + offsets, FALSE)


def define_sums(draft: Draft, x: Integers, y: Integers) -> Integers:
    """Return new numbers that are defined as x + y, and claim that their literals are in order."""
    low = x.low + y.low
    high = x.high + y.high
    start = starts_of(high - low)
    sums = Integers(low, high, draft.new_variables(int(start[-1])) + start[:-1])
    scope = draft.new_scopes(np.hstack([x.literals(), y.literals(), sums.literals()]))

    index, rows = _sum_clauses(sums, x, y)
    defined = rows[:, 0]
    order = np.lexsort([defined < 0, np.abs(defined)])
    draft.add(rows[order], scope[index[order]], is_definition=True)

    index, value = sums.values()
    each = sums.take(index)
    draft.add(np.column_stack([-each.at_least(value + 1), each.at_least(value)]), scope[index])
    return sums


def claim_sums(draft: Draft, z: Integers, x: Integers, y: Integers, scope: Array) -> None:
    """Claim that z = x + y, with a scope for each index."""
    index, rows = _sum_clauses(z, x, y)
    order = np.argsort(index, kind="stable")
    draft.add(rows[order], scope[index[order]])


def _sum_clauses(z: Integers, x: Integers, y: Integers) -> tuple[Array, Array]:
    """Return the clauses for z = x + y, each with its index, and with the literal of z first."""
    index_up, rows_up = _lower_bounds(z, x, y)
    index_down, rows_down = _lower_bounds(z.negated(), x.negated(), y.negated())
    return np.append(index_up, index_down), np.vstack([rows_up, rows_down])


def _lower_bounds(z: Integers, x: Integers, y: Integers) -> tuple[Array, Array]:
    """Return the clauses "x >= s and y >= t imply z >= s + t", each with its index."""
    index, s = x.values()
    pair, t = y.take(index).values()
    index, s = index[pair], s[pair]
    conclusion = z.take(index).at_least(s + t)
    rows = np.column_stack([conclusion, -x.take(index).at_least(s), -y.take(index).at_least(t)])
    return index, rows
