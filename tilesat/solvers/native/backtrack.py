"""Plain backtracking from the first free cell, with two early exits that can be switched off.

``early_exit`` abandons a packing that cuts off a region whose area the pieces cannot make.
``kenyon`` asks the linear-time method about what is left of a bar problem, once the last hole is
behind.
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
    """The baseline against which the cleverer searches are measured."""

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
        """Yield the search at each stop that is wanted, and not cut off by an exit."""
        bars = two_bars(cover.instance) if self.settings["kenyon"] else None
        with run.encoding():
            exit_on = self.settings["early_exit"]
            search = Search(
                strict(cover),
                _links(cover),
                _makeable(cover) if exit_on else np.zeros(0, bool),
                _past_holes(cover) if bars else cover.n_items + 1,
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
    """Say for each area whether the pieces can make it. Any can be left if cells are optional."""
    n = cover.n_items
    if not cover.required.all():
        return np.zeros(0, bool)
    reachable = areas([piece.at_most() for piece in cover.pieces], n).to_bytes(n // 8 + 1, "little")
    return np.unpackbits(np.frombuffer(reachable, np.uint8), bitorder="little").astype(bool)


def _links(cover: Placements) -> tuple[Array, Array]:
    """List each cell's neighbours: enough pairs from each placement to hold it together."""
    lengths, n = np.diff(cover.start), cover.n_items
    pairs = [np.zeros(0, np.int64)]
    for length in np.unique(lengths).tolist():
        items = cover.items[cover.start[:-1][lengths == length, None] + np.arange(length)]
        cells, rows = cover.cells[items], np.arange(len(items))
        for at in range(1, length):  # Tie each cell to the nearest of those before it.
            nearest = np.abs(cells[:, :at] - cells[:, at : at + 1]).sum(axis=2).argmin(axis=1)
            pairs += [
                items[:, at] * n + items[rows, nearest],
                items[rows, nearest] * n + items[:, at],
            ]
    one, other = np.divmod(np.unique(np.concatenate(pairs)), max(1, n))
    start, pair = transpose(np.arange(len(one) + 1), one, n)
    return start, other[pair]


def _past_holes(cover: Placements) -> int:
    """Return a cell such that the rest has no holes once all before it are covered.

    In either reading order, a hole is open to the outside as soon as the cell diagonally before
    its first place is covered.
    """
    number = np.full(cover.instance.board.size, -1)
    number[tuple(cover.cells.T)] = np.arange(cover.n_items)
    gaps = ndimage.label(np.pad(number < 0, 1, constant_values=True), np.ones((3, 3)))[0]
    in_hole, before = gaps[2:-1, 2:-1] > 1, number[:-1, :-1]  # The outside has the label 1.
    return int(before[in_hole].max(initial=-1)) + 1


SOLVER = Backtrack
