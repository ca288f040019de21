"""The exact-cover form, which stands between geometry and the general solvers."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from tilesat.errors import InputError
from tilesat.model import Cell, Instance, Piece, Tile, Tiling
from tilesat.model.arrays import Array, as_lists, owners, take_rows, transpose


class Multiplicity(NamedTuple):
    """The options of one kind must add up to an amount from ``least`` to ``most``."""

    kind: int
    least: int
    most: int


class Constraint(NamedTuple):
    """From ``least`` to ``most`` of the literals are true. Literal ``j + 1`` chooses option ``j``.

    A literal is repeated only in a cover folded by a symmetry.
    """

    literals: Sequence[int]
    least: int
    most: int


class Spare(NamedTuple):
    """A placement that a maximal packing must have no room for.

    Its items may all stay free only if its kind is used up, or if a constraint bars it. In
    ``bars``, ``t + 1`` stands for constraint ``t`` being at its most, and the negative for being at
    its least.
    """

    kind: int
    items: tuple[int, ...]
    bars: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class ExactCover:
    """Choose options so that each required item is in exactly one, and no item is in two.

    Option ``j`` holds ``items[start[j]:start[j + 1]]`` and stands for ``amount[j]`` copies of
    ``pieces[kind[j]]``. The amount is 1, except in a cover folded by a symmetry.
    """

    required: Array
    start: Array
    items: Array
    kind: Array
    amount: Array
    pieces: Sequence[Piece]
    to_block: Sequence[Spare] = field(default=(), kw_only=True)
    #: The rules.
    constraints: Sequence[Constraint] = field(default=(), kw_only=True)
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
        """``start`` and ``flat`` that list the options of each item."""
        return transpose(self.start, self.items, self.n_items)

    @cached_property
    def multiplicities(self) -> list[Multiplicity]:
        """The piece counts that can bind. ``most`` is cut down to what there is room for."""
        multiplicities = []
        lengths = np.diff(self.start)
        for kind, piece in enumerate(self.pieces):
            if piece.unlimited:
                continue
            own = self.kind == kind
            fits = self.n_items * self.amount[own] // lengths[own]
            room = min(int(fits.max(initial=0)), int(self.amount[own].sum()))
            most = room if piece.most is None else min(piece.most, room)
            if piece.least > 0 or most < room or (self.to_block and most == piece.most):
                multiplicities.append(Multiplicity(kind, min(piece.least, room + 1), most))
        return multiplicities

    def literals_of(self, kind: int) -> list[int]:
        """Return the variables of one kind, each repeated by its amount."""
        own = np.flatnonzero(self.kind == kind)
        literals: list[int] = np.repeat(own + 1, self.amount[own]).tolist()
        return literals

    def blocking(self) -> tuple[list[Constraint], list[list[int]]]:
        """Return what makes a packing maximal, as excuses and clauses.

        In the clauses, variable ``n_options + 1 + e`` may be true only if excuse ``e`` holds.
        """
        excuses: list[Constraint] = []

        @cache
        def excuse(kind: int | None, bar: int = 0) -> list[int]:
            if kind is not None:
                literals, least = self.literals_of(kind), self.pieces[kind].most
            else:
                own, low, high = self.constraints[abs(bar) - 1]
                literals, least = (
                    (list(own), high) if bar > 0 else ([-x for x in own], len(own) - low)
                )
            if least is None or least > len(literals):
                return []
            excuses.append(Constraint(literals, least, len(literals)))
            return [self.n_options + len(excuses)]

        covering = as_lists(*self.by_item) if self.to_block else []
        clauses = [
            sorted({j + 1 for item in items for j in covering[item]})
            + excuse(kind)
            + [variable for bar in bars for variable in excuse(None, bar)]
            for kind, items, bars in self.to_block
        ]
        return excuses, clauses

    def is_solved_by(self, options: Array) -> bool:
        """Say whether some options hold each required item once, and no item twice."""
        held = np.bincount(take_rows(self.start, self.items, options)[1], minlength=self.n_items)
        return bool(((self.required <= held) & (held <= 1)).all())

    def weight_of(self, options: Sequence[int] | Array) -> int:
        """Return the product of the weights of the pieces in some options."""
        return math.prod(self.pieces[self.kind[j]].weight ** int(self.amount[j]) for j in options)


@dataclass(frozen=True, eq=False)
class Placements(ExactCover):
    """An instance as an exact cover: item ``i`` is ``cells[i]``, and an option is a placement.

    Cells are in reading order; placements by piece, then orientation, then ``position``, which is
    the corner of the bounding box. Exports number their variables in this order.
    """

    instance: Instance
    cells: Array
    orientation: Array
    position: Array

    def __len__(self) -> int:
        return self.n_options

    @cached_property
    def tiles(self) -> dict[int, Tile]:
        """Each variable's tile."""
        return dict(enumerate(self.tiling(np.arange(self.n_options), in_order=True), 1))

    @cached_property
    def _variables(self) -> dict[Tile, int]:
        return {tile: variable for variable, tile in self.tiles.items()}

    @cached_property
    def _covering(self) -> dict[Cell, list[int]]:
        start, options = self.by_item
        return dict(zip(map(tuple, self.cells.tolist()), as_lists(start, options + 1), strict=True))

    def variable(self, piece: str, cells: Iterable[Sequence[int]]) -> int:
        """Return the variable that lays a piece on some cells."""
        own = sorted(Tile(piece, cells).cells)
        found = self._variables.get(Tile._make((piece, tuple(own))))
        if found is None:
            raise InputError(f"no placement lays {piece!r:.40} on {[*map(list, own)]}")
        return found

    def covering(self, cell: Sequence[int]) -> list[int]:
        """Return the variables of the placements on a cell. A hole has none."""
        return list(self._covering.get(tuple(cell), ()))

    def name(self, option: int) -> str:
        """Return a placement's name: ``W5/3@2,0`` is orientation 3 of W5 at row 2, column 0."""
        at = ",".join(map(str, self.position[option].tolist()))
        return f"{self.pieces[self.kind[option]].name}/{self.orientation[option]}@{at}"

    def tiling(self, options: Sequence[int] | Array, in_order: bool = False) -> Tiling:
        """Return the chosen placements as a tiling: in reading order, or ``in_order`` as given."""
        chosen = np.asarray(options, np.int64)
        if not in_order:
            chosen = chosen[np.argsort(self.items[self.start[chosen]])]
        start, items = take_rows(self.start, self.items, chosen)
        names = [piece.name for piece in self.pieces]
        return Tiling.from_arrays(names, self.kind[chosen], start, self.cells[items])

    def reordered(self, order: Array) -> Placements:
        """Return the cover whose item ``i`` is the present item ``order[i]``."""
        offsets = owners(self.start) * self.n_items  # They keep each option's items together.
        items = np.sort(np.argsort(order)[self.items] + offsets) - offsets
        return replace(self, cells=self.cells[order], required=self.required[order], items=items)

    def spares(self) -> list[Spare]:
        """Return every placement as something that a maximal packing must have no room for."""
        bars: list[list[int]] = [[] for _ in range(self.n_options)]
        for number, (literals, least, most) in enumerate(self.constraints, 1):
            for x in literals:
                if most < len(literals) if x > 0 else least > 0:
                    bars[abs(x) - 1].append(number if x > 0 else -number)
        rows = zip(self.kind.tolist(), as_lists(self.start, self.items), bars, strict=True)
        return [Spare(kind, tuple(items), tuple(own)) for kind, items, own in rows]
