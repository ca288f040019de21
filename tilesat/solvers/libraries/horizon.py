"""Find a tiling by two bars, by sweeping the board with a horizon. A failure proves nothing.

The heights are confined to a window round their centre. That holds the far edge of the part that
has been solved near to what the rest of the board needs, although the rest has not been looked at.
Which direction succeeds is a matter of luck, so the sweeps go in all four by turns.
"""

import itertools
from typing import Any

import numpy as np

from tilesat.algorithms.horizon import Swept, sweep
from tilesat.encodings.cnf import Cnf
from tilesat.errors import BudgetSpent
from tilesat.model import Array, Instance, Question, Solve, Tiling, Untileable, two_bars
from tilesat.runtime.run import Run
from tilesat.solvers.bases.heights import Formulas, why_not_two_bars
from tilesat.solvers.contract import Solver

#: How far either side of the centre each window reaches. The next is taken once one is refuted.
_WINDOWS = (1.3, 1.55, 1.8)
#: A band is as wide as so many of the longer bar.
_BARS_IN_A_BAND = 2
#: The conflicts that the first sweep may take.
_FIRST_BUDGET = 100_000
#: Each sweep may take so many times as many as the one before.
_BUDGET_GROWTH = 1.1
_DIRECTIONS = {"down": (1, 0), "right": (0, 1), "up": (-1, 0), "left": (0, -1)}


class Horizon(Solver):
    """Tiles wide and tight regions with two bars. It may give up."""

    name = "horizon"
    summary = "two bars with holes: CDCL on the heights, band by band; tiles, or gives up"
    questions = frozenset({"solve"})
    counts_conflicts = True

    def why_not(self, instance: Instance, question: Question[Any]) -> str | None:
        return why_not_two_bars(instance)

    def solve(self, instance: Instance, question: Solve, run: Run) -> Tiling | Untileable:
        formulas = Formulas.of(instance, run)
        if isinstance(formulas, Untileable):
            return formulas
        for width in _WINDOWS:
            model = _model_within(width, formulas, run)
            if model is not None:
                return formulas.tiling(model)
        raise BudgetSpent(
            "horizon found no tiling near the centre, and cannot tell whether there is another: "
            "try a complete solver, such as auto"
        )


def _model_within(width: float, formulas: Formulas, run: Run) -> Array | None:
    """Sweep until there is a model, or it is known that the window holds none."""
    bars = two_bars(formulas.cover.instance)
    assert bars is not None
    band_width = _BARS_IN_A_BAND * max(bars.across, bars.down)
    cnf = formulas.confined(width)
    cell_of = _cells_of_variables(width, formulas)
    random = np.random.default_rng(run.seed)
    directions = itertools.cycle(_DIRECTIONS.items())
    budget = _FIRST_BUDGET
    swept = Swept()
    while swept.model is None and not swept.is_refuted:
        name, direction = next(directions)
        distance = cell_of @ direction
        band_of = (distance - distance.min()) // band_width
        shuffled = Cnf(cnf.n_variables, map(random.permutation, cnf.blocks))
        with run.step(f"{name}, with heights within {width:g}") as step:
            swept = sweep(shuffled, band_of, formulas.cover.n_options, budget, run.record)
            step.outcome = "no tiling found" if swept.model is None else "a tiling"
        budget = round(budget * _BUDGET_GROWTH)
    return swept.model


def _cells_of_variables(width: float, formulas: Formulas) -> Array:
    """Return for each variable the cell in the middle of its bar, or of its height's block."""
    cover = formulas.cover
    bars = two_bars(cover.instance)
    assert bars is not None
    middle_entries = (cover.start[:-1] + cover.start[1:]) // 2
    of_bars = cover.cells[cover.items[middle_entries]]

    height, _ = formulas.heights.around(formulas.middle, width).thresholds()
    blocks_in_a_row = cover.instance.board.size[1] - bars.across + 1
    corners = np.column_stack(np.divmod(height - 1, blocks_in_a_row))
    of_heights = corners + np.array([bars.down, bars.across]) // 2
    no_variable = (0, 0)
    return np.vstack([no_variable, of_bars, of_heights])


SOLVER = Horizon
