"""An instance as an exact cover, which remembers the board that it lies on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tilesat.cover.exact_cover import ExactCover, Supply
from tilesat.errors import InputError
from tilesat.model import Cell, Instance, Piece, Tile, Tiling
from tilesat.model.arrays import Array, as_lists, take_rows


def supplies_of(instance: Instance) -> list[Supply]:
    """Return the supply of each piece."""
    return [Supply(piece.least, piece.most, piece.weight) for piece in instance.pieces]


@dataclass(frozen=True, eq=False)
class Placements(ExactCover):
    """Item ``i`` is ``cells[i]``, an option is a placement, and its kind is its piece.

    Cells are in reading order; placements by piece, then orientation, then ``position``, which is
    the corner of the bounding box. Exports number their variables in this order.
    """

    instance: Instance
    cells: Array  # Shape (n_items, ndim).
    orientation: Array  # Shape (n_options,): an index into the piece's orientations.
    position: Array  # Shape (n_options, ndim).

    def __len__(self) -> int:
        return self.n_options

    @property
    def pieces(self) -> tuple[Piece, ...]:
        """The piece of each kind."""
        return self.instance.pieces

    @property
    def all_tiles(self) -> Tiling:
        """Every placement, in the order of the options."""
        return self.tiles_in_order(np.arange(self.n_options))

    @cached_property
    def tiles(self) -> dict[int, Tile]:
        """The tile of each variable. Variable ``j + 1`` stands for option ``j``."""
        return dict(enumerate(self.all_tiles, 1))

    @cached_property
    def _variables(self) -> dict[Tile, int]:
        return {tile: variable for variable, tile in self.tiles.items()}

    @cached_property
    def _covering(self) -> dict[Cell, list[int]]:
        start, options = self.by_item
        cells = map(tuple, self.cells.tolist())
        return dict(zip(cells, as_lists(start, options + 1), strict=True))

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

    def tiling(self, options: Sequence[int] | Array) -> Tiling:
        """Return the chosen placements as a tiling, in the order of their first items."""
        chosen = np.asarray(options, np.int64)
        first_items = self.items[self.start[chosen]]
        return self.tiles_in_order(chosen[np.argsort(first_items)])

    def tiles_in_order(self, options: Array) -> Tiling:
        """Return some placements as a tiling, in the order in which they are given."""
        start, items = take_rows(self.start, self.items, options)
        names = [piece.name for piece in self.pieces]
        return Tiling.from_arrays(names, self.kind[options], start, self.cells[items])

    def reordered(self, order: Array) -> Placements:
        return replace(super().reordered(order), cells=self.cells[order])

    def only(self, options: Array) -> Placements:
        """Return the cover with just these placements. It must have no constraints or spares."""
        start, items = take_rows(self.start, self.items, options)
        return replace(
            self,
            start=start,
            items=items,
            kind=self.kind[options],
            amount=self.amount[options],
            orientation=self.orientation[options],
            position=self.position[options],
        )
