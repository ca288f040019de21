"""An exact cover that is a problem by itself: it has named items, and lies on no board."""

from __future__ import annotations

import hashlib
import itertools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tilesat.cover.colours import colours_of
from tilesat.cover.exact_cover import Constraint, ExactCover, Supply
from tilesat.model import Instance, Tiling
from tilesat.model.arrays import Array, starts_of
from tilesat.model.problem import ProblemBase


class Item(NamedTuple):
    """From ``least`` to ``most`` of the chosen options hold the item.

    ``primary`` is Knuth's word: in DLX text, such an item is listed before the bar.
    """

    name: str
    least: int
    most: int
    primary: bool


@dataclass(frozen=True, eq=False, repr=False)
class NamedCover(ExactCover, ProblemBase):
    """Each of the ``options`` lists some of the ``named_items`` by number, in increasing order.

    ``option_colours`` is empty, or has for each option the colour of each of its items or ``""``.

    A result gives a solution as a `Tiling`, in which a chosen option is a tile named by its number
    from 1, and named item ``i`` is the cell ``(0, i)``.
    """

    named_items: tuple[Item, ...]
    options: tuple[tuple[int, ...], ...]
    name: str
    option_colours: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def of(
        cls,
        items: Sequence[Item],
        options: Sequence[Sequence[int]],
        name: str,
        colours: Sequence[Mapping[int, str]] = (),
    ) -> NamedCover:
        """Return the cover of some items and options, and the ``colours`` that each gives to items.

        A named item whose ``most`` is 1, and that never has a colour, is *simple*. It becomes an
        item of the exact cover, and one with another ``most`` becomes a constraint. An option
        without a simple item gets an optional item to itself, so that no option is empty.
        """
        in_order = tuple(tuple(sorted(option)) for option in options)
        coloured = {number for own in colours for number in own}
        option_colours = tuple(
            tuple([own.get(number, "") for number in option])
            for option, own in zip(in_order, colours if coloured else (), strict=False)
        )
        given = [
            [pair for pair in zip(option, own, strict=True) if pair[0] in coloured]
            for option, own in zip(in_order, option_colours, strict=False)
        ]
        simple = [n for n, item in enumerate(items) if item.most == 1 and n not in coloured]
        cover_item = {number: at for at, number in enumerate(simple)}
        required = [bool(items[number].least) for number in simple]
        rows = []
        for option in in_order:
            row = [cover_item[number] for number in option if number in cover_item]
            if not row:
                row.append(len(required))
                required.append(False)
            rows.append(row)
        return cls(
            required=np.array(required, bool),
            start=starts_of(np.array([*map(len, rows)], np.int64)),
            items=np.fromiter(itertools.chain.from_iterable(rows), np.int64),
            kind=np.zeros(len(rows), np.int64),
            amount=np.ones(len(rows), np.int64),
            supplies=[Supply()],
            constraints=_constraints(items, in_order),
            named_items=tuple(items),
            options=in_order,
            name=name,
            colours=colours_of(given) if coloured else None,
            option_colours=option_colours,
        )

    @cached_property
    def digest(self) -> str:
        bounds = [(item.least, item.most) for item in self.named_items]
        # The tag "bare" is part of every stored digest, so it must not change.
        parts = ["bare", bounds, self.options]
        content = json.dumps([*parts, self.option_colours] if self.colours else parts)
        return hashlib.sha256(content.encode()).hexdigest()[:32]

    def tiling(self, options: Sequence[int] | Array) -> Tiling:
        """Return some chosen options as a result holds them."""
        return Tiling(
            (str(option + 1), [(0, item) for item in self.options[option]])
            for option in sorted(options)
        )

    def words_of(self, option: int) -> list[str]:
        """Return an option as the names of its items, each with any colour after a colon."""
        names = [self.named_items[item].name for item in self.options[option]]
        if not self.colours:
            return names
        pairs = zip(names, self.option_colours[option], strict=True)
        return [f"{name}:{colour}" if colour else name for name, colour in pairs]

    def item_names(self, tiling: Tiling) -> list[list[str]]:
        """Return the chosen options, each as its `words_of`."""
        return [self.words_of(int(tile.piece) - 1) for tile in tiling]

    def solution_to_json(self, tiling: Tiling) -> dict[str, Any]:
        return {"tiling": tiling.to_json(), "options": self.item_names(tiling)}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NamedCover) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<Exact cover of {len(self.named_items)} items by {len(self.options)} options>"


#: What a question is about.
Problem = Instance | NamedCover


def _constraints(items: Sequence[Item], options: Sequence[Sequence[int]]) -> list[Constraint]:
    """Return a constraint for each item that is not simple, on the options that hold it.

    Bounds are cut down to the number of those options, or one more for an unreachable ``least``.
    """
    holders: dict[int, list[int]] = {n: [] for n, item in enumerate(items) if item.most != 1}
    for variable, option in enumerate(options, 1):
        for number in holders.keys() & option:
            holders[number].append(variable)
    return [
        Constraint(own, min(items[number].least, len(own) + 1), min(items[number].most, len(own)))
        for number, own in holders.items()
    ]
