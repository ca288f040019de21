"""What a short argument is about: the board that is left once the forced tiles are down."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from tilesat.cover.placements import Placements
from tilesat.model import Array, Tiling
from tilesat.model.arrays import as_lists, owners
from tilesat.proving.draft import Draft, padded


class Region(NamedTuple):
    """A connected set of ``cells``, in reading order, which are these ``items`` of the cover."""

    items: Array
    cells: Array
    #: By variable, the placements that can still be laid and lie within the region: each as the
    #: numbers of its cells in the region.
    placements: dict[int, list[int]]
    #: For each cell, the variables of all the placements on it.
    covering: list[list[int]]


class Remainder:
    """A board less some forced tiles, each of which is the only way left to cover some cell."""

    def __init__(self, cover: Placements, forced: Tiling) -> None:
        self.cover = cover
        start, options = cover.by_item
        self._covering = as_lists(start, options + 1)
        self._items = as_lists(cover.start, cover.items)
        self._forced = [cover.variable(tile.piece, tile.cells) for tile in forced]
        #: For each cell, whether no forced tile covers it.
        self.is_free = np.ones(cover.n_items, bool)
        for variable in self._forced:
            self.is_free[self._items[variable - 1]] = False
        #: For each placement, whether it can still be laid.
        self.fits = self.sums(~self.is_free) == 0

    def sums(self, values: Array) -> Array:
        """Return for each placement the sum of the values of its cells."""
        totals = np.zeros(self.cover.n_options, np.int64)
        np.add.at(totals, owners(self.cover.start), values[self.cover.items])
        return totals

    def claim_forced(self, draft: Draft) -> None:
        """Claim that each forced tile is laid, and that no placement which overlaps it is."""
        for variable in self._forced:
            nearby = {x for item in self._items[variable - 1] for x in self._covering[item]}
            units = [[variable], *([-other] for other in sorted(nearby - {variable}))]
            scope = draft.new_scopes(padded([sorted(nearby)]))
            draft.add(padded(units), scope.repeat(len(units)))

    def regions_around(self, is_marked: Array) -> Iterator[Region]:
        """Yield the connected parts of what some cells and the placements on them cover."""
        touches = self.fits & (self.sums(is_marked) > 0)
        is_near = is_marked.copy()
        is_near[self.cover.items[touches[owners(self.cover.start)]]] = True
        grid = np.zeros(self.cover.instance.board.size, bool)
        grid[tuple(self.cover.cells.T)] = is_near
        labels, n_parts = ndimage.label(grid)
        part_of_item = labels[tuple(self.cover.cells.T)]
        for part in range(1, n_parts + 1):
            yield self._region(np.flatnonzero(part_of_item == part), touches)

    def _region(self, items: Array, is_wanted: Array) -> Region:
        number = {item: place for place, item in enumerate(items.tolist())}
        covering = [self._covering[item] for item in number]
        variables = sorted({x for on_cell in covering for x in on_cell if is_wanted[x - 1]})
        placements = {x: [number[item] for item in self._items[x - 1]] for x in variables}
        return Region(items, self.cover.cells[items], placements, covering)
