"""A cover's constraints, as a packing that is being changed stands towards them."""

import itertools

import numpy as np

from tilesat.cover.exact_cover import ExactCover
from tilesat.model.arrays import Array, owners, starts_of, take_rows


class Bounds:
    """The *load* of each constraint, which is the number of its literals that are true."""

    def __init__(self, cover: ExactCover) -> None:
        constraints = cover.constraints
        literals = np.fromiter(itertools.chain(*(each.literals for each in constraints)), np.int64)
        numbers = owners(starts_of(np.array([len(each.literals) for each in constraints], int)))
        self._least = np.array([each.least for each in constraints], np.int64)
        self._most = np.array([each.most for each in constraints], np.int64)
        self._load = np.bincount(numbers[literals < 0], minlength=len(constraints))
        # Option j has the entries from ``start[j]`` on: each a constraint, and what j adds to it.
        options = np.abs(literals) - 1
        by_option = np.argsort(options, kind="stable")
        self._start = starts_of(np.bincount(options, minlength=cover.n_options))
        self._entries = np.arange(len(literals))
        self._constraint = numbers[by_option]
        self._change = np.sign(literals)[by_option]

    @property
    def breaches(self) -> int:
        """By how much the loads are out of their bounds, in all."""
        shortfalls = np.maximum(0, self._least - self._load)
        excesses = np.maximum(0, self._load - self._most)
        return int(shortfalls.sum() + excesses.sum())

    def count(self, options: Array, times: int) -> None:
        """Note that some options are laid, or with ``times`` of -1 that they are lifted."""
        _, entries = take_rows(self._start, self._entries, options)
        np.add.at(self._load, self._constraint[entries], times * self._change[entries])

    def allow(self, options: Array) -> Array:
        """Say of each option whether it could be laid without taking a load past its bound."""
        start, entries = take_rows(self._start, self._entries, options)
        numbers = self._constraint[entries]
        bound = np.where(self._change[entries] > 0, self._most[numbers], self._least[numbers])
        is_at_bound = (self._load[numbers] - bound) * self._change[entries] >= 0
        allowed: Array = np.bincount(owners(start)[is_at_bound], minlength=len(options)) == 0
        return allowed
