"""Replace a cover's constraints by more items and options, since the searches take no constraints.

A search lets an option count towards one multiplicity, and only by being chosen. Any further part
that option ``j`` has in a constraint is played by a *proxy*, which is an added option. A proxy for
"not ``j``" shares a new required item with ``j``, so exactly one of the two is chosen. A proxy for
``j`` is in turn the negation of a proxy for "not ``j``". The given options thus determine all the
proxies, and the number of solutions stays the same.
"""

import itertools
from collections import Counter
from dataclasses import replace

import numpy as np

from tilesat.cover.exact_cover import Constraint, ExactCover, Supply
from tilesat.model.arrays import as_lists, starts_of


def without_constraints(cover: ExactCover) -> ExactCover:
    """Return a cover with as many solutions and no constraints. The given options come first."""
    if not cover.constraints:
        return cover
    growing = _GrowingCover(cover)
    for constraint in cover.constraints:
        growing.impose(constraint)
    grown = growing.finished()
    colours = cover.colours.of_options(np.arange(grown.n_options)) if cover.colours else None
    return replace(grown, colours=colours)


class _GrowingCover:
    """An exact cover as lists, to which items, options and kinds can be added."""

    def __init__(self, cover: ExactCover) -> None:
        self.rows = as_lists(cover.start, cover.items)
        self.required = cover.required.tolist()
        self.kinds = cover.kind.tolist()
        self.amounts = cover.amount.tolist()
        self.supplies = list(cover.supplies)
        self.uncounted_kind = self._add_kind(Supply())
        #: For some options, the uncounted proxy that stands for their negation.
        self.negations: dict[int, int] = {}

    def impose(self, constraint: Constraint) -> None:
        """Add an item that says what a constraint says, or else a kind with the same bounds."""
        literals, least, most = constraint
        times = Counter(literals)
        is_impossible = least > most or most < 0
        are_distinct_options = len(times) == len(literals) and all(x > 0 for x in literals)
        if is_impossible:
            self._add_item([], required=True)  # No option covers it, so there is no solution.
        elif most == 1 and are_distinct_options:
            self._add_item([literal - 1 for literal in literals], required=least > 0)
        else:
            kind = self._add_kind(Supply(max(0, least), most))
            for literal, amount in times.items():
                self._count(literal, kind, amount)

    def _count(self, literal: int, kind: int, amount: int) -> None:
        """Let a literal that is true take an amount from the supply of a kind."""
        option = abs(literal) - 1
        if literal < 0:
            self._add_negation(option, kind, amount)
        elif self.supplies[self.kinds[option]].unlimited:
            # The option counts towards nothing yet, so it needs no proxy.
            self.kinds[option] = kind
            self.amounts[option] = amount
        else:
            if option not in self.negations:
                self.negations[option] = self._add_negation(option, self.uncounted_kind, 1)
            self._add_negation(self.negations[option], kind, amount)

    def _add_negation(self, option: int, kind: int, amount: int) -> int:
        """Add a proxy that is chosen just when an option is not, and return it."""
        proxy = len(self.rows)
        self.rows.append([])
        self.kinds.append(kind)
        self.amounts.append(amount)
        self._add_item([option, proxy], required=True)
        return proxy

    def _add_item(self, options: list[int], *, required: bool) -> None:
        for option in options:
            self.rows[option].append(len(self.required))
        self.required.append(required)

    def _add_kind(self, supply: Supply) -> int:
        self.supplies.append(supply)
        return len(self.supplies) - 1

    def finished(self) -> ExactCover:
        return ExactCover(
            required=np.array(self.required, bool),
            start=starts_of(np.array([*map(len, self.rows)], np.int64)),
            items=np.fromiter(itertools.chain.from_iterable(self.rows), np.int64),
            kind=np.array(self.kinds, np.int64),
            amount=np.array(self.amounts, np.int64),
            supplies=self.supplies,
        )
