"""The exact cover: the problem that stands between geometry and the general solvers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from tilesat.cover.colours import Colours
from tilesat.model.arrays import Array, owners, take_rows, transpose


class Supply(NamedTuple):
    """How often the options of one *kind* may be chosen, and the weight of each in a count.

    A kind is a group of options with a common supply. On a board, it is one piece's placements.
    """

    least: int = 0
    most: int | None = None
    weight: int = 1

    @property
    def unlimited(self) -> bool:
        """Whether any number will do."""
        return self.least == 0 and self.most is None


class Multiplicity(NamedTuple):
    """The options of one kind must add up to an amount from ``least`` to ``most``."""

    kind: int
    least: int
    most: int


class Constraint(NamedTuple):
    """From ``least`` to ``most`` of the literals are true.

    Literal ``j + 1`` says that option ``j`` is chosen, and its negative that it is not. A literal
    is repeated only in a cover folded by a symmetry.
    """

    literals: Sequence[int]
    least: int
    most: int


class Spare(NamedTuple):
    """An option that a maximal packing must have no room for.

    Its items may all stay free only if its kind is used up, or if a constraint forbids it. In
    ``forbidden_by``, ``t + 1`` stands for constraint ``t`` being at its upper bound, and
    ``-(t + 1)`` for that constraint being at its lower bound.
    """

    kind: int
    items: tuple[int, ...]
    forbidden_by: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class ExactCover:
    """Choose options so that each required item is in exactly one, and no item is in two.

    Option ``j`` holds ``items[start[j]:start[j + 1]]``, and takes ``amount[j]`` from
    ``supplies[kind[j]]``. The amount is 1, except in a cover folded by a symmetry.
    """

    required: Array  # A Boolean for each item.
    start: Array
    items: Array
    kind: Array
    amount: Array
    supplies: Sequence[Supply]
    #: Further bounds on which options are chosen together, such as those of rules.
    constraints: Sequence[Constraint] = field(default=(), kw_only=True)
    #: Further items that options may share, if they give them the same colour.
    colours: Colours | None = field(default=None, kw_only=True)
    #: If only maximal packings are wanted: the options that must not fit in.
    spares: Sequence[Spare] = field(default=(), kw_only=True)
    #: If a cheapest solution is wanted: what each option costs.
    costs: Sequence[int] = field(default=(), kw_only=True)
    #: For a count by the copies of a piece: how many of them each option stands for.
    marks: Array | None = field(default=None, kw_only=True)

    @property
    def n_items(self) -> int:
        """The number of items."""
        return len(self.required)

    @property
    def n_options(self) -> int:
        """The number of options."""
        return len(self.kind)

    @cached_property
    def by_item(self) -> tuple[Array, Array]:
        """The options of each item, as ``(start, flat)``: ``flat[start[i]:start[i + 1]]``."""
        return transpose(self.start, self.items, self.n_items)

    @cached_property
    def multiplicities(self) -> list[Multiplicity]:
        """The supplies that can bind, with their bounds cut down to what there is room for.

        A ``least`` that cannot be reached becomes one more than the room, so it exceeds ``most``.
        """
        multiplicities = []
        for kind, supply in enumerate(self.supplies):
            if supply.unlimited:
                continue
            room = self._room_for(kind)
            most = room if supply.most is None else min(supply.most, room)
            can_bind = supply.least > 0 or most < room
            # A packing may be maximal because a kind is used up, so that kind must be counted.
            can_run_out = bool(self.spares) and most == supply.most
            if can_bind or can_run_out:
                multiplicities.append(Multiplicity(kind, min(supply.least, room + 1), most))
        return multiplicities

    def _room_for(self, kind: int) -> int:
        """Return a bound on the amount that the options of a kind can add up to."""
        own = self.kind == kind
        lengths = np.diff(self.start)[own]
        # At best, all items go to options with the greatest amount per item.
        by_items = (self.n_items * self.amount[own] // lengths).max(initial=0)
        by_options = self.amount[own].sum()
        return int(min(by_items, by_options))

    def literals_of(self, kind: int) -> list[int]:
        """Return the variables of one kind, each repeated by its amount."""
        own = np.flatnonzero(self.kind == kind)
        literals: list[int] = np.repeat(own + 1, self.amount[own]).tolist()
        return literals

    def options_in(self, model: Sequence[int]) -> Array:
        """Return the options that a model, given as its true literals, chooses."""
        chosen = {literal - 1 for literal in model if 0 < literal <= self.n_options}
        return np.array(sorted(chosen), np.int64)

    def is_solved_by(self, options: Array) -> bool:
        """Say whether some options cover the items, and keep every multiplicity and constraint."""
        if not self.has_items_covered_by(options):
            return False
        for kind, least, most in self.multiplicities:
            of_kind = options[self.kind[options] == kind]
            if not least <= self.amount[of_kind].sum() <= most:
                return False
        true_variables = set((options + 1).tolist())
        for literals, least, most in self.constraints:
            n_true = sum((abs(x) in true_variables) == (x > 0) for x in literals)
            if not least <= n_true <= most:
                return False
        return True

    def has_items_covered_by(self, options: Array) -> bool:
        """Say whether some options hold each required item once, and no item twice."""
        if self.colours and not self.colours.agree(options):
            return False
        _, items = take_rows(self.start, self.items, options)
        times_held = np.bincount(items, minlength=self.n_items)
        return bool((times_held >= self.required).all() and (times_held <= 1).all())

    def weight_of(self, options: Sequence[int] | Array) -> int:
        """Return the product of the weights of some options."""
        weights = (self.supplies[self.kind[j]].weight ** int(self.amount[j]) for j in options)
        return math.prod(weights)

    def reordered(self, order: Array) -> Self:
        """Return the cover whose item ``i`` is the present item ``order[i]``."""
        new_number = np.argsort(order)
        renumbered = new_number[self.items]
        # Give each option its own range of numbers, so that one sort orders every option's items.
        offsets = owners(self.start) * self.n_items
        items = np.sort(renumbered + offsets) - offsets
        spares = [
            spare._replace(items=tuple(new_number[list(spare.items)].tolist()))
            for spare in self.spares
        ]
        return replace(self, required=self.required[order], items=items, spares=spares)
