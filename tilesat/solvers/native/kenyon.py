"""Regions without holes, by two kinds of bar, in linear time."""

from typing import Any

import numpy as np

from tilesat.algorithms.peeling import Peeled, peel
from tilesat.errors import Declined
from tilesat.model import Instance, Question, Solve, Tiling, Untileable, two_bars
from tilesat.model.arrays import Array, starts_of
from tilesat.model.bars import Bars
from tilesat.runtime.run import Run
from tilesat.solvers.contract import Solver

#: Why there is no tiling, with places for the lengths of the two bars.
_REASONS = {
    Peeled.OPEN_WORD: (
        "Walk round the region, writing a for a step along a row and b for one along a column. "
        "Round any tiled region the word cancels by a^{0} = b^{1} = 1, and here it does not."
    ),
    Peeled.STUCK: (
        "If a region without holes has a tiling, peeling off the bar at the deepest point of its "
        "boundary always leaves one (Kenyon and Kenyon, 1992). Here a bar does not fit."
    ),
}


class Kenyon(Solver):
    """Tiles a region with one horizontal and one vertical bar, or shows that it cannot be done.

    Several separate regions are fine, as long as none has a hole.
    """

    name = "kenyon"
    summary = "bars of two lengths on a region without holes, in linear time"
    questions = frozenset({"solve"})

    def why_not(self, instance: Instance, question: Question[Any]) -> str | None:
        if two_bars(instance) is None:
            return (
                "it takes one horizontal and one vertical bar in unlimited supply, "
                "on a flat board without optional cells"
            )
        return None

    def solve(self, instance: Instance, question: Solve, run: Run) -> Tiling | Untileable:
        bars = two_bars(instance)
        assert bars is not None
        outcome, laid = peel(instance.board.grid, bars.across, bars.down)
        if outcome == Peeled.HOLE:
            raise Declined("the region has a hole")
        if outcome != Peeled.TILED:
            return Untileable(_REASONS[outcome].format(bars.across, bars.down))
        return _tiling(bars, laid)


def _tiling(bars: Bars, laid: Array) -> Tiling:
    """Return the tiling that has a bar for each (row, column, upright) in ``laid``."""
    corners = laid[:, :2]
    upright = laid[:, 2]
    lengths = np.where(upright, bars.down, bars.across)
    start = starts_of(lengths)

    # Each cell begins at the corner of its bar, and moves some steps along the bar's axis.
    cells = np.repeat(corners, lengths, axis=0)
    steps = np.arange(start[-1]) - np.repeat(start[:-1], lengths)
    axes = np.repeat(1 - upright, lengths)
    cells[np.arange(len(cells)), axes] += steps

    horizontal, vertical = bars.names
    if horizontal == vertical:  # One piece lies both ways.
        return Tiling.from_arrays([horizontal], np.zeros_like(upright), start, cells)
    return Tiling.from_arrays([horizontal, vertical], upright.copy(), start, cells)


SOLVER = Kenyon
