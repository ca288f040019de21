"""A bare exact-cover problem: items and options, with no geometry."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from tilesat.arguments import settle
from tilesat.model.board import Board
from tilesat.model.instance import Instance
from tilesat.model.piece import Piece
from tilesat.model.tiling import Tiling


class Item(NamedTuple):
    """From ``least`` to ``most`` of the chosen options hold the item."""

    name: str
    least: int
    most: int
    primary: bool


class BareCover(Instance):
    """Each of the ``options`` is the numbers of some ``items``, in increasing order.

    So that a solution can be a `Tiling`, item ``i`` is the cell ``(0, i)``, and a chosen option is
    a tile whose name is the option's number, from 1.
    """

    items: tuple[Item, ...]
    options: tuple[tuple[int, ...], ...]

    def __init__(self, items: Sequence[Item], options: Sequence[Sequence[int]], name: str) -> None:
        super().__init__(Board((1, len(items))), Piece("option", [(0, 0)]), name=name)
        settle(self, items=tuple(items), options=tuple(tuple(sorted(o)) for o in options))

    @property
    def demands(self) -> frozenset[str]:
        return frozenset({"bare"})

    @cached_property
    def digest(self) -> str:
        bounds = [(item.least, item.most) for item in self.items]
        return hashlib.sha256(json.dumps(["bare", bounds, self.options]).encode()).hexdigest()[:32]

    def named(self, tiling: Tiling) -> list[list[str]]:
        """Return the chosen options, each as the names of its items."""
        return [[self.items[item].name for _, item in tile.cells] for tile in tiling]

    def fault(self, tiling: Tiling) -> str | None:
        """Return why some tiles are no solution, or ``None``."""
        held, chosen = Counter[int](), set()
        for name, cells in tiling:
            number = int(name) if name.isdecimal() and len(name) < 20 else 0
            if not 0 < number <= len(self.options) or number in chosen:
                return f"there is no option {name!r:.40}, or it is chosen twice"
            if cells != tuple((0, item) for item in self.options[number - 1]):
                return f"option {number} does not hold the items {[*map(list, cells)]}"
            chosen.add(number)
            held.update(self.options[number - 1])
        for number, item in enumerate(self.items):
            if not item.least <= held[number] <= item.most:
                return f"item {item.name} is in {held[number]} of the chosen options"
        return None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BareCover) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<Exact cover of {len(self.items)} items by {len(self.options)} options>"
