"""The exact-cover form, which stands between geometry and the general solvers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tilesat import limits
from tilesat.model import REQUIRED, Board, Instance, Piece, Shape, Tiling
from tilesat.model.arrays import Array, as_lists, owners, starts_of, take_rows, transpose


class Multiplicity(NamedTuple):
    """The options of one kind must add up to an amount from ``least`` to ``most``."""

    kind: int
    least: int
    most: int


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
    #: For maximal packings: (kind, items) that may all stay free only if the kind is used up.
    to_block: Sequence[tuple[int, Sequence[int]]] = field(default=(), kw_only=True)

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
        items = np.argsort(order)[self.items]
        items = items[np.lexsort((items, owners(self.start)))]
        return replace(self, cells=self.cells[order], required=self.required[order], items=items)

    def as_blockable(self) -> list[tuple[int, Sequence[int]]]:
        """Return every placement as the kind and items that a maximal packing must block."""
        return list(zip(self.kind.tolist(), as_lists(self.start, self.items), strict=True))


def placements(instance: Instance) -> Placements:
    """Return every way to lay one piece on the board. Tiles placed beforehand are not looked at.

    On a wrapped board a placement is its set of cells: a piece may not meet itself, and two
    positions that cover the same cells are one placement.

    >>> from tilesat.model.catalogue import named
    >>> cover = placements(Instance(Board((2, 3)), named("I2")))
    >>> cover.n_options, cover.name(6)
    (7, 'I2/1@0,2')
    """
    board = instance.board
    cells, number = np.argwhere(board.grid), board.numbering()
    shapes = [piece.orientations(board.ndim) for piece in instance.pieces]
    corners = [[_corners(board, shape) for shape in own] for own in shapes]
    total = sum(int(np.count_nonzero(fits)) for own in corners for fits in own)
    limits.enforce("placements", total, "the number of placements")

    blocks = [_lay(board, number, own, fits) for own, fits in zip(shapes, corners, strict=True)]
    counts = [len(items) for items, _, _ in blocks]
    none = np.zeros(0, np.int64)
    return Placements(
        required=board.grid[tuple(cells.T)] == REQUIRED,
        start=starts_of(np.repeat(np.array([p.area for p in instance.pieces], np.int64), counts)),
        items=np.concatenate([none, *(items.ravel() for items, _, _ in blocks)]),
        kind=np.repeat(np.arange(len(blocks)), counts),
        amount=np.ones(sum(counts), np.int64),
        pieces=instance.pieces,
        instance=instance,
        cells=cells,
        orientation=np.concatenate([none, *(orientation for _, orientation, _ in blocks)]),
        position=np.concatenate([cells[:0], *(position for _, _, position in blocks)]),
    )


def _corners(board: Board, shape: Shape) -> Array:
    """Return a boolean array over the positions at which the shape lies on cells only."""
    reach = np.max(shape, axis=0).tolist()
    room = [
        side if axis in board.wrap else side - reach[axis] for axis, side in enumerate(board.size)
    ]
    if min(room) <= 0:
        return np.zeros((0,) * board.ndim, bool)
    present = board.grid > 0
    if board.wrap:
        padding = [(0, reach[axis] * (axis in board.wrap)) for axis in range(board.ndim)]
        present = np.pad(present, padding, mode="wrap")
    fits = np.ones(room, bool)
    for cell in shape:
        fits &= present[tuple(slice(x, x + n) for x, n in zip(cell, room, strict=True))]
    return fits


def _lay(
    board: Board, number: Array, shapes: Sequence[Shape], corners: Sequence[Array]
) -> tuple[Array, Array, Array]:
    """Return the items (one placement a row), orientations and positions of one piece."""
    positions = [np.argwhere(fits) for fits in corners]
    orientation = np.repeat(np.arange(len(shapes)), [len(at) for at in positions])
    position = np.concatenate(positions)
    items = np.concatenate(
        [
            number[
                tuple(
                    (at[:, axis, None] + offsets) % max(1, board.size[axis])
                    for axis, offsets in enumerate(np.array(shape).T)
                )
            ]
            for shape, at in zip(shapes, positions, strict=True)
        ]
    )
    if not board.wrap:
        return items, orientation, position
    items.sort(axis=1)
    keep = np.sort(np.unique(items, axis=0, return_index=True)[1])
    keep = keep[(np.diff(items[keep], axis=1) > 0).all(axis=1)]
    return items[keep], orientation[keep], position[keep]
