"""Plain backtracking from the first free cell, with two early exits that can be switched off.

``early_exit`` abandons a packing that cuts off a region whose area the pieces cannot make.
``kenyon`` serves problems with two bars. Once the search has passed the last hole, the uncovered
region has no holes, and Kenyon's linear-time method says whether it can be tiled.
"""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from scipy import ndimage

from tilesat.algorithms.peeling import Peeled, peel
from tilesat.algorithms.search.backtracking import Search, Stop
from tilesat.checking.arguments import areas
from tilesat.cover.gaps import strict
from tilesat.cover.orders import along_short_side
from tilesat.cover.placements import Placements
from tilesat.cover.placing import placements
from tilesat.model import Count, Enumerate, Instance, Solve, Tiling, Untileable, two_bars
from tilesat.model.arrays import Array, transpose
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.contract import Solver
from tilesat.solvers.native.kenyon import Kenyon


class Backtrack(Solver):
    """Solves, counts and lists by backtracking: the baseline for the cleverer searches."""

    name = "backtrack"
    summary = "bitfield backtracking from the first free cell, with early exits"
    features = frozenset({"weighted"})
    defaults: ClassVar = {
        "early_exit": Setting(True, "give up when a region is cut off whose area no pieces make"),
        "kenyon": Setting(True, "once the last hole is behind, ask kenyon about the rest"),
    }

    def tilings(self, instance: Instance, question: Enumerate, run: Run) -> Iterator[Tiling]:
        cover = _placed(instance, run)
        for search in self._stops(cover, run, {Stop.SOLUTION}):
            yield cover.tiling(search.chosen())

    def count(self, instance: Instance, question: Count, run: Run) -> int:
        cover = _placed(instance, run)
        if question.weighted:
            stops = self._stops(cover, run, {Stop.SOLUTION})
            return sum(cover.weight_of(search.chosen()) for search in stops)
        # The search counts solutions by itself, and so need only stop once, at the end.
        [search] = self._stops(cover, run, {Stop.END})
        return search.found

    def solve(self, instance: Instance, question: Solve, run: Run) -> Tiling | Untileable:
        cover = _placed(instance, run)
        for search in self._stops(cover, run, {Stop.SOLUTION, Stop.HOLES_PASSED}):
            start = cover.tiling(search.chosen())
            if search.stop == Stop.SOLUTION:
                return start
            rest = Kenyon().solve(instance.after(start), question, run)
            assert isinstance(rest, Tiling)
            return Tiling.join([start, rest])
        return self.exhausted()

    def _stops(self, cover: Placements, run: Run, wanted: set[Stop]) -> Iterator[Search]:
        """Run the search, and yield it whenever it pauses for one of the ``wanted`` reasons."""
        bars = two_bars(cover.instance) if self.settings["kenyon"] else None
        # Where cells are optional, a region of any area can be left.
        checks_areas = self.settings["early_exit"] and cover.required.all()
        never_reached = cover.n_items + 1
        with run.encoding():
            search = Search(
                strict(cover),
                links=_links(cover),
                makeable=_makeable(cover) if checks_areas else np.zeros(0, bool),
                past_holes=_past_holes(cover) if bars else never_reached,
                pause=Stop.SOLUTION in wanted,
            )
        grid = np.zeros(cover.instance.board.size, bool)
        with run.metering("nodes", lambda: search.nodes):
            while search.stop != Stop.END:
                search.resume()
                run.found(search.found)
                if bars and search.stop == Stop.HOLES_PASSED:
                    grid[tuple(cover.cells.T)] = search.free()
                    peeled, _ = peel(grid, bars.across, bars.down)
                    if peeled in (Peeled.OPEN_WORD, Peeled.STUCK):
                        search.abandon()
                        continue
                if search.stop in wanted:
                    yield search


def _placed(instance: Instance, run: Run) -> Placements:
    with run.encoding():
        return along_short_side(placements(instance))


def _makeable(cover: Placements) -> Array:
    """Return a Boolean for each area from 0 up: whether some pieces add up to that area."""
    n = cover.n_items
    bits = areas([piece.at_most() for piece in cover.pieces], n)
    packed = np.frombuffer(bits.to_bytes(n // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, bitorder="little").astype(bool)


def _links(cover: Placements) -> tuple[Array, Array]:
    """Return ``(start, flat)`` that list each cell's neighbours, for finding cut-off regions.

    The neighbours are the edges of a spanning tree of each placement. So no placement lies in two
    regions, even if its piece is disconnected or crosses a wrapped edge.
    """
    n = cover.n_items
    lengths = np.diff(cover.start)
    pairs = [np.zeros(0, np.int64)]  # The pair (a, b) is the number a * n + b.
    for length in np.unique(lengths).tolist():
        starts = cover.start[:-1][lengths == length]
        items = cover.items[starts[:, None] + np.arange(length)]  # A row for each placement.
        cells = cover.cells[items]  # Shape (placements, length, ndim).
        rows = np.arange(len(items))
        for at in range(1, length):  # Tie each cell to the nearest of those before it.
            distances = np.abs(cells[:, :at] - cells[:, at : at + 1]).sum(axis=2)
            nearest = items[rows, distances.argmin(axis=1)]
            pairs.append(items[:, at] * n + nearest)
            pairs.append(nearest * n + items[:, at])
    distinct_pairs = np.unique(np.concatenate(pairs))
    cell, neighbour = np.divmod(distinct_pairs, max(1, n))
    start, pairs_by_cell = transpose(np.arange(len(cell) + 1), cell, n)
    return start, neighbour[pairs_by_cell]


def _past_holes(cover: Placements) -> int:
    """Return a cell such that the rest has no holes once all before it are covered.

    In either reading order, a hole is open to the outside as soon as the cell diagonally before
    its first place is covered.
    """
    number = np.full(cover.instance.board.size, -1)
    number[tuple(cover.cells.T)] = np.arange(cover.n_items)
    is_off_board = np.pad(number < 0, 1, constant_values=True)
    labels, _ = ndimage.label(is_off_board, np.ones((3, 3)))
    # Without the padding, these are the places from (1, 1) on: each lines up with the entry of
    # ``diagonally_before`` that is one up and one to the left of it.
    in_hole = labels[2:-1, 2:-1] > 1  # The outside has the label 1.
    diagonally_before = number[:-1, :-1]
    return int(diagonally_before[in_hole].max(initial=-1)) + 1


SOLVER = Backtrack
